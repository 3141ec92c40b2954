import { invalid } from "../../core/errors.ts";
import type { AppPrompts } from "../../core/workspace/apps.ts";
import type { DescribeOptions } from "../../models/index.ts";
import type { Viewer } from "../../operations/caller.ts";
import type { Db } from "../../storage/store.ts";
import type { StoredRunConfig } from "../../workspace/index.ts";
import { compileSchema } from "../../workspace/safe-schema.ts";
import type { Target } from "../executor/steps.ts";
import type { Services } from "../services.ts";
import { appTarget } from "./app.ts";
import { withConversations } from "./conversation.ts";
import { loggedTarget } from "./logged.ts";
import { modelTarget } from "./model.ts";
import { createRenderer, type Renderer } from "./render.ts";
import { createEquipment } from "./toolbox.ts";

type TargetServices = Pick<Services, "platform" | "models" | "workspace">;

export interface TargetOptions extends DescribeOptions {
  /** Texts that stand in for those of the run config: an app's named prompts, or a model's `system` and `template`. */
  texts?: AppPrompts;
  /** For an app without a version: names the run within which its outputs may be reused. */
  runId?: string;
}

/** Throws a `UserError` if the run config can't run, in words that `viewer` may read. It contacts nobody. */
export async function prepareTarget(
  { platform, models, workspace }: TargetServices,
  db: Db,
  { name, task_id, target, described_tools = [], simulated_user }: StoredRunConfig,
  viewer: Viewer,
  options: TargetOptions = {},
): Promise<Target> {
  const task = await workspace.tasks.get(db, task_id);
  const validator = task.output_schema && (await compileSchema(task.output_schema));
  const user = simulated_user && { settings: simulated_user, model: await models.describe(simulated_user, options) };
  switch (target.kind) {
    case "logged":
      return loggedTarget(validator, target.output_column);
    case "imported":
      throw invalid(`"${name}" was imported, and has no model to run on. Derive a run config from it, with a model.`);
    case "app": {
      const app = await workspace.apps.find(db, target.app_id);
      if (!app) throw invalid(`The app of "${name}" has been deleted. Set it up again, and make a new run config.`);
      const prompts = { ...(await workspace.prompts.textsOf(db, target.prompt_ids)), ...options.texts };
      const version = target.app_version;
      const parts = { open: workspace.apps.open, prompts, version, runId: options.runId, validator };
      return withConversations(appTarget(app, parts), user);
    }
    case "model": {
      const prompt = { ...(await workspace.prompts.get(db, target.prompt_id)), ...options.texts };
      await workspace.prompts.checkVariables(db, task, prompt, viewer);
      const prompted = modelTarget(target, {
        model: await models.describe(target, options),
        render: createRenderer(prompt, target.skills, task.output_schema),
        describedTools: described_tools,
        equipment: createEquipment(target, async (id) =>
          workspace.toolServers.connect(await workspace.toolServers.get(platform.store.db, id)),
        ),
        toolServers: await workspace.toolServers.versionedIds(db, target.tools),
        outputSchema: task.output_schema,
        validator,
      });
      return withConversations(prompted, user);
    }
  }
}

/** Turns inputs into the messages of a run config's first request; null if it has no prompt. It needs no provider. */
export async function loadRenderer(
  { workspace }: TargetServices,
  db: Db,
  { task_id, target }: StoredRunConfig,
): Promise<Renderer | null> {
  if (!("prompt_id" in target)) return null;
  const { output_schema } = await workspace.tasks.get(db, task_id);
  return createRenderer(await workspace.prompts.get(db, target.prompt_id), target.skills, output_schema);
}
