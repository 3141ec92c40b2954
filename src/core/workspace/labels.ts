import { z } from "zod";
import { Id } from "../ids.ts";
import { Author } from "../schemas.ts";

export const LabelName = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[a-z0-9][\w.-]{0,63}$/, "Expected a label such as production: up to 64 letters, digits, _, . or -");

const moved_at = z.number().describe("When the label was moved, in milliseconds since 1970.");

export const LabelMove = z
  .object({
    number: z.number().int().describe("Rises with each move in the workspace."),
    label: z.string().describe("The label."),
    task_id: Id.describe("The task that it was moved in."),
    run_config_id: Id.nullable().describe("The run config that it was moved to; null if it was taken off."),
    run_config_name: z.string().nullable().describe("That run config's name."),
    note: z.string().nullable().describe("Why it was moved."),
    author: Author.describe("Who moved it."),
    moved_at,
  })
  .meta({ id: "LabelMove" });
export type LabelMove = z.infer<typeof LabelMove>;

export const LabelledPrompt = z
  .object({
    name: z.string().describe("The name that its app knows it by; for a model's run config, its task's name."),
    text: z.string().describe("An app's prompt whole; for a model, the template, or else the system text."),
    system: z.string().nullable().describe("The system text."),
    template: z.string().nullable().describe("The user message, with {{column}} to fill in."),
    model: z.string().nullable().describe("The run config's model; null for an app."),
    task_id: Id.describe("Its task."),
    task_name: z.string().describe("That task's name."),
    run_config_id: Id.describe("The run config that has the label."),
    prompt_id: Id.describe("This version of the prompt."),
    moved_at,
  })
  .meta({ id: "LabelledPrompt" });
export type LabelledPrompt = z.infer<typeof LabelledPrompt>;
