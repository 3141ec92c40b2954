import { z } from "zod";
import { DescribedTools } from "../../core/agents/described-tools.ts";
import { SimulatedUser } from "../../core/agents/simulated-user.ts";
import { invalid } from "../../core/errors.ts";
import { Id } from "../../core/ids.ts";
import { BaseUrl, ModelName } from "../../core/models/model.ts";
import { pageFrom, pageOf, paging } from "../../core/paging.ts";
import { Name } from "../../core/schemas.ts";
import { AppDefinition, AppPromptName, AppPrompts } from "../../core/workspace/apps.ts";
import { NO_QUOTES } from "../../core/workspace/prompts.ts";
import { ParameterChanges, RunConfig, RunConfigDetail, ToolRef } from "../../core/workspace/run-configs.ts";
import type { Caller } from "../../operations/caller.ts";
import { defineOperation, type Operations, type ReadContext } from "../../operations/define.ts";
import type { Tx } from "../../storage/store.ts";
import { baseUrlOf } from "../base-url.ts";
import type { Workspace } from "../index.ts";
import { hideHeaders } from "../passthrough.ts";
import { joinedText, resolveText } from "../prompts.ts";
import { kindOf, type NewRunConfig } from "../run-configs.ts";
import { newUser } from "../scenario.ts";
import { fieldsOf } from "../target.ts";
import { outdatedCopies } from "../tools/outdated.ts";
import { promptFields } from "./prompts.ts";

const id = Id.describe("The run config's id.");
const task_id = Id.describe("The task's id.");

const Settings = z.object({
  name: Name.optional().describe("A short name that says what is special about it."),
  model: ModelName.optional().describe("PROVIDER/NAME."),
  base_url: BaseUrl.optional().describe("For a person only: the server of a `custom` model."),
  ...promptFields,
  prompt_id: Id.optional().describe("An existing prompt, instead of system and template."),
  parameters: ParameterChanges.optional().describe(
    "How the model is called. Null takes a parameter back to its default.",
  ),
  tools: z.array(ToolRef).max(100).optional().describe("Tools that the model may call."),
  described_tools: DescribedTools.optional().describe(
    "Tools that are only described, with scripted results or none. An item's `metadata.tools` are offered too.",
  ),
  simulated_user: SimulatedUser.nullable()
    .optional()
    .describe("A model that plays the user after each item's input, for a model or an app. Null for none."),
  skill_ids: z.array(Id).max(50).optional().describe("Skills that the model may load."),
  prompts: AppPrompts.optional().describe("For an app: the whole new text of each named prompt that changes."),
  prompt_ids: z.record(AppPromptName, Id).optional().describe("For an app: stored versions, instead of new texts."),
});

export const RunConfigDefinition = z.object({
  kind: z
    .enum(["model", "app", "logged"])
    .optional()
    .describe("`app` calls the user's own application. `logged` stands for the items' logged outputs."),
  ...Settings.shape,
  output_column: Name.optional().describe(
    "For logged outputs: the column of the items' metadata that has them, if not `output`.",
  ),
  app_id: Id.optional().describe("For an app: its id."),
  app: AppDefinition.optional().describe("Instead of app_id: sets the app up, unless it exists already."),
});

type RunConfigInput = z.infer<typeof RunConfigDefinition> & Pick<NewRunConfig, "task_id" | "parent_id">;

const COMMON_FIELDS = ["kind", "task_id", "parent_id", "name", "simulated_user"];
const APP_FIELDS = ["app_id", "app", "prompts", "prompt_ids"];

/** The fields that were given, of those that only some kinds of run config have. */
const settingsIn = (input: RunConfigInput): string[] =>
  Object.entries(input).flatMap(([field, value]) =>
    value === undefined || COMMON_FIELDS.includes(field) ? [] : field,
  );

const shownTo = <Config extends RunConfig>(caller: Caller, config: Config): Config => ({
  ...config,
  parameters: hideHeaders(config.parameters, caller),
});

/** Checks a run config, and returns the write that makes it and, where its text is given, its prompt. */
export async function prepareRunConfig(
  workspace: Workspace,
  input: RunConfigInput,
  context: ReadContext,
): Promise<(tx: Tx) => Promise<RunConfigDetail>> {
  const { tasks, prompts, quotes, runConfigs } = workspace;
  const { db, caller } = context;
  const { system, template, ...config } = input;
  if (config.kind === "logged") {
    const given = settingsIn(input).filter((field) => field !== "output_column");
    if (input.simulated_user) given.push("simulated_user");
    if (given.length > 0)
      throw invalid(`A run config for logged outputs calls no model. Leave out: ${given.join(", ")}.`);
    return async (tx) => ({ ...(await runConfigs.create(tx, config, caller)), quotes: NO_QUOTES });
  }
  if (config.output_column !== undefined) throw invalid('output_column is for logged outputs. Give kind "logged".');
  const task = await tasks.get(db, config.task_id);
  const parent = config.parent_id ? await runConfigs.get(db, config.parent_id) : null;
  const address = parent?.simulated_user?.base_url ?? config.base_url ?? parent?.base_url ?? null;
  const user = newUser(config.simulated_user ?? null, address, caller);
  if (user) await runConfigs.checkModel(user);
  if (input.app || kindOf(input, parent) === "app") return prepareForApp(workspace, input, parent, context);
  const forApps = settingsIn(input).filter((field) => APP_FIELDS.includes(field));
  if (forApps.length > 0) {
    throw invalid(`Only an app's run config has ${forApps.join(" or ")}. For a model, give system or template.`);
  }
  const hasText = system !== undefined || template !== undefined;
  if (hasText && config.prompt_id) throw invalid("Give either prompt_id, or system and template.");
  if (config.model) {
    const base_url = baseUrlOf(config.model, config.base_url, parent?.base_url ?? null, caller);
    await runConfigs.checkModel({ model: config.model, base_url });
  }
  const edit = { task_id: task.id, system, template, parent_id: config.prompt_id ?? parent?.prompt_id };
  const quoted = await quotes.ofOne(task.id, await resolveText(db, task, edit), caller);
  return async (tx) => {
    const nameIfNew = parent ? config.name : undefined;
    const prompt_id = hasText ? (await prompts.create(tx, { ...edit, nameIfNew }, caller)).id : config.prompt_id;
    return { ...shownTo(caller, await runConfigs.create(tx, { ...config, prompt_id }, caller)), quotes: quoted };
  };
}

async function prepareForApp(
  { apps, prompts, quotes, runConfigs }: Workspace,
  input: RunConfigInput,
  parent: RunConfig | null,
  { db, caller }: ReadContext,
): Promise<(tx: Tx) => Promise<RunConfigDetail>> {
  const { app: definition, ...config } = input;
  const forModels = settingsIn(input).filter((field) => !APP_FIELDS.includes(field));
  if (forModels.length > 0) {
    throw invalid(
      `An app calls its own models. Give its texts as prompts: {NAME: TEXT}, and leave out: ${forModels.join(", ")}.`,
    );
  }
  if (definition && config.app_id) throw invalid("Give either app_id or app.");
  const appId = config.app_id ?? parent?.app_id;
  const stored = appId === undefined ? undefined : await apps.requireUsable(db, appId, caller);
  const texts = {
    ...(parent?.kind === "app" ? {} : (definition ?? stored)?.prompts),
    ...(await prompts.textsOf(db, { ...parent?.prompt_ids, ...config.prompt_ids })),
    ...config.prompts,
  };
  const quoted = await quotes.ofOne(config.task_id, joinedText(texts), caller);
  return async (tx) => {
    const app = definition && (await apps.ensure(tx, definition, texts, caller));
    const settings = app
      ? { app_id: app.id, prompts: texts, prompt_ids: undefined, onlyGivenPrompts: true }
      : { app_id: appId };
    return { ...(await runConfigs.create(tx, { ...config, ...settings, kind: "app" }, caller)), quotes: quoted };
  };
}

export function runConfigOperations(workspace: Workspace): Operations {
  const { tasks, prompts, quotes, runConfigs, skills, toolServers } = workspace;

  return {
    list_run_configs: defineOperation({
      route: "GET /api/run_configs",
      summary: "List a task's run configs, oldest first.",
      role: "member",
      agent: "allow",
      effect: "read",
      input: z.object({ task_id, ...paging }),
      output: pageOf(RunConfig),
      async run({ task_id, ...page }, { db, caller }) {
        await tasks.get(db, task_id);
        return pageFrom(
          (await runConfigs.list(db, task_id)).map((config) => shownTo(caller, config)),
          page,
        );
      },
    }),

    get_run_config: defineOperation({
      route: "GET /api/run_configs/{id}",
      summary: "Get a run config. `get_prompt` has its prompt's text.",
      role: "member",
      agent: "allow",
      effect: "read",
      input: z.object({ id }),
      output: RunConfigDetail,
      async run({ id }, { db, caller }) {
        const stored = await runConfigs.get(db, id);
        const outdated = outdatedCopies(fieldsOf(stored.target), await toolServers.list(db), await skills.list(db));
        const config = { ...shownTo(caller, stored), outdated };
        return {
          ...config,
          prompts: config.prompt_ids && (await prompts.textsOf(db, config.prompt_ids)),
          quotes: await quotes.ofOne(config.task_id, await prompts.textOf(db, config), caller),
        };
      },
    }),

    create_run_config: defineOperation({
      route: "POST /api/run_configs",
      summary: "Create a run config, with its prompt. With no prompt, the task's instruction is the system text.",
      role: "member",
      agent: "allow",
      effect: "staged",
      status: 201,
      input: z.object({ task_id, ...RunConfigDefinition.omit({ app: true }).shape }),
      output: RunConfigDetail,
      run: async (input, context) => context.commit(await prepareRunConfig(workspace, input, context)),
    }),

    derive_run_config: defineOperation({
      route: "POST /api/run_configs/{id}/derive",
      summary: "Make a run config from another, with a new prompt text, model or parameters. What is left out is kept.",
      role: "member",
      agent: "allow",
      effect: "staged",
      status: 201,
      input: z.object({ id: Id.describe("The run config to start from."), ...Settings.shape }),
      output: RunConfigDetail,
      async run({ id, ...settings }, context) {
        const { task_id } = await runConfigs.get(context.db, id);
        return context.commit(await prepareRunConfig(workspace, { ...settings, task_id, parent_id: id }, context));
      },
    }),
  };
}
