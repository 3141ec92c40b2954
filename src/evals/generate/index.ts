import { invalid } from "../../core/errors.ts";
import type { PromptText } from "../../core/workspace/prompts.ts";
import type { DescribeOptions, Models } from "../../models/index.ts";
import type { Viewer } from "../../operations/caller.ts";
import type { Platform } from "../../platform/platform.ts";
import type { Db } from "../../storage/store.ts";
import type { StoredRunConfig, Workspace } from "../../workspace/index.ts";
import { compileSchema } from "../../workspace/safe-schema.ts";
import { connect } from "../../workspace/tools/connect.ts";
import { type Prepared, prepareLogged, prepareModel } from "./prepare.ts";
import { createRenderer, type Renderer } from "./render.ts";
import { createToolbox } from "./toolbox.ts";
import { createTrials } from "./trial.ts";

export type { Plan } from "./prepare.ts";

export type Generator = ReturnType<typeof createGenerator>;

export function createGenerator(platform: Platform, { models, workspace }: { models: Models; workspace: Workspace }) {
  const promptOf = async (db: Db, { prompt_id }: StoredRunConfig): Promise<PromptText> =>
    prompt_id === null ? { system: null, template: null } : workspace.prompts.get(db, prompt_id);

  /** Turns inputs into a run config's first request. It needs no provider, so it serves imported ones too. */
  async function renderer(db: Db, config: StoredRunConfig): Promise<Renderer> {
    if (config.kind === "logged") return () => [];
    const task = await workspace.tasks.get(db, config.task_id);
    return createRenderer(await promptOf(db, config), config.skills, task.output_schema);
  }

  /** Throws a `UserError` if the run config can't run, in words that `viewer` may read. It contacts nobody. */
  async function prepare(db: Db, runConfigId: string, viewer: Viewer, options?: DescribeOptions): Promise<Prepared> {
    const config = await workspace.runConfigs.get(db, runConfigId);
    const task = await workspace.tasks.get(db, config.task_id);
    const basis = { task, config, validator: task.output_schema && (await compileSchema(task.output_schema)) };
    if (config.kind === "logged") return prepareLogged(basis);
    if (config.kind === "imported" || config.model === null) {
      throw invalid(
        `"${config.name}" was imported, and has no model to run on. Derive a run config from it, with a model.`,
      );
    }
    await workspace.prompts.checkVariables(db, task, await promptOf(db, config), viewer);
    const model = await models.describe({ model: config.model, base_url: config.base_url }, options);
    const toolbox = createToolbox(config, async (id) =>
      connect(await workspace.toolServers.get(platform.store.db, id)),
    );
    return prepareModel(basis, model, await renderer(db, config), toolbox);
  }

  return { prepare, renderer, trials: createTrials(platform, models), workspace };
}
