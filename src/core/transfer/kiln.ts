import { z } from "zod";
import { Id } from "../ids.ts";

const count = (what: string) => z.number().int().describe(`How many ${what} were added.`);

export const KilnImport = z
  .object({
    project_id: Id.describe("The project."),
    project_name: z.string().describe("Its name."),
    tasks: count("tasks"),
    items: count("items"),
    ratings: z.number().int().describe("How many human ratings were added or changed."),
    prompts: count("prompts"),
    run_configs: count("run configs"),
    evals: count("evals"),
    judges: count("judges"),
    scores: count("stored verdicts"),
    left_out: z
      .array(
        z.object({
          message: z.string().describe("What was left out or changed, and why."),
          count: z.number().int().describe("How many times."),
        }),
      )
      .describe("What did not come across as it was."),
  })
  .meta({ id: "KilnImport" });
export type KilnImport = z.infer<typeof KilnImport>;
