import { z } from "zod";
import { humanize } from "../../../core/format.ts";
import { type FieldDisplay, fieldDisplay } from "../../../core/judges/fields.ts";
import { JUDGE_TYPES, type JudgeSpec, judgeKind } from "../../../core/judges/index.ts";
import { CallParameters } from "../../../core/models/parameters.ts";

export type JudgeType = JudgeSpec["type"];

/** One option of a judge, as its descriptor's schema declares it. */
export interface JudgeOption extends FieldDisplay {
  name: string;
  optional: boolean;
  value: "text" | "number" | "flag" | "lines" | "object";
}

export function describeKind(type: JudgeType): { label: string; description: string; callsModel: boolean } {
  const { title, schema } = judgeKind(type);
  return { label: title, description: schema.shape.type.description ?? "", callsModel: "model" in schema.shape };
}

/** Without the call parameters, which have fields of their own. An imported judge has none that can be edited, and a panel only its judges. */
export function optionsOf(type: JudgeType): JudgeOption[] {
  const shape: Record<string, z.ZodType> = type === "imported" || type === "panel" ? {} : judgeKind(type).schema.shape;
  return Object.entries(shape)
    .filter(([name]) => name !== "type" && !(name in CallParameters.shape))
    .map(([name, schema]) => optionOf(name, schema))
    .filter(({ control }) => control !== "hidden");
}

const VALUES: Record<string, JudgeOption["value"]> = {
  number: "number",
  boolean: "flag",
  array: "lines",
  record: "object",
};

function optionOf(name: string, schema: z.ZodType): JudgeOption {
  const inner = schema instanceof z.ZodOptional ? schema.unwrap() : schema;
  const choices =
    inner instanceof z.ZodEnum ? Object.fromEntries(inner.options.map((it) => [it, humanize(String(it))])) : undefined;
  return {
    name,
    optional: inner !== schema,
    value: (inner instanceof z.ZodType && VALUES[inner.type]) || "text",
    choices,
    ...(fieldDisplay.get(schema) ?? { label: humanize(name), hint: schema.description }),
  };
}

export const canRun = ({ judge }: { judge: JudgeSpec }): boolean => judge.type !== "imported";

/** A job keeps its judge's type as a plain text. */
export const kindName = (type: string): string =>
  JUDGE_TYPES.some((known) => known === type) ? judgeKind(type).title : type;
