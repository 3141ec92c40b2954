import { createHash } from "node:crypto";
import { invalid, UserError } from "../../core/errors.ts";
import { type JudgeSpec, judgeModel } from "../../core/evals/evals.ts";
import { SCORE_RANGES, type Score } from "../../core/evals/scores.ts";
import type { DescribeOptions, Models } from "../../models/index.ts";
import { compileCheck, type Finding, problemWithExpected } from "./checks.ts";
import { itemChecker } from "./item-checks.ts";
import { type Judge, JudgeError, type Subject, type Verdict } from "./judge.ts";
import { noLogprobs, rubricJudge } from "./llm.ts";
import { compileRubric } from "./rubric.ts";

type Method = Pick<Judge, "problemWith" | "requestsFor" | "score">;

/** Throws a `UserError` where the judge can't run at all. */
export async function prepareJudge(
  models: Models,
  spec: JudgeSpec,
  scores: Score[],
  options?: DescribeOptions,
): Promise<Judge> {
  const model = judgeModel(spec);
  const info = model && (await models.describe(model, options));
  if (spec.type === "g_eval" && !info?.abilities().logprobs) throw invalid(noLogprobs(spec.model));
  const method = await methodOf(spec, scores);
  const identity = JSON.stringify([spec, scores, info?.endpoint]);
  const failed = ({ output }: Subject): Verdict | null =>
    output.flaw && output.flaw.kind !== "truncated" ? verdictOf(scores, false, output.flaw.message) : null;

  return {
    model,
    problemWith: method.problemWith,
    requestsFor: (subject) => (failed(subject) ? [] : method.requestsFor(subject)),

    keyOf(subject) {
      const { item, output } = subject;
      const seen = [item.input, item.expected, item.checks, output.text, output.flaw, output.trace];
      // The requests bring in the judge's own prompt, which a later version may word differently.
      const hash = createHash("sha256")
        .update(identity)
        .update(JSON.stringify([seen, method.requestsFor(subject)]));
      return hash.digest("base64url");
    },

    async score(subject, call) {
      const problem = method.problemWith(subject.item);
      if (problem) throw new JudgeError(problem);
      try {
        // A refusal or a broken answer is wrong whatever its words, and must not pass a negated check.
        return failed(subject) ?? (await method.score(subject, call));
      } catch (error) {
        // An item's own pattern or schema is first compiled here.
        throw error instanceof UserError && error.code === "invalid_request" ? new JudgeError(error.message) : error;
      }
    },
  };
}

async function methodOf(spec: JudgeSpec, scores: Score[]): Promise<Method> {
  const fromFinding = ({ passed, reason }: Finding): Verdict => verdictOf(scores, passed, reason);
  switch (spec.type) {
    case "imported":
      throw invalid("This judge was imported with its scores, and can't run. Make one from it that names a model.");
    case "llm":
    case "g_eval": {
      const model = { model: spec.model, base_url: spec.base_url };
      const rubric = compileRubric(spec.rubric);
      const judge = rubricJudge({
        ...spec,
        model,
        scores,
        rubricFor: rubric.textFor,
        weighted: spec.type === "g_eval",
      });
      return {
        problemWith: (item) =>
          spec.reference && item.expected === null
            ? "The judge needs a reference answer, and the item has no expected output. Give it one, or use a judge that needs none."
            : rubric.problemWith(item),
        requestsFor: (subject) => [judge.request(subject)],
        score: judge.score,
      };
    }
    case "item_checks": {
      const model = judgeModel(spec);
      const { check, ...checker } = itemChecker(model && { ...spec, model });
      return { ...checker, score: async (subject, call) => fromFinding(await check(subject, call)) };
    }
    default: {
      const check = await compileCheck(spec);
      return {
        problemWith: (item) => problemWithExpected(spec, item.expected),
        requestsFor: () => [],
        score: async ({ item, output }) => fromFinding(await check(output, item.expected)),
      };
    }
  }
}

/** A pass is each score's best value. A failure is 0 or one star: whether it is critical takes judgement. */
function verdictOf(scores: Score[], passed: boolean, reason: string): Verdict {
  const values: Verdict["scores"] = {};
  for (const { key, type } of scores) values[key] = passed ? SCORE_RANGES[type][1] : Math.max(0, SCORE_RANGES[type][0]);
  return { scores: values, reason };
}
