import type { z } from "zod";
import { invalid } from "../../core/errors.ts";
import { type JsonObject, parseJson } from "../../core/json.ts";
import type { CheckKind } from "../../core/judges/checks/define.ts";
import { CHECKS } from "../../core/judges/checks/index.ts";
import { JudgeSpec, judgeKind } from "../../core/judges/index.ts";
import { describeProblems, fieldProblems } from "../../core/validation.ts";
import { namesColumn, parseTemplate, variablesIn, WHOLE_INPUT } from "../../core/workspace/template.ts";
import { callParametersOf, maxTokensOf } from "../call-flags.ts";
import { note } from "../terminal.ts";
import { addressOf } from "./candidates.ts";
import type { Dataset } from "./dataset.ts";
import type { EvalFlags } from "./flags.ts";

/** The flag of each option that is not `--judge-NAME`. */
const FLAG_OF: Record<string, string> = {
  extract: "--extract",
  ignore_case: "--ignore-case",
  tolerance: "--tolerance",
  extra_headers: "--judge-header",
};

export function judgeOf(flags: EvalFlags, dataset: Dataset): JudgeSpec {
  const { schema, mapping } = dataset;
  const isSchemaAlone = schema && !flags.judge && flags.rubric === undefined && mapping.expected === null;
  if (schema && flags.output && !isSchemaAlone) {
    throw invalid("With --output, --schema is the judge. Leave out --expected, --judge and --rubric, or --schema.");
  }
  const model = flags.judgeModel ?? flags.model?.[0];
  const judging = model ? { model, base_url: addressOf(model, flags) } : undefined;
  if (flags.rubric !== undefined) {
    if (!judging) throw invalid("--rubric needs a model to judge with. Name one with --judge-model.");
    const rubric = { rubric: rubricFor(flags.rubric, dataset), reference: Boolean(flags.expected) };
    return withOptions({ type: flags.gEval ? "g_eval" : "llm", ...rubric, ...judging }, flags);
  }
  if (flags.gEval) throw invalid("--g-eval weights the verdicts of a rubric. Give one with --rubric.");
  if (isSchemaAlone) return withOptions({ type: "json_schema", schema }, flags);
  const type = flags.judge ?? (dataset.hasChecks && !flags.expected ? "item_checks" : "exact");
  // The command scores such rows by their other checks, and then ends as incomplete.
  const partly = dataset.droppedChecks.length > 0 && { ignore_unsupported: true };
  if (type === "item_checks") return withOptions({ type, ...judging, ...partly }, flags);

  const judge = withOptions({ type }, flags);
  const checks: readonly CheckKind[] = CHECKS;
  const needsExpected = checks.some((check) => check === judgeKind(type) && check.problemWith(judge, null) !== null);
  if (needsExpected) requireExpected(flags, dataset);
  return judge;
}

/** Adds the options that flags give, and refuses those that this kind of judge doesn't have. */
function withOptions(base: { type: string } & JsonObject, flags: EvalFlags): JudgeSpec {
  const { extract, ignoreCase: ignore_case, tolerance, judgeModel: model } = flags;
  const options = {
    extract,
    ignore_case,
    tolerance,
    model,
    max_tokens: maxTokensOf(flags, "judge"),
    ...callParametersOf(flags, "judge"),
  };
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  const { shape } = judgeKind(base.type).schema;
  const [stray] = given.find(([name]) => !(name in shape)) ?? [];
  if (stray !== undefined) {
    const flag = FLAG_OF[stray] ?? `--judge-${stray.replaceAll("_", "-")}`;
    const kind = base.type === "json_schema" ? "schema" : base.type;
    throw invalid(`${flag} does not apply to the ${kind} judge. Leave it out, or choose another with --judge.`);
  }
  const others = (flags.judgeOption ?? []).map((option) => parseOption(option, shape));
  const { data, error } = JudgeSpec.safeParse({ ...base, ...Object.fromEntries([...given, ...others]) });
  if (data) return data;
  throw invalid(describeProblems(fieldProblems(error), (name) => `The ${base.type} judge's option ${name}`));
}

/** The value is text where the option takes text, and otherwise JSON. */
function parseOption(option: string, shape: Record<string, z.ZodType>): [string, unknown] {
  const [, name = "", text = ""] = /^(\w+)=(.*)$/s.exec(option) ?? [];
  const names = Object.keys(shape).filter((other) => other !== "type");
  if (!names.includes(name))
    throw invalid(`--judge-option takes NAME=VALUE. This judge's options are: ${names.join(", ")}.`);
  return [name, shape[name]?.safeParse(text).success ? text : (parseJson(text) ?? text)];
}

function requireExpected({ expected, output }: EvalFlags, { mapping, lastTurns, file, columns }: Dataset): void {
  if (mapping.expected !== null) {
    if (!expected)
      note(`The right answer is taken from the column ${mapping.expected}. To choose another, use --expected.`);
    return;
  }
  if (lastTurns === "expected") return;
  throw invalid(
    lastTurns === "output" && !output
      ? `The chats of ${file} are rated, so their last turns are logged outputs, and may be wrong. Judge with --rubric, or name a column of right answers with --expected.`
      : `Name the column with the right answer with --expected. The columns of ${file} are: ${columns.join(", ")}.`,
  );
}

/** An item doesn't know which columns its expected output and its text came from, so those go by their roles. */
export function rubricFor(rubric: string, { columns, mapping }: Pick<Dataset, "columns" | "mapping">): string {
  const isText = mapping.input_as === "auto" && mapping.input.length === 1;
  const roles = Object.entries({ expected: mapping.expected, [WHOLE_INPUT]: isText ? mapping.input[0] : null }).filter(
    // A column that has the role's name would be filled in instead.
    ([role]) => !columns.some((column) => namesColumn(role, column)),
  );
  return parseTemplate(rubric)
    .map((part) => {
      if (typeof part === "string") return variablesIn(part).length > 0 ? `\\${part}` : part;
      const role = roles.find(([, column]) => column && namesColumn(part.variable, column));
      return `{{${role?.[0] ?? part.variable}}}`;
    })
    .join("");
}
