import { ItemCheck } from "../../core/evals/checks.ts";
import type { Score } from "../../core/evals/scores.ts";
import type { ModelRequest } from "../../models/index.ts";
import type { Call } from "../call.ts";
import { compileCheck, compileExtract, type Finding, NOTHING_EXTRACTED, problemWithExpected } from "./checks.ts";
import type { JudgedItem, Subject } from "./judge.ts";
import { type RubricJudge, type RubricOptions, rubricJudge } from "./llm.ts";

const VERDICT: Score = { key: "verdict", name: "Meets the rubric", type: "pass_fail" };
const ItemChecks = ItemCheck.array();

export interface ItemChecker {
  problemWith(item: JudgedItem): string | null;
  requestsFor(subject: Subject): ModelRequest[];
  check(subject: Subject, call: Call): Promise<Finding>;
}

/** Runs each item's own checks. Without `asking` it can run none that needs a model. */
export function itemChecker(asking: Omit<RubricOptions, "rubricFor" | "scores"> | null): ItemChecker {
  const judgeOf = (check: ItemCheck): RubricJudge | null =>
    asking && check.type === "llm_rubric"
      ? rubricJudge({ ...asking, rubricFor: () => check.rubric, scores: [VERDICT] })
      : null;

  function problemWith(item: JudgedItem): string | null {
    const { data: checks, error } = ItemChecks.safeParse(item.checks);
    if (error) return `A check of the item is malformed: ${error.issues[0]?.message}. Edit the item's checks.`;
    if (checks.length === 0) return "The item has no checks of its own. Give it some, or use another judge.";
    const problems = checks.map((check) => {
      if (check.type !== "llm_rubric") return problemWithExpected(check, item.expected);
      return asking ? null : "The item has an llm_rubric check, and the judge has no model. Make a judge that has one.";
    });
    return problems.find((problem) => problem !== null) ?? null;
  }

  async function run(check: ItemCheck, { item, output }: Subject, call: Call): Promise<Finding> {
    if (check.type !== "llm_rubric") return (await compileCheck(check))(output, item.expected);
    const text = await (await compileExtract(check.extract))(output.text);
    const verdict = text === null ? null : await judgeOf(check)?.score({ item, output: { ...output, text } }, call);
    if (!verdict) return { passed: false, reason: NOTHING_EXTRACTED };
    return { passed: (verdict.scores[VERDICT.key] === 1) !== Boolean(check.negate), reason: verdict.reason ?? "" };
  }

  return {
    problemWith,
    requestsFor: (subject) =>
      (ItemChecks.safeParse(subject.item.checks).data ?? []).flatMap((check) => judgeOf(check)?.request(subject) ?? []),
    async check(subject, call) {
      const findings: Finding[] = [];
      for (const check of ItemChecks.parse(subject.item.checks)) {
        const { passed, reason } = await run(check, subject, call);
        findings.push({ passed, reason: `${check.negate ? "not " : ""}${check.type}: ${reason}` });
      }
      const failed = findings.filter(({ passed }) => !passed);
      const shown = failed.length > 0 ? failed : findings;
      return { passed: failed.length === 0, reason: shown.map(({ reason }) => reason).join("\n") };
    },
  };
}
