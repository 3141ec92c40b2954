import { isJsonObject } from "../../../core/json.ts";
import { type JudgeSpec, judgeModel } from "../../../core/judges/index.ts";
import { SingleJudge } from "../../../core/judges/single.ts";
import type { CallParameters } from "../../../core/models/parameters.ts";
import { callParametersIn } from "../../../core/models/parameters.ts";
import type { TaskDetail } from "../../../core/workspace/tasks.ts";
import { type ProgramDraft, draftOf as programDraftOf, programOf } from "../../apps/program-draft.ts";
import { type SchemaDraft, schemaDraftOf, schemaOf, schemaProblem } from "../../tasks/schema-draft.ts";
import { numberOrUnset } from "../../ui/fields.tsx";
import { describeKind, type JudgeOption, type JudgeType, optionsOf } from "./kinds.ts";

/** A judge as it is typed. It holds the options of every kind, so that a look at another kind loses nothing. */
export interface JudgeDraft {
  type: JudgeType;
  texts: Record<string, string | undefined>;
  flags: Record<string, boolean | undefined>;
  schema: SchemaDraft;
  call: CallParameters;
  program: ProgramDraft;
  /** The lists of the judge that this one starts from. An entry may span lines, which the field can't tell from two. */
  givenLists: Record<string, unknown[]>;
}

export function firstDraft({ dataset, output_schema }: TaskDetail): JudgeDraft {
  const check = output_schema ? "fields_equal" : "exact";
  return {
    type: dataset.counts.total > 0 && dataset.with_expected === 0 ? "llm" : check,
    texts: {},
    flags: {},
    schema: schemaDraftOf(output_schema ?? { type: "object", properties: {} }),
    call: {},
    program: { type: "function" },
    givenLists: {},
  };
}

export function draftOf(task: TaskDetail, spec: JudgeSpec): JudgeDraft {
  if (spec.type === "imported") return { ...firstDraft(task), type: "llm", texts: { rubric: spec.rubric } };
  const draft = { ...firstDraft(task), type: spec.type, call: callParametersIn(judgeModel(spec) ?? {}) ?? {} };
  if (spec.type === "code") draft.program = programDraftOf(spec.program);
  for (const { name } of optionsOf(spec.type).filter(({ control }) => control !== "program")) {
    const value: unknown = Reflect.get(spec, name);
    if (Array.isArray(value)) draft.givenLists[name] = value;
    if (typeof value === "boolean") draft.flags[name] = value;
    else if (isJsonObject(value)) draft.schema = schemaDraftOf(value);
    else if (value !== undefined) draft.texts[name] = [value].flat().join("\n");
  }
  return draft;
}

function valueIn(draft: JudgeDraft, { name, value, control }: JudgeOption): unknown {
  const text = draft.texts[name] ?? "";
  if (control === "program") return programOf(draft.program);
  switch (value) {
    case "flag":
      return draft.flags[name] || undefined;
    case "number":
      return numberOrUnset(text);
    case "object":
      return schemaProblem(draft.schema) ? undefined : (schemaOf(draft.schema) ?? undefined);
    case "lines": {
      if (text === draft.givenLists[name]?.join("\n")) return draft.givenLists[name];
      const lines = text.split("\n").filter((line) => line.trim() !== "");
      // Spaces count in free text, and not in a list of names.
      return lines.length > 0 ? lines.map((line) => (control === "multiline" ? line : line.trim())) : undefined;
    }
    case "text":
      return (control === "model" ? text.trim() : text) || undefined;
  }
}

function parse(draft: JudgeDraft) {
  const given = optionsOf(draft.type)
    .map((option) => [option.name, valueIn(draft, option)])
    .filter(([, value]) => value !== undefined);
  const call = describeKind(draft.type).callsModel && draft.call;
  return SingleJudge.safeParse({ type: draft.type, ...Object.fromEntries(given), ...call });
}

/** Undefined while `problemsOf` has something to say. */
export const specOf = (draft: JudgeDraft): SingleJudge | undefined => parse(draft).data;

export function problemsOf(draft: JudgeDraft): Record<string, string | undefined> {
  const issues = parse(draft).error?.issues ?? [];
  return Object.fromEntries(
    issues.map(({ path, code, message }) => [path[0], code === "invalid_type" ? "This is needed." : message]),
  );
}
