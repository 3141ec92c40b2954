import { z } from "zod";
import { describeLimits } from "../evals/figures.ts";
import { findScore, joinReasons, LARGEST_VALUE, limitsOf, type Score, type Verdict } from "../evals/scores.ts";
import { clip } from "../format.ts";
import { parseScorerResult, type ScorerRequest, type ScorerResult } from "../programs/answers.ts";
import { describeProgram, LocalProgram } from "../programs/program.ts";
import { acceptedAnswers } from "../workspace/items.ts";
import { toolStepsOf } from "../workspace/outputs.ts";
import { spelledValue } from "../workspace/template.ts";
import { field } from "./fields.ts";
import { defineJudge, JudgeError, type Subject, verdictOf } from "./judge.ts";
import { passagesOf } from "./rag/passages.ts";

const REASON_CHARACTERS = 10_000;

export const code = defineJudge({
  title: "Code",
  schema: z.strictObject({
    type: z.literal("code").describe("Your own function, in TypeScript, JavaScript or Python, scores each output."),
    program: field(LocalProgram, "The scorer. Only a person can set one up.", { label: "Scorer", control: "program" }),
    version: field(
      z.string().trim().min(1).max(200).optional(),
      "The version of its code. Stored scores are reused until it changes. By default its file's hash.",
      {
        label: "Version",
        placeholder: "The hash of its file",
        hint: "Give one, and raise it, if code that the file imports changes.",
      },
    ),
    max_cost_usd: field(
      z.number().min(0).max(1e6).optional(),
      "For a scorer that calls a paid model: the most that one call costs. A budget then counts its calls at this price.",
      { label: "Most that a call costs, in US dollars", placeholder: "It calls no paid model" },
    ),
    file_hash: field(z.string().max(64).optional(), "Set by Whetstone: the hash of the file when the judge was made.", {
      label: "Hash of the file",
      control: "hidden",
    }),
  }),
  async prepare() {
    throw new Error("A scorer runs in a process of its own, which the server starts");
  },
});
export type CodeJudge = z.infer<typeof code.schema>;

/** A name for a scorer's score, such as `brief` for `brief.ts`, or `Levenshtein` for `scorers.ts:Levenshtein`. */
export function scorerName(program: LocalProgram): string {
  const [file = "", name] = describeProgram(program).split(":");
  return (name ?? file.replace(/\.\w+$/, "")).replace(/[.-]/g, "_") || "scorer";
}

/** The item's metadata is laid over the app's, so that an app can't change what it is judged by. */
export function scorerRequest(subject: Subject): ScorerRequest {
  const { item, output } = subject;
  const ownCalls = toolStepsOf({ ...output, tool_calls: [] }).map((call) => ({
    name: call.name,
    arguments: spelledValue(call.arguments),
    result: call.result,
  }));
  const answers = acceptedAnswers(item);
  return {
    input: item.input,
    output: output.text,
    expected: item.expected,
    metadata: { ...output.metadata, ...item.metadata, ...(answers.length > 1 && { accepted_answers: answers }) },
    context: passagesOf(subject) ?? [],
    tool_calls: [...ownCalls, ...(output.tool_calls ?? [])],
    conversation: output.conversation?.turns,
  };
}

/** Reads what a scorer returned: one result for every score, or a list of results with names. Anything else throws. */
export function scorerVerdict(returned: unknown, scores: Score[], scorer: string): Verdict {
  const unusable = (problem: string) => new JudgeError(`The result of ${scorer} can't be used. ${problem}`);
  function parse(value: unknown): ScorerResult {
    const parsed = parseScorerResult(value);
    if ("problem" in parsed) throw unusable(parsed.problem);
    return { ...parsed.result, reason: parsed.result.reason && clip(parsed.result.reason, REASON_CHARACTERS) };
  }
  function valueFor(score: Score, { score: given }: ScorerResult): number {
    const isPassOrFail = typeof given === "boolean" && score.type !== "number";
    const value = isPassOrFail ? verdictOf([score], { passed: given, reason: "" }).scores[score.key] : Number(given);
    const [min, max] = limitsOf(score);
    if (value !== undefined && value >= min && value <= max && Math.abs(value) <= LARGEST_VALUE) return value;
    const limits = describeLimits(score) || `within ±${LARGEST_VALUE}`;
    throw unusable(
      `It returned ${given}, and "${score.name}" is ${limits}. Return such a number, or give the score another range.`,
    );
  }

  if (!Array.isArray(returned)) {
    const result = parse(returned);
    return {
      scores: Object.fromEntries(scores.map((score) => [score.key, valueFor(score, result)])),
      reason: result.reason,
    };
  }
  const results = returned.map(parse);
  const verdict: Required<Pick<Verdict, "scores" | "reasons">> = { scores: {}, reasons: {} };
  for (const score of scores) {
    const result = results.find(({ name }) => name !== null && findScore(scores, name) === score);
    if (!result) throw unusable(`It returned a list, and no entry of it has the name "${score.name}".`);
    verdict.scores[score.key] = valueFor(score, result);
    if (result.reason) verdict.reasons[score.key] = result.reason;
  }
  return { ...verdict, reason: joinReasons(verdict.reasons) };
}
