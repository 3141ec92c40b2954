import type { ErrorObject } from "ajv";
import { clip, plural } from "../core/format.ts";
import { describeTypes } from "../core/validation.ts";

const RELATIONS: Record<string, string> = { "<": "less than", "<=": "at most", ">": "more than", ">=": "at least" };

const show = (value: unknown): string => clip(JSON.stringify(value), 300);

/** Why a value doesn't fit a user's JSON Schema, as a clause: "age must be a whole number". */
export function describeSchemaError(error: ErrorObject | undefined): string {
  if (!error) return "it doesn't fit";
  return `${error.instancePath.slice(1, 200).replaceAll("/", ".") || "it"} ${brokenRule(error)}`;
}

function brokenRule({ keyword, params }: ErrorObject): string {
  const bound = keyword.startsWith("min") ? "at least" : "at most";
  switch (keyword) {
    case "type":
      return `must be ${describeTypes([params.type].flat())}`;
    case "required":
    case "dependencies":
    case "dependentRequired":
      return `is missing the field ${show(params.missingProperty)}`;
    case "additionalProperties":
    case "unevaluatedProperties":
      return `must not have the field ${show(params.additionalProperty ?? params.unevaluatedProperty)}`;
    case "enum":
      return `must be one of ${show(params.allowedValues)}`;
    case "const":
      return `must be ${show(params.allowedValue)}`;
    case "minimum":
    case "maximum":
    case "exclusiveMinimum":
    case "exclusiveMaximum":
      return `must be ${RELATIONS[params.comparison]} ${params.limit}`;
    case "multipleOf":
      return `must be a multiple of ${params.multipleOf}`;
    case "minLength":
    case "maxLength":
      return `must have ${bound} ${plural(params.limit, "character")}`;
    case "minItems":
    case "maxItems":
    case "items":
    case "additionalItems":
      return `must have ${bound} ${plural(params.limit, "entry", "entries")}`;
    case "minProperties":
    case "maxProperties":
      return `must have ${bound} ${plural(params.limit, "field")}`;
    case "pattern":
      return `must match the pattern ${show(params.pattern)}`;
    case "uniqueItems":
      return "must not have the same entry twice";
    case "anyOf":
      return "must have one of the forms that the schema allows";
    case "oneOf":
      return "must have exactly one of the forms that the schema allows";
    default:
      return `breaks the schema's "${keyword}" rule`;
  }
}
