import { z } from "zod";
import type { Score } from "../evals/scores.ts";
import { fieldLabel } from "../field-labels.ts";
import { ModelName } from "../models/model.ts";
import { describeProblems, fieldProblems } from "../validation.ts";
import { type CheckKind, checkedText, compileExtract, NOTHING_EXTRACTED, quote } from "./checks/define.ts";
import { CHECKS, ItemCheck, supportedChecks } from "./checks/index.ts";
import { field, MODEL_DISPLAY, modelFields } from "./fields.ts";
import {
  type AskModel,
  type CheckResult,
  defineJudge,
  findKind,
  type JudgedItem,
  requireBounded,
  type Subject,
  verdictOf,
} from "./judge.ts";
import { checkedPart } from "./output-parts.ts";

const RUBRIC_SCORE: Score = { key: "verdict", name: "Meets the rubric", type: "pass_fail" };
const CALL_CHECKS = ["tool_called", "tool_calls", "forbidden_tools", "max_steps"];
const ItemChecks = ItemCheck.array();

type SupportedCheck = Exclude<ItemCheck, { type: "unsupported" }>;

const kindOf = ({ type }: ItemCheck): CheckKind => findKind<CheckKind>(CHECKS, type);

export const itemChecks = defineJudge({
  title: "Item checks",
  schema: z.strictObject({
    type: z.literal("item_checks").describe("Passes when all of the item's own checks do."),
    ...modelFields,
    model: field(ModelName.optional(), "The model for `llm_rubric` checks, as provider/name.", MODEL_DISPLAY),
    ignore_unsupported: field(z.boolean().optional(), "Score items that have an unsupported check by their others.", {
      label: "Ignore checks that could not be imported",
    }),
    pass_without_checks: field(
      z.boolean().optional(),
      "Pass an item that has no checks, which is otherwise an error.",
      {
        label: "Pass items that have no checks",
      },
    ),
  }),

  async prepare({ model, ignore_unsupported = false, pass_without_checks = false }, scores, compilers) {
    requireBounded(scores, "A check");
    const { rubricJudge } = await import("./rubric-judge.ts");
    const judgeFor = (rubric: string) => rubricJudge({ rubricFor: () => rubric, scores: [RUBRIC_SCORE] });

    async function run(check: SupportedCheck, subject: Subject, ask: AskModel): Promise<CheckResult> {
      if (check.type !== "llm_rubric") return (await kindOf(check).compile(check, compilers))(subject);
      const text = await (await compileExtract(check.extract, compilers))(checkedText(subject, check.of));
      if (text === null) return NOTHING_EXTRACTED;
      const isWhole = check.extract === undefined && (check.of ?? "output") === "output";
      const output = isWhole ? subject.output : { ...subject.output, text, conversation: undefined };
      const verdict = await judgeFor(check.rubric).score({ ...subject, output }, ask);
      return {
        passed: (verdict.scores[RUBRIC_SCORE.key] === 1) !== Boolean(check.negate),
        reason: verdict.reason ?? "",
      };
    }

    return {
      problemWith: (item) =>
        pass_without_checks && item.checks.length === 0
          ? null
          : problemWith(item, model !== undefined, ignore_unsupported),
      prompts: (subject) =>
        (ItemChecks.safeParse(subject.item.checks).data ?? []).flatMap((check) =>
          check.type === "llm_rubric" ? judgeFor(check.rubric).prompts(subject) : [],
        ),
      alsoReads: (subject) =>
        supportedChecks(ItemChecks.safeParse(subject.item.checks).data ?? []).flatMap((check) =>
          readBy(check, subject),
        ),
      async score(subject, ask) {
        const results: CheckResult[] = [];
        for (const check of supportedChecks(ItemChecks.parse(subject.item.checks))) {
          const { passed, reason } = await run(check, subject, ask);
          results.push({ passed, reason: `${check.negate ? "not " : ""}${check.type}: ${reason}` });
        }
        const failed = results.filter(({ passed }) => !passed);
        const reason = (failed.length > 0 ? failed : results).map((result) => result.reason).join("\n");
        return verdictOf(scores, { passed: failed.length === 0, reason });
      },
    };
  },
});

/** What a check reads beside the output's text and its model's trace. */
function readBy({ type, of = "output" }: SupportedCheck, subject: Subject): unknown[] {
  if (type === "max_latency") return [subject.latency_ms];
  if (type === "max_cost") return [subject.cost_usd];
  if (CALL_CHECKS.includes(type)) return subject.output.tool_calls ?? [];
  return of === "output" ? [] : [checkedPart(subject, of)];
}

function problemWith(item: JudgedItem, hasModel: boolean, ignoreUnsupported: boolean): string | null {
  const { data: checks, error } = ItemChecks.safeParse(item.checks);
  if (error)
    return `A check of the item is malformed: ${describeProblems(fieldProblems(error), fieldLabel)} Edit the item's checks.`;
  if (supportedChecks(checks).length === 0)
    return "The item has no checks of its own. Give it some, or use another judge.";
  const problems = checks.map((check) => {
    if (check.type === "unsupported") {
      return ignoreUnsupported
        ? null
        : `The item's check ${quote(check.source)} can't be run here. To score it by its other checks, use a judge that ignores checks that could not be imported.`;
    }
    if (check.type !== "llm_rubric") return kindOf(check).problemWith(check, item.expected);
    return hasModel ? null : "The item has an llm_rubric check, and the judge has no model. Make a judge that has one.";
  });
  return problems.find((problem) => problem !== null) ?? null;
}
