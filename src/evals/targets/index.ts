import { invalid } from "../../core/errors.ts";
import type { DescribeOptions } from "../../models/index.ts";
import type { Viewer } from "../../operations/caller.ts";
import type { Db } from "../../storage/store.ts";
import type { StoredRunConfig } from "../../workspace/index.ts";
import { compileSchema } from "../../workspace/safe-schema.ts";
import type { Target } from "../executor/steps.ts";
import type { Services } from "../services.ts";
import { loggedTarget } from "./logged.ts";
import { modelTarget } from "./model.ts";
import { createRenderer, type Renderer } from "./render.ts";
import { createToolbox } from "./toolbox.ts";

type TargetServices = Pick<Services, "platform" | "models" | "workspace">;

/** Throws a `UserError` if the run config can't run, in words that `viewer` may read. It contacts nobody. */
export async function prepareTarget(
  { platform, models, workspace }: TargetServices,
  db: Db,
  { name, task_id, target }: StoredRunConfig,
  viewer: Viewer,
  options?: DescribeOptions,
): Promise<Target> {
  const task = await workspace.tasks.get(db, task_id);
  const validator = task.output_schema && (await compileSchema(task.output_schema));
  switch (target.kind) {
    case "logged":
      return loggedTarget(validator);
    case "imported":
      throw invalid(`"${name}" was imported, and has no model to run on. Derive a run config from it, with a model.`);
    case "model": {
      const prompt = await workspace.prompts.get(db, target.prompt_id);
      await workspace.prompts.checkVariables(db, task, prompt, viewer);
      return modelTarget(target, {
        model: await models.describe(target, options),
        render: createRenderer(prompt, target.skills, task.output_schema),
        toolbox: createToolbox(target, async (id) =>
          workspace.toolServers.connect(await workspace.toolServers.get(platform.store.db, id)),
        ),
        toolServers: await workspace.toolServers.versionedIds(db, target.tools),
        outputSchema: task.output_schema,
        validator,
      });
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
