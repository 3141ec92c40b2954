import { clip } from "../../../core/format.ts";
import { isJsonObject, type JsonObject, parseJson } from "../../../core/json.ts";
import type { CheckKind } from "../../../core/judges/checks/define.ts";
import { CHECKS } from "../../../core/judges/checks/index.ts";
import { embeddedJson } from "../../../core/judges/json-values.ts";
import { type Compilers, findKind } from "../../../core/judges/judge.ts";
import type { ScorerRequest } from "../../../core/programs/answers.ts";
import { plainOutput } from "../../../core/workspace/outputs.ts";
import { cellText } from "../../../core/workspace/template.ts";
import { compileSchema } from "../../../workspace/safe-schema.ts";
import type { RowAssertions, Step, Steps } from "./assertions.ts";
import { type Code, CodeThrew, runCode } from "./code.ts";
import { variablesOnly } from "./prompts.ts";

/** The field of a row's metadata that says which assertions are its own. The code itself is never stored in a row. */
export const ASSERTIONS_KEY = "promptfoo_assertions";

interface Result {
  pass: boolean;
  score: number;
  reason: string;
}

/** As in promptfoo, a pattern is JavaScript's. */
const compilers: Compilers = {
  compileSchema,
  compilePattern: async (source) => ({
    test: async (text) => new RegExp(source).test(text),
    lastMatch: async (text) => [...text.matchAll(new RegExp(source, "g"))].at(-1)?.at(-1) ?? null,
  }),
};

const passIf = (pass: boolean, reason: string): Result => ({ pass, score: Number(pass), reason });

/** Scores an output by those of its row's assertions that take code. */
export const createScorer =
  (byKey: Record<string, RowAssertions["inCode"]>) =>
  async ({ input, output: text, metadata }: ScorerRequest): Promise<{ score: boolean; reason?: string }> => {
    const key = metadata[ASSERTIONS_KEY];
    if (key === undefined) return { score: true };
    const assertions = byKey[String(key)];
    if (!assertions) throw new Error('The config no longer has this test. Run it again with "whetstone run".');
    const vars = isJsonObject(input) ? variablesOnly(input) : {};
    const output = metadata.output_is_json ? parseJson(text) : text;
    const context = { vars, prompt: metadata.prompt, test: { vars, metadata }, providerResponse: { output, metadata } };
    const { pass, reason } = await runStep({ ...assertions, kind: "set", weight: 1 }, output, context);
    return { score: pass, reason };
  };

async function runSteps({ steps, threshold }: Steps, output: unknown, context: JsonObject): Promise<Result> {
  const results: Result[] = [];
  for (const step of steps) results.push(await runStep(step, output, context));
  const failed = results.filter(({ pass }, index) => !pass && steps[index]?.weight !== 0);
  const weights = steps.reduce((sum, { weight }) => sum + weight, 0);
  const score =
    steps.reduce((sum, { weight }, index) => sum + weight * (results[index]?.score ?? 0), 0) / (weights || 1);
  const reasons = (failed.length > 0 ? failed : results).map(({ reason }) => reason).join("\n");
  if (threshold === undefined) return { pass: failed.length === 0, score, reason: reasons };
  return { pass: score >= threshold, score, reason: `Scores ${score.toFixed(2)}, and needs ${threshold}.\n${reasons}` };
}

async function runStep(step: Step, given: unknown, context: JsonObject): Promise<Result> {
  try {
    const output = step.transform ? await runCode(step.transform, { output: given, context }, "get_transform") : given;
    if (step.kind === "set") return await runSteps(step, output, context);
    if (step.kind === "code") return await runAssertion(step, output, context);
    const text = cellText(output ?? null);
    if (step.kind === "contains_json") {
      const validate = await compileSchema(step.schema);
      const fits = (await Promise.all(embeddedJson(text).map(({ value }) => validate(value)))).includes(null);
      return passIf(fits !== step.negate, `Contains ${fits ? "" : "no "}JSON that fits the schema.`);
    }
    const check = await findKind<CheckKind>(CHECKS, step.check.type).compile(step.check, compilers);
    const item = { input: "", expected: null, checks: [], metadata: {} };
    const { passed, reason } = await check({ item, output: plainOutput(text) });
    return passIf(passed, reason);
  } catch (error) {
    // `JSON.parse(output).total > 0` is meant to fail on an output that is not JSON.
    if (error instanceof CodeThrew) return passIf(false, `The assertion threw ${error.message}`);
    throw error;
  }
}

const describe = (code: Code): string => ("source" in code ? clip(code.source.trim(), 120) : code.file);

async function runAssertion(step: Step & { kind: "code" }, output: unknown, context: JsonObject): Promise<Result> {
  const { code, threshold, config = {}, negate } = step;
  const returned = await runCode(code, { output, context: { ...context, config } }, "get_assert");
  const value = typeof returned === "string" ? parseJson(returned) : returned;
  const said = `${describe(code)} returned ${clip(JSON.stringify(returned) ?? "nothing", 200)}.`;
  if (typeof value === "boolean") return passIf(value !== negate, said);
  if (typeof value === "number" && Number.isFinite(value)) {
    return { pass: (threshold === undefined ? value > 0 : value >= threshold) !== negate, score: value, reason: said };
  }
  const { pass_, pass = pass_, score = Number(pass), reason } = isJsonObject(value) ? value : ({} as JsonObject);
  if (typeof pass !== "boolean") throw new Error(`${said} Return true or false, a number, or {pass, score, reason}.`);
  return { pass: pass !== negate, score: Number(score), reason: reason ? String(reason) : said };
}
