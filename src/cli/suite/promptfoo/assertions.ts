import { isJsonObject, type JsonObject, parseJson } from "../../../core/json.ts";
import { ItemCheck } from "../../../core/judges/checks/index.ts";
import { cellText } from "../../../core/workspace/template.ts";
import { checkFor } from "../../../transfer/import/promptfoo.ts";
import { compilePattern } from "../../../workspace/safe-pattern.ts";
import { type Code, codeIn } from "./code.ts";
import { Assertion } from "./config.ts";
import { dataIn, FILE_URL, filesAt, isDataFile, noteUnknown, type Project, parseAs, textIn } from "./project.ts";
import { mapTexts, render } from "./templates.ts";
import type { TestCase } from "./tests.ts";

/** An assertion that the generated scorer runs. */
export type Step = { weight: number; transform?: Code } & (
  | { kind: "check"; check: ItemCheck }
  | { kind: "contains_json"; schema: JsonObject; negate: boolean }
  | { kind: "code"; code: Code; negate: boolean; threshold?: number; config?: JsonObject }
  | ({ kind: "set" } & Steps)
);

/** With a `threshold`, it is their weighted mean that must reach it. Otherwise each must pass. */
export interface Steps {
  steps: Step[];
  threshold?: number;
}

/** A test's assertions: those that are a row's own checks, and those that take code. */
export interface RowAssertions {
  checks: ItemCheck[];
  inCode?: Steps & { transform?: Code };
}

const FIELDS = ["type", "value", "threshold", "weight", "config", "transform", "provider", "assert"];
/** These change only promptfoo's own report. */
const LABELS = ["metric", "description"];

const RUBRICS: Record<string, (value: string) => string> = {
  "llm-rubric": (value) => value,
  "model-graded-closedqa": (value) => value,
  "g-eval": (value) => value,
  factuality: (value) => `The output does not contradict this reference answer: ${value}`,
  "model-graded-factuality": (value) => `The output does not contradict this reference answer: ${value}`,
};

/** The scorer has no model, and is not told an output's cost or latency. */
const needsServer = (step: Step): boolean =>
  step.kind === "set"
    ? step.steps.some(needsServer)
    : step.kind === "check" && ["llm_rubric", "max_latency", "max_cost", "unsupported"].includes(step.check.type);

function unsupported(project: Project, what: string): Step {
  project.unsupported.add(`${what} is unsupported. Its tests were scored without it.`);
  return { kind: "check", weight: 1, check: { type: "unsupported", source: what.slice(0, 200) } };
}

export async function translateAssertions(project: Project, test: TestCase): Promise<RowAssertions> {
  const all = test.assertions.map((assertion) => stepOf(project, assertion, test));
  const steps = all.filter(hasWeight);
  const transform = test.transform === undefined ? undefined : codeIn(project, test.transform);
  const { threshold } = test;
  if (threshold !== undefined && steps.some(needsServer)) {
    project.unsupported.add("A test's `threshold` over a rubric, cost or latency is unsupported. Each had to pass.");
  } else if (threshold !== undefined) return { checks: [], inCode: { steps, threshold, transform } };

  const checks: ItemCheck[] = [];
  const inCode: Step[] = [];
  for (const given of steps.flatMap(withoutPlainSets)) {
    const isTransformed = Boolean(transform ?? given.transform);
    const step = withinReach(project, given, isTransformed);
    if (step.kind === "check" && (needsServer(step) || (!isTransformed && (await runsOnServer(step.check))))) {
      checks.push(step.check);
    } else inCode.push(step);
  }
  return { checks, inCode: inCode.length > 0 ? { steps: inCode, transform } : undefined };
}

/** An assertion of no weight is only measured, and can't fail its test. */
const hasWeight = ({ weight }: Step): boolean => weight !== 0;

const withoutPlainSets = (step: Step): Step[] =>
  step.kind === "set" && step.threshold === undefined ? step.steps.filter(hasWeight).flatMap(withoutPlainSets) : [step];

function withinReach(project: Project, step: Step, isTransformed: boolean): Step {
  if (step.kind === "set" && needsServer(step)) {
    return unsupported(project, "An assert-set with a `threshold` over a rubric, cost or latency");
  }
  const isRubric = step.kind === "check" && step.check.type === "llm_rubric";
  if (isRubric && isTransformed) {
    project.unsupported.add("A `transform` before a rubric is unsupported. The judge saw the whole output.");
  }
  return step;
}

/** The server's regular expressions have no lookaround or backreferences. */
const runsOnServer = async (check: ItemCheck): Promise<boolean> =>
  check.type !== "regex" || compilePattern(check.pattern ?? "").then(Boolean, () => false);

function filledValue(project: Project, value: unknown, { vars }: TestCase): unknown {
  if (typeof value !== "string" || !value.startsWith(FILE_URL)) {
    return mapTexts(value, (text) => render(text, { env: project.env, ...vars }));
  }
  const [file = ""] = filesAt(project, value);
  return isDataFile(file) ? dataIn(project, file) : textIn(file).trim();
}

function stepOf(project: Project, assertion: Assertion, test: TestCase): Step {
  const { threshold, weight = 1, config, value: given } = assertion;
  const type = assertion.type.replace(/^not-/, "");
  const negate = type !== assertion.type;
  noteUnknown(project, "An assertion's", assertion, [...FIELDS, ...LABELS]);
  const common = { weight, transform: assertion.transform ? codeIn(project, assertion.transform) : undefined };

  if (type === "assert-set") {
    const steps = (assertion.assert ?? []).map((it) => stepOf(project, parseAs(Assertion, it, "an assert-set"), test));
    return { ...common, kind: "set", steps, threshold };
  }
  const isFile = String(given).startsWith(FILE_URL);
  if (type === "javascript" || type === "python") {
    const source = String(isFile ? given : filledValue(project, given, test));
    return { ...common, kind: "code", code: codeIn(project, source, type), negate, threshold, config };
  }
  if (isFile && /\.([cm]?[jt]s|py)(:\w+)?$/i.test(String(given))) {
    return unsupported(project, `A script as the value of the assertion "${type}"`);
  }
  const value = filledValue(project, given, test);
  const schema = typeof value === "string" ? parseJson(value) : value;
  if (type === "contains-json" && isJsonObject(schema)) return { ...common, kind: "contains_json", schema, negate };

  const wanted = checkOf(type, value, schema, threshold);
  if (!wanted) return unsupported(project, `The assertion "${assertion.type}"`);
  const check = parseAs(ItemCheck, { ...wanted, ...(negate && { negate }) }, `the assertion "${assertion.type}"`);
  return { ...common, kind: "check", check };
}

function checkOf(type: string, value: unknown, schema: unknown, threshold: number | undefined): object | undefined {
  if (type === "latency") return { type: "max_latency", ms: threshold };
  if (type === "cost") return { type: "max_cost", usd: threshold };
  if (type === "is-json" && isJsonObject(schema)) return { type: "json_schema", schema };
  const texts = [value ?? []].flat().map(cellText);
  const rubricOf = Object.hasOwn(RUBRICS, type) ? RUBRICS[type] : undefined;
  if (rubricOf) return { type: "llm_rubric", rubric: rubricOf(texts.join("\n")) };
  return checkFor(type, cellText(value ?? null), Array.isArray(value) ? texts : undefined);
}
