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

/** For providers that take only an object's schema: any other is put into words instead. */
export function withObjectRoot(options: LanguageModelV3CallOptions): LanguageModelV3CallOptions {
  const schema = options.responseFormat?.type === "json" ? options.responseFormat.schema : undefined;
  if (!schema || schema.type === "object") return options;
  const content = `Answer with only JSON that matches this JSON Schema: ${JSON.stringify(schema)}`;
  return { ...options, responseFormat: undefined, prompt: [{ role: "system", content }, ...options.prompt] };
}
