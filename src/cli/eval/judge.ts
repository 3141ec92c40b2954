import type { Schemas } from "../../core/client.ts";
import { invalid } from "../../core/errors.ts";
import { addressOf } from "./candidates.ts";
import type { EvalFlags } from "./command.ts";
import type { Dataset } from "./dataset.ts";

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
    return { type: "llm", rubric: flags.rubric, reference: flags.expected !== undefined, ...judging };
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
  if (type !== "valid_json" && type !== "contains_json" && mapping.expected === null && !dataset.hasChats) {
    throw invalid(
      `Name the column with the right answer with --expected. The columns of ${dataset.file} are: ${dataset.columns.join(", ")}.`,
    );
  }
  if (type === "exact" || type === "contains" || type === "starts_with" || type === "regex")
    return { type, extract, ignore_case };
  refuse({ "--ignore-case": ignore_case });
  return type === "numeric" ? { type, extract, tolerance } : { type, extract };
}
