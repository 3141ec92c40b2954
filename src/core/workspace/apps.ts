import { z } from "zod";
import { Id } from "../ids.ts";
import { Program } from "../programs/program.ts";
import { Name, Timestamp } from "../schemas.ts";
import { PromptBody } from "./prompts.ts";
import { ToolSecrets } from "./tools.ts";

const MOST_PROMPTS = 50;

export const AppPromptName = z
  .string()
  .regex(/^[A-Za-z][\w.-]{0,63}$/, "Expected a prompt's name: a letter, then up to 63 letters, digits, _, . or -");

/** The text of each of an app's named prompts. */
export const AppPrompts = z
  .record(AppPromptName, PromptBody)
  .refine((prompts) => Object.keys(prompts).length <= MOST_PROMPTS, `An app can have at most ${MOST_PROMPTS} prompts`);
export type AppPrompts = z.infer<typeof AppPrompts>;

const fields = {
  version: Name.nullable().describe("Names the state of its code. Without one, every run calls it again."),
  max_cost_usd: z
    .number()
    .min(0)
    .max(1e6)
    .nullable()
    .describe("The most that one call costs, which a budget reserves for each; null if unknown."),
  prompts: AppPrompts.describe("Its named prompts, with the texts that a new run config starts from."),
  open_to_agents: z.boolean().describe("Whether agents may run it. It is then sent test items on their behalf."),
};

export const AppDefinition = z
  .strictObject({
    name: Name.optional().describe("By default its file or address."),
    program: Program.describe("How it is called."),
    ...z.object(fields).partial().shape,
    secrets: ToolSecrets.optional().describe(
      "Environment variables of a function or command, or the values of {{secrets.NAME}} for an endpoint. Never returned.",
    ),
  })
  .meta({ id: "AppDefinition" });
export type AppDefinition = z.infer<typeof AppDefinition>;

/** The user's own application, as a target. */
export const App = z
  .object({
    id: Id.describe("The app's id."),
    name: z.string().describe("Its name."),
    program: Program.nullable().describe("How it is called; null except for an owner."),
    ...fields,
    secret_names: z.array(z.string()).describe("The names of its secrets; none except for an owner."),
    created_at: Timestamp,
  })
  .meta({ id: "App" });
export type App = z.infer<typeof App>;
