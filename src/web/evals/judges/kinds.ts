import type { JudgeSpec } from "../../../core/evals/evals.ts";

export type JudgeType = JudgeSpec["type"];

export type JudgeOption =
  | "value"
  | "values"
  | "match"
  | "pattern"
  | "tolerance"
  | "schema"
  | "fields"
  | "tool"
  | "ignore_case"
  | "extract"
  | "negate"
  | "model"
  | "rubric"
  | "reference"
  | "temperature"
  | "max_tokens";

interface Kind {
  label: string;
  description: string;
  options: JudgeOption[];
}

const check = (label: string, passes: string, ...options: JudgeOption[]): Kind => ({
  label,
  description: `Passes when ${passes}.`,
  options: [...options, "extract", "negate"],
});

const BY_RUBRIC: JudgeOption[] = ["model", "rubric", "reference", "temperature", "max_tokens"];

export const KINDS: Record<JudgeType, Kind> = {
  exact: check("Exact match", "the trimmed output is the right answer", "value", "ignore_case"),
  contains: check("Contains", "the output has the right answer in it", "values", "match", "ignore_case"),
  starts_with: check("Starts with", "the output starts with the right answer", "value", "ignore_case"),
  regex: check("Regex", "a pattern matches somewhere in the output", "pattern", "ignore_case"),
  numeric: check("Numeric match", "the output's last number is the right one", "value", "tolerance"),
  valid_json: check("Valid JSON", "the output is JSON"),
  contains_json: check("Contains JSON", "the output has a JSON object or list in it"),
  json_schema: check("JSON Schema", "the output is JSON that fits a schema", "schema"),
  fields_equal: check("Fields equal", "the output's fields are those of the right answer", "value", "fields"),
  tool_called: check("Tool called", "the model called a tool", "tool"),
  llm: {
    label: "LLM judge",
    description: "A model reads your rubric, reasons about the output, and gives each score.",
    options: BY_RUBRIC,
  },
  g_eval: {
    label: "G-Eval",
    description: "An LLM judge whose ratings are weighted by their log-probabilities, for finer scores.",
    options: BY_RUBRIC,
  },
  item_checks: {
    label: "Item checks",
    description: "Passes when all of the item's own checks do. Checks with a rubric need a model.",
    options: ["model", "temperature", "max_tokens"],
  },
  imported: {
    label: "Imported",
    description: "Holds scores that were made elsewhere. To run it here, edit it and choose a model.",
    options: [],
  },
};

export const canRun = ({ judge }: { judge: JudgeSpec }): boolean => judge.type !== "imported";

/** A job keeps its judge's type as a plain text. */
export const kindName = (type: string): string => new Map(Object.entries(KINDS)).get(type)?.label ?? type;
