import type { Schemas } from "../../core/client.ts";
import { invalid } from "../../core/errors.ts";
import { note } from "../terminal.ts";
import { addressOf } from "./candidates.ts";
import type { EvalFlags } from "./command.ts";
import type { Dataset } from "./dataset.ts";
import { rubricFor } from "./rubric.ts";

type Judge = Schemas["JudgeSpecInput"];

export function judgeOf(flags: EvalFlags, dataset: Dataset): Judge {
  const { schema, mapping } = dataset;
  const isSchemaAlone = schema && !flags.judge && flags.rubric === undefined && mapping.expected === null;
  if (schema && flags.output && !isSchemaAlone) {
    throw invalid("With --output, --schema is the judge. Leave out --expected, --judge and --rubric, or --schema.");
  }
  const model = flags.judgeModel ?? flags.model?.[0];
  const judging = model ? { model, base_url: addressOf(model, flags) } : undefined;
  if (flags.rubric !== undefined) {
    if (!judging) throw invalid("--rubric needs a model to judge with. Name one with --judge-model.");
    return { type: "llm", rubric: rubricFor(flags.rubric, dataset), reference: Boolean(flags.expected), ...judging };
  }

  const type = flags.judge ?? (dataset.hasChecks && !flags.expected ? "item_checks" : "exact");
  const { extract, ignoreCase: ignore_case, tolerance } = flags;
  const refuse = (given: Record<string, unknown>): void => {
    const flag = Object.keys(given).find((name) => given[name] !== undefined);
    if (flag)
      throw invalid(
        `${flag} does not apply to the ${isSchemaAlone ? "schema" : type} judge. Leave it out, or choose another with --judge.`,
      );
  };
  if (type !== "numeric") refuse({ "--tolerance": tolerance });
  if (type === "item_checks") {
    refuse({ "--extract": extract, "--ignore-case": ignore_case });
    return { type, ...judging };
  }
  refuse({ "--judge-model": flags.judgeModel });
  if (isSchemaAlone) {
    refuse({ "--ignore-case": ignore_case });
    return { type: "json_schema", schema, extract };
  }
  const compares = type !== "valid_json" && type !== "contains_json";
  if (compares && mapping.expected === null && dataset.lastTurns !== "expected") {
    if (dataset.lastTurns === "output" && !flags.output) {
      throw invalid(
        `The chats of ${dataset.file} are rated, so their last turns are logged outputs, and may be wrong. Judge with --rubric, or name a column of right answers with --expected.`,
      );
    }
    throw invalid(
      `Name the column with the right answer with --expected. The columns of ${dataset.file} are: ${dataset.columns.join(", ")}.`,
    );
  }
  if (compares && mapping.expected !== null && !flags.expected) {
    note(`The right answer is taken from the column ${mapping.expected}. To choose another, use --expected.`);
  }
  if (type === "exact" || type === "contains" || type === "starts_with" || type === "regex")
    return { type, extract, ignore_case };
  refuse({ "--ignore-case": ignore_case });
  return type === "numeric" ? { type, extract, tolerance } : { type, extract };
}
