import { messageOf } from "../../core/errors.ts";
import { isJsonObject, type JsonObject } from "../../core/json.ts";

/** `custom` is a part of a schema that the editor has no controls for, and keeps as it is. */
export type FieldType = "string" | "number" | "integer" | "boolean" | "enum" | "object" | "custom";

export interface FieldDraft {
  key: number;
  name: string;
  description: string;
  required: boolean;
  list: boolean;
  type: FieldType;
  /** One to a line. */
  choices: string;
  fields: FieldDraft[];
  /** Keywords that the editor doesn't show: those of the value, and those of the list around it. */
  kept: JsonObject;
  keptOfList: JsonObject;
}

export type SchemaDraft =
  { mode: "text" } | { mode: "fields"; fields: FieldDraft[]; kept: JsonObject } | { mode: "json"; text: string };

let lastKey = 0;

/** Providers' strict structured output needs objects to be closed. */
export const keywordsFor = (type: FieldType): JsonObject => (type === "object" ? { additionalProperties: false } : {});

export const newField = (): FieldDraft => fieldOf("", { type: "string" }, true);

export function schemaDraftOf(schema: JsonObject | null): SchemaDraft {
  if (schema === null) return { mode: "text" };
  const { type, properties: _properties, required: _required, ...kept } = schema;
  const fields = fieldsOf(schema);
  if (type === "object" && fields.length > 0) return { mode: "fields", fields, kept };
  return { mode: "json", text: JSON.stringify(schema, null, 2) };
}

function fieldsOf({ properties, required }: JsonObject): FieldDraft[] {
  return Object.entries(isJsonObject(properties) ? properties : {}).map(([name, schema]) =>
    fieldOf(
      name,
      isJsonObject(schema) ? schema : schema ? {} : { not: {} },
      Array.isArray(required) && required.includes(name),
    ),
  );
}

function fieldOf(name: string, { description, ...schema }: JsonObject, required: boolean): FieldDraft {
  const { type: outerType, items, ...keptOfList } = schema;
  const list = outerType === "array" && isJsonObject(items);
  const value = list ? items : schema;
  const type = typeOf(value);
  const { type: _type, enum: choices, properties: _properties, required: _required, ...kept } = value;
  return {
    key: ++lastKey,
    name,
    description: typeof description === "string" ? description : "",
    required,
    list,
    type,
    choices: type === "enum" && Array.isArray(choices) ? choices.join("\n") : "",
    fields: type === "object" ? fieldsOf(value) : [],
    kept: type === "custom" ? value : kept,
    keptOfList: list ? keptOfList : {},
  };
}

function typeOf({ type, enum: choices, properties }: JsonObject): FieldType {
  const fitsOnALine = (choice: unknown) => typeof choice === "string" && linesOf(choice)[0] === choice;
  if (Array.isArray(choices)) return type === "string" && choices.every(fitsOnALine) ? "enum" : "custom";
  if (type === "object") return isJsonObject(properties) && Object.keys(properties).length > 0 ? "object" : "custom";
  return type === "string" || type === "number" || type === "integer" || type === "boolean" ? type : "custom";
}

const linesOf = (text: string): string[] => [...new Set(text.split("\n").map((line) => line.trim()))].filter(Boolean);

/** Throws, with a sentence for the user, where the draft is not yet a schema. */
export function schemaOf(draft: SchemaDraft): JsonObject | null {
  if (draft.mode === "text") return null;
  if (draft.mode === "fields") return { ...objectSchema(draft.fields), ...draft.kept };
  const schema: unknown = JSON.parse(draft.text);
  if (!isJsonObject(schema)) throw new Error('A schema is an object, such as {"type": "object"}.');
  return schema;
}

export function schemaProblem(draft: SchemaDraft): string | undefined {
  try {
    schemaOf(draft);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function objectSchema(fields: FieldDraft[]): JsonObject {
  const names = fields.map((field) => field.name);
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (names.length === 0) throw new Error("Add at least one field.");
  if (names.some((name) => name.trim() === "")) throw new Error("Give every field a name.");
  if (repeated) throw new Error(`Two fields are named "${repeated}". Rename one.`);
  return {
    type: "object",
    properties: Object.fromEntries(fields.map((field) => [field.name, fieldSchema(field)])),
    required: fields.filter((field) => field.required).map((field) => field.name),
  };
}

function fieldSchema(field: FieldDraft): JsonObject {
  const value = { ...valueSchema(field), ...field.kept };
  return {
    ...(field.list ? { type: "array", items: value, ...field.keptOfList } : value),
    ...(field.description && { description: field.description }),
  };
}

function valueSchema({ name, type, choices, fields }: FieldDraft): JsonObject {
  if (type === "custom") return {};
  if (type === "object") return objectSchema(fields);
  if (type !== "enum") return { type };
  if (linesOf(choices).length === 0) throw new Error(`List the choices of "${name}".`);
  return { type: "string", enum: linesOf(choices) };
}
