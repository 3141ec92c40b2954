import { z } from "zod";
import { DescribedTool } from "../agents/described-tools.ts";
import { SimulatedUser } from "../agents/simulated-user.ts";
import { Id } from "../ids.ts";
import { CallParameters } from "../models/parameters.ts";
import { Author, Timestamp } from "../schemas.ts";
import { Quotes } from "./prompts.ts";

/** The room for an answer itself. A model that reasons gets more. */
export const DEFAULT_MAX_TOKENS = 4096;
export const DEFAULT_MAX_ROUNDS = 8;

export const RunParameters = z
  .strictObject({
    temperature: z.number().min(0).max(2).optional().describe("By default the provider's."),
    top_p: z.number().min(0).max(1).optional().describe("By default the provider's."),
    max_tokens: z
      .number()
      .int()
      .min(1)
      .max(1e6)
      .optional()
      .describe("Output limit of a call; by default to suit the model."),
    max_rounds: z.number().int().min(1).max(50).optional().describe("Most calls in the tool loop; 8 by default."),
    ...CallParameters.shape,
  })
  .meta({ id: "RunParameters" });
export type RunParameters = z.infer<typeof RunParameters>;

const { shape } = RunParameters;
const resettable = <Field extends z.ZodType>(field: Field) => field.nullable().describe(field.description ?? "");

export const ParameterChanges = z
  .strictObject({
    temperature: resettable(shape.temperature),
    top_p: resettable(shape.top_p),
    max_tokens: resettable(shape.max_tokens),
    max_rounds: resettable(shape.max_rounds),
    reasoning_effort: resettable(shape.reasoning_effort),
    seed: resettable(shape.seed),
    stop: resettable(shape.stop),
    extra_body: resettable(shape.extra_body),
    extra_headers: resettable(shape.extra_headers),
  })
  .meta({ id: "ParameterChanges" });
export type ParameterChanges = z.infer<typeof ParameterChanges>;

export const ToolRef = z
  .strictObject({
    server_id: Id.describe("The tool server."),
    name: z.string().max(200).describe("The tool's name on that server."),
  })
  .meta({ id: "ToolRef" });
export type ToolRef = z.infer<typeof ToolRef>;

export const RunConfig = z
  .object({
    id: Id.describe("The run config's id."),
    task_id: Id.describe("Its task."),
    number: z.number().int().describe("1 for the task's first run config, 2 for the next, and so on."),
    name: z.string().describe("Its name."),
    kind: z
      .enum(["model", "app", "logged", "imported"])
      .describe("It calls a model or the user's app, stands for logged outputs, or was imported and needs a model."),
    model: z.string().nullable().describe("PROVIDER/NAME; for an imported one, what its source called the model."),
    base_url: z.string().nullable().describe("The address of a `custom` model's server."),
    prompt_id: Id.nullable().describe("Its prompt; null for an app or logged outputs."),
    prompt_name: z.string().nullable().describe("That prompt's name."),
    prompt_tokens: z.number().int().nullable().describe("About how many tokens its prompts have."),
    output_column: z
      .string()
      .optional()
      .describe("For logged outputs: the column of the items' metadata that has them."),
    app_id: Id.optional().describe("For an app: its id."),
    app_name: z.string().optional().describe("For an app: its name when the run config was made."),
    app_version: z.string().nullable().optional().describe("For an app: its version then, if it had one."),
    prompt_ids: z.record(z.string(), Id).optional().describe("For an app: the version of each named prompt."),
    parameters: RunParameters.describe("How the model is called."),
    output_limit: z.number().int().nullable().describe("`max_tokens`, or else its default; null if it calls no model."),
    tools: z.array(z.object(ToolRef.shape)).describe("The tools that the model may call."),
    described_tools: z.array(DescribedTool).optional().describe("Tools that it is offered, and that nothing runs."),
    simulated_user: SimulatedUser.optional().describe("Who carries on the conversation after each item's input."),
    skills: z
      .array(z.object({ id: Id.describe("The skill's id."), name: z.string().describe("Its name.") }))
      .describe("The skills that the model may load."),
    parent_id: Id.nullable().describe("The run config that it was derived from."),
    author: Author.describe("Who made it."),
    created_at: Timestamp,
  })
  .meta({ id: "RunConfig" });
export type RunConfig = z.infer<typeof RunConfig>;

export const promptIdsOf = ({ prompt_id, prompt_ids = {} }: RunConfig): string[] =>
  prompt_id === null ? Object.values(prompt_ids) : [prompt_id];

/** What a run config gets its outputs from, in a few words. */
export const sourceOf = ({ model, app_name }: { model?: string | null; app_name?: string }): string =>
  model ?? (app_name === undefined ? "Logged outputs" : `App: ${app_name}`);

/** The fields of a run config that only an app's has. */
export type AppSettings = Required<
  Pick<RunConfig, "app_id" | "app_name" | "app_version" | "prompt_ids" | "prompt_tokens">
>;

const deleted = z.boolean().describe("Whether it is gone, and not only changed.");

const OutdatedCopies = z.object({
  tools: z.array(z.object({ ...ToolRef.shape, deleted })).describe("Such tools."),
  skills: z.array(RunConfig.shape.skills.element.extend({ deleted })).describe("Such skills."),
});
export type OutdatedCopies = z.infer<typeof OutdatedCopies>;

export const RunConfigDetail = RunConfig.extend({
  quotes: Quotes.describe("The held-out items that its prompt quotes."),
  prompts: z.record(z.string(), z.string()).optional().describe("From get_run_config, for an app: each prompt's text."),
  outdated: OutdatedCopies.optional().describe(
    "From get_run_config: its tools and skills that have changed since. Derive with them named to update.",
  ),
}).meta({ id: "RunConfigDetail" });
export type RunConfigDetail = z.infer<typeof RunConfigDetail>;
