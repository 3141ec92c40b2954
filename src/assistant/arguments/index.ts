import type { Invocation } from "../../core/conversation/calls.ts";
import { Id } from "../../core/ids.ts";
import { type Caller, projectOf } from "../../operations/caller.ts";
import type { Operation } from "../../operations/define.ts";
import type { Db } from "../../storage/store.ts";
import type { Workspace } from "../../workspace/index.ts";
import { resolveNames } from "./names.ts";
import { repairArguments } from "./repair.ts";
import { type Interpretation, interpretAppRewrite, interpretRewrite } from "./rewrite.ts";

export type { Interpretation };

/** What a model meant by its arguments to an operation. Scripts get no such help: the API takes what it is sent. */
export async function interpretArguments(
  { workspace, db, caller }: { workspace: Workspace; db: Db; caller: Caller },
  { route, input: schema }: Operation,
  { name, input: given }: Invocation,
): Promise<Interpretation> {
  const repaired = repairArguments(schema, given, { edit: /^(PATCH|PUT) /.test(route) });
  const input = await resolveNames(db, route, repaired, projectOf(caller, undefined));
  const parentId = name === "derive_run_config" ? Id.safeParse(input.id).data : undefined;
  const parent = parentId === undefined ? undefined : await workspace.runConfigs.get(db, parentId);
  if (parent?.prompt_ids) return interpretAppRewrite(input, Object.keys(parent.prompt_ids));
  const promptId = parent?.prompt_id;
  return promptId ? interpretRewrite(input, await workspace.prompts.get(db, promptId)) : { input };
}
