import { z } from "zod";
import { invalid } from "../../core/errors.ts";
import { Id } from "../../core/ids.ts";
import { BaseUrl, ModelName } from "../../core/models/model.ts";
import { pageFrom, pageOf, paging } from "../../core/paging.ts";
import { Name } from "../../core/schemas.ts";
import { NO_QUOTES } from "../../core/workspace/prompts.ts";
import { ParameterChanges, RunConfig, RunConfigDetail, ToolRef } from "../../core/workspace/run-configs.ts";
import type { Caller } from "../../operations/caller.ts";
import { defineOperation, type Operations, type ReadContext } from "../../operations/define.ts";
import type { Tx } from "../../storage/store.ts";
import type { Workspace } from "../index.ts";
import { hideHeaders } from "../passthrough.ts";
import { resolveText } from "../prompts.ts";
import { baseUrlOf, type NewRunConfig } from "../run-configs.ts";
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
  skill_ids: z.array(Id).max(50).optional().describe("Skills that the model may load."),
});

export const RunConfigDefinition = z.object({
  kind: z.enum(["model", "logged"]).optional().describe("`logged` stands for the items' logged outputs."),
  ...Settings.shape,
});

const shownTo = <Config extends RunConfig>(caller: Caller, config: Config): Config => ({
  ...config,
  parameters: hideHeaders(config.parameters, caller),
});

/** Checks a run config, and returns the write that makes it and, where its text is given, its prompt. */
export async function prepareRunConfig(
  { tasks, prompts, quotes, runConfigs }: Workspace,
  input: z.infer<typeof RunConfigDefinition> & Pick<NewRunConfig, "task_id" | "parent_id">,
  { db, caller }: ReadContext,
): Promise<(tx: Tx) => Promise<RunConfigDetail>> {
  const { system, template, ...config } = input;
  if (config.kind === "logged") {
    const given = Object.keys(input).filter((field) => !["kind", "task_id", "name"].includes(field));
    if (given.length > 0)
      throw invalid(`A run config for logged outputs calls no model. Leave out: ${given.join(", ")}.`);
    return async (tx) => ({ ...(await runConfigs.create(tx, config, caller)), quotes: NO_QUOTES });
  }
  const task = await tasks.get(db, config.task_id);
  const parent = config.parent_id ? await runConfigs.get(db, config.parent_id) : null;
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
        if (config.prompt_id === null) return { ...config, quotes: NO_QUOTES };
        return {
          ...config,
          quotes: await quotes.ofOne(config.task_id, await prompts.get(db, config.prompt_id), caller),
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
      input: z.object({ task_id, ...RunConfigDefinition.shape }),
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
