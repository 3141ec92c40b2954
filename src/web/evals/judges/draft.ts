import { JudgeSpec } from "../../../core/evals/evals.ts";
import type { TaskDetail } from "../../../core/workspace/tasks.ts";
import { type SchemaDraft, schemaDraftOf, schemaOf, schemaProblem } from "../../tasks/schema-draft.ts";
import { numberOrUnset } from "../../ui/fields.tsx";
import { type JudgeOption, type JudgeType, KINDS } from "./kinds.ts";

export type FlagOption = "ignore_case" | "negate" | "reference";
export type TextOption = Exclude<JudgeOption, FlagOption | "schema">;

/** A judge as it is typed. It holds the options of every kind, so that a look at another kind loses nothing. */
export interface JudgeDraft extends Partial<Record<TextOption, string>>, Partial<Record<FlagOption, boolean>> {
  type: JudgeType;
  schema: SchemaDraft;
  /** The texts of the judge that this one starts from. One may span lines, which the field can't tell from two. */
  givenValues?: string[];
}

export function firstDraft({ dataset, output_schema }: TaskDetail): JudgeDraft {
  const check = output_schema ? "fields_equal" : "exact";
  return {
    type: dataset.counts.total > 0 && dataset.with_expected === 0 ? "llm" : check,
    schema: schemaDraftOf(output_schema ?? { type: "object", properties: {} }),
  };
}

export function draftOf(task: TaskDetail, spec: JudgeSpec): JudgeDraft {
  const blank = firstDraft(task);
  if (spec.type === "imported") return { ...blank, type: "llm", rubric: spec.rubric };
  const typed = Object.entries(spec).map(([name, value]) => [
    name,
    typeof value === "boolean" ? value : [value].flat().join("\n"),
  ]);
  const schema = spec.type === "json_schema" ? schemaDraftOf(spec.schema) : blank.schema;
  const givenValues = spec.type === "contains" ? spec.values : undefined;
  return { ...Object.fromEntries(typed), type: spec.type, schema, givenValues };
}

function optionIn(draft: JudgeDraft, option: JudgeOption): unknown {
  switch (option) {
    case "schema":
      return schemaProblem(draft.schema) ? undefined : (schemaOf(draft.schema) ?? undefined);
    case "values":
    case "fields": {
      if (option === "values" && draft.values === draft.givenValues?.join("\n")) return draft.givenValues;
      const lines = draft[option]?.split("\n").filter((line) => line.trim() !== "") ?? [];
      return lines.length > 0 ? lines.map((line) => (option === "fields" ? line.trim() : line)) : undefined;
    }
    case "tolerance":
    case "temperature":
    case "max_tokens":
      return numberOrUnset(draft[option] ?? "");
    case "model":
      return draft.model?.trim() || undefined;
    default:
      return draft[option] || undefined;
  }
}

function parse(draft: JudgeDraft) {
  const given = KINDS[draft.type].options
    .map((option) => [option, optionIn(draft, option)])
    .filter(([, value]) => value !== undefined);
  return JudgeSpec.safeParse({ type: draft.type, ...Object.fromEntries(given) });
}

/** Undefined while `problemsOf` has something to say. */
export const specOf = (draft: JudgeDraft): JudgeSpec | undefined => parse(draft).data;

export function problemsOf(draft: JudgeDraft): Partial<Record<JudgeOption, string>> {
  const issues = parse(draft).error?.issues ?? [];
  return Object.fromEntries(
    issues.map(({ path, code, message }) => [path[0], code === "invalid_type" ? "This is needed." : message]),
  );
}
