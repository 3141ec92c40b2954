import type { LanguageModelV3CallOptions } from "@ai-sdk/provider";
import { z } from "zod";

const Node = z.looseObject({
  type: z.unknown().optional(),
  properties: z.record(z.string(), z.unknown()).optional(),
  required: z.array(z.string()).optional(),
  items: z.unknown().optional(),
  anyOf: z.array(z.unknown()).optional(),
  $defs: z.record(z.string(), z.unknown()).optional(),
});

const NOT_STRICT = ["allOf", "oneOf", "not", "if", "patternProperties", "dependentRequired", "uniqueItems"];

/** Whether OpenAI can enforce a schema. It rejects a strict request with one that it can't. */
export function isStrict(schema: unknown): boolean {
  const { data: node } = Node.safeParse(schema);
  if (!node || NOT_STRICT.some((keyword) => keyword in node)) return false;
  if (!(node.type || node.anyOf || node.$ref)) return false;
  const { properties = {}, required = [], items, anyOf = [], $defs = {} } = node;
  const types = [node.type].flat();
  const closed =
    node.additionalProperties === false && Object.keys(properties).every((name) => required.includes(name));
  if (types.includes("object") && !closed) return false;
  const inner = [...Object.values(properties), ...Object.values($defs), ...anyOf];
  return [...inner, ...(types.includes("array") ? [items] : [])].every(isStrict);
}

const schemaOf = ({ responseFormat }: LanguageModelV3CallOptions) =>
  responseFormat?.type === "json" ? responseFormat.schema : undefined;

/** Shows the schema to the model, in the one system message that most chat templates allow. */
export function withSchemaShown(options: LanguageModelV3CallOptions): LanguageModelV3CallOptions {
  const schema = schemaOf(options);
  if (!schema) return options;
  const instruction = `Answer with only JSON that matches this JSON Schema: ${JSON.stringify(schema)}`;
  const [first, ...rest] = options.prompt;
  const prompt: LanguageModelV3CallOptions["prompt"] =
    first?.role === "system"
      ? [{ ...first, content: `${first.content}\n\n${instruction}` }, ...rest]
      : [{ role: "system", content: instruction }, ...options.prompt];
  return { ...options, prompt };
}

/** Shows the schema, and doesn't ask the provider to enforce it. */
export const withSchemaInPrompt = (options: LanguageModelV3CallOptions): LanguageModelV3CallOptions =>
  schemaOf(options) ? { ...withSchemaShown(options), responseFormat: undefined } : options;

/** For providers that enforce only an object's schema. */
export const withObjectRoot = (options: LanguageModelV3CallOptions): LanguageModelV3CallOptions =>
  schemaOf(options)?.type === "object" ? options : withSchemaInPrompt(options);

/** For providers that can enforce JSON, which must be an object, and no schema. */
export const withJsonMode = (options: LanguageModelV3CallOptions): LanguageModelV3CallOptions =>
  schemaOf(options)?.type === "object"
    ? { ...withSchemaShown(options), responseFormat: { type: "json" } }
    : withSchemaInPrompt(options);

/** Most servers enforce a schema from the first token, which rules out a tool call, or refuse the two together. */
export const withToolsOverSchema = (options: LanguageModelV3CallOptions): LanguageModelV3CallOptions =>
  options.tools && options.responseFormat ? { ...withSchemaShown(options), responseFormat: undefined } : options;
