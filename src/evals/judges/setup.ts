import { forbidden, invalid } from "../../core/errors.ts";
import type { Eval, EvalConfig } from "../../core/evals/evals.ts";
import { type JudgeSpec, judgeModels, mapMembers, membersOf, pairwiseIn, scorersIn } from "../../core/judges/index.ts";
import { checkRubric } from "../../core/judges/rubric.ts";
import type { SingleJudge } from "../../core/judges/single.ts";
import { isCustom } from "../../core/models/model.ts";
import type { Caller } from "../../operations/caller.ts";
import type { ReadContext } from "../../operations/define.ts";
import { visibleSplits } from "../../operations/seal.ts";
import { hideHeaders, inheritedPassthrough, requirePassthroughRights } from "../../workspace/passthrough.ts";
import { pinBaseline } from "../pairwise/baseline.ts";
import type { Services } from "../services.ts";
import { pinCode } from "./code.ts";
import { prepareJudges } from "./index.ts";
import { closedScorers, hideArguments, requireRightToSetUp, withHiddenArguments } from "./scorer-access.ts";

type Context = Pick<ReadContext, "db" | "caller">;

/**
 * A new judge as it is to be stored. Refuses one that could never run, or that the caller may not set up. An agent's
 * rubric is held only against the items that it may read.
 */
export async function checkJudge(
  services: Pick<Services, "platform" | "models" | "workspace">,
  { db, caller }: Context,
  { task_id, scores }: Pick<Eval, "task_id" | "scores">,
  given: JudgeSpec,
  parent?: JudgeSpec,
): Promise<JudgeSpec> {
  const inherited = await mapMembers(given, (member, name) => withInherited(member, forebearsOf(parent, name), caller));
  // Before any file is read, since a refusal would tell an agent which files exist.
  await requireRightToSetUp(db, inherited, parent, caller);
  const judge = await mapMembers(inherited, (member) => {
    if (member.type === "code") return pinCode(member);
    if (member.type !== "pairwise") return member;
    return pinBaseline(services, db, task_id, member, parent && pairwiseIn(parent)?.baseline_id);
  });
  await prepareJudges(services, judge, scores, { keyless: true });
  for (const member of membersOf(judge)) {
    if (!("rubric" in member) || member.rubric === undefined) continue;
    await checkRubric(member.rubric, services.workspace.items.pages(db, { task_id, splits: visibleSplits(caller) }));
  }
  return judge;
}

/** A panel's judge is an edit of the one that had its name, or else of any. */
function forebearsOf(parent: JudgeSpec | undefined, name: string | undefined): JudgeSpec[] {
  const namesake = parent?.type === "panel" && parent.judges.find((member) => member.name === name);
  return namesake ? [namesake.judge] : parent ? membersOf(parent) : [];
}

/** Only a person chooses where items are sent. An agent's judge inherits its parent's address, fields and headers. */
function withInherited(judge: SingleJudge, forebears: JudgeSpec[], caller: Caller): SingleJudge {
  if (judge.type === "code") return caller.rights.configureEndpoints ? judge : withHiddenArguments(judge, forebears);
  if (!("model" in judge || "base_url" in judge)) return judge;
  const { model = "", base_url } = judge;
  const settings = forebears.flatMap(judgeModels);
  const inherited = settings.find((other) => other.model === model) ?? settings[0] ?? null;
  if (!caller.rights.configureEndpoints && base_url !== undefined && base_url !== inherited?.base_url) {
    throw forbidden(
      "Only a person can set base_url, and only an owner. Leave it out, or name a parent_id whose judge has it.",
    );
  }
  if (base_url !== undefined && !isCustom(model))
    throw invalid("base_url is only for a model named custom/NAME. Leave it out.");
  const address = isCustom(model) && { base_url: base_url ?? inherited?.base_url };
  const passthrough = caller.rights.configureEndpoints ? {} : inheritedPassthrough(model, inherited);
  if (judge.type === "embedding_similarity") return { ...judge, ...address };
  requirePassthroughRights(judge, passthrough, caller);
  return { ...judge, ...address, ...passthrough };
}

/** A stored judge, without what the caller may not read. */
export async function shownTo({ db, caller }: Context, config: EvalConfig): Promise<EvalConfig> {
  const judge = await mapMembers(config.judge, (member) =>
    member.type === "code" && !caller.rights.configureEndpoints ? hideArguments(member) : hideHeaders(member, caller),
  );
  if (scorersIn(judge).length === 0) return { ...config, judge };
  return { ...config, judge, open_to_agents: (await closedScorers(db, config.judge)).length === 0 };
}
