import { z } from "zod";
import { isJsonObject, type JsonObject } from "../../core/json.ts";

interface Notes {
  title?: string;
  description?: string;
  nullable?: boolean;
}

interface Bounds {
  min?: number;
  max?: number;
}

export type ScalarShape = Notes &
  (
    | ({ kind: "text"; pattern?: string } & Bounds)
    | ({ kind: "number"; integer: boolean; above?: number; below?: number } & Bounds)
    | { kind: "boolean" }
    | { kind: "choice"; values: unknown[] }
    /** What no field fits, such as a union. It is typed as JSON. */
    | { kind: "json" }
  );
export type ListShape = Notes & Bounds & { kind: "list"; entry: Shape };
export type GroupShape = Notes & {
  kind: "group";
  properties: Property[];
  /** It allows no other properties. */
  closed?: boolean;
};

/** The part of a JSON Schema that a form can show. The server checks the whole of it. */
export type Shape = ScalarShape | ListShape | GroupShape;

export interface Property {
  name: string;
  required: boolean;
  shape: Shape;
}

const maybe = <T extends z.ZodType>(schema: T) => schema.optional().catch(undefined);
const text = maybe(z.string());
const number = maybe(z.number());
const list = maybe(z.array(z.unknown()));

const Keywords = z
  .object({
    $ref: text,
    type: maybe(z.union([z.string(), z.array(z.string())])),
    title: text,
    description: text,
    enum: list,
    const: z.unknown().optional(),
    anyOf: list,
    oneOf: list,
    allOf: list,
    properties: maybe(z.custom<JsonObject>(isJsonObject)),
    required: list,
    additionalProperties: z.unknown().optional(),
    patternProperties: z.unknown().optional(),
    items: z.unknown().optional(),
    pattern: text,
    minLength: number,
    maxLength: number,
    minItems: number,
    maxItems: number,
    minimum: number,
    maximum: number,
    exclusiveMinimum: number,
    exclusiveMaximum: number,
  })
  .catch({});
type Keywords = z.infer<typeof Keywords>;

/** References can make a small schema describe a huge form. What is past this many fields is typed as JSON. */
const MOST_FIELDS = 2_000;

export function shapeOf(root: JsonObject): Shape {
  let fields = 0;

  function visit(schema: unknown, refs: string[]): Shape {
    const keywords = Keywords.parse(schema);
    const shape = ++fields > MOST_FIELDS ? { kind: "json" as const } : bare(keywords, refs);
    return { ...shape, title: keywords.title ?? shape.title, description: keywords.description ?? shape.description };
  }

  function bare(keywords: Keywords, refs: string[]): Shape {
    const { $ref, anyOf, oneOf, allOf } = keywords;
    if ($ref !== undefined) return refs.includes($ref) ? { kind: "json" } : visit(resolve(root, $ref), [...refs, $ref]);

    const values = keywords.enum ?? (keywords.const === undefined ? undefined : [keywords.const]);
    if (values) return { kind: "choice", values: values.filter((v) => v !== null), nullable: values.includes(null) };

    const branches = keywords.type === undefined ? (anyOf ?? oneOf ?? allOf) : undefined;
    if (branches) {
      const others = branches.filter((branch) => Keywords.parse(branch).type !== "null");
      const shape: Shape = others.length === 1 ? visit(others[0], refs) : { kind: "json" };
      return { ...shape, nullable: shape.nullable || others.length < branches.length };
    }

    const types = [keywords.type ?? (keywords.properties ? "object" : [])].flat();
    const others = types.filter((type) => type !== "null");
    return { ...ofType(others.length === 1 ? others[0] : undefined, keywords, refs), nullable: types.includes("null") };
  }

  function ofType(type: string | undefined, k: Keywords, refs: string[]): Shape {
    switch (type) {
      case "string":
        return { kind: "text", min: k.minLength, max: k.maxLength, pattern: k.pattern };
      case "number":
      case "integer": {
        const { minimum: min, maximum: max, exclusiveMinimum: above, exclusiveMaximum: below } = k;
        return { kind: "number", integer: type === "integer", min, max, above, below };
      }
      case "boolean":
        return { kind: "boolean" };
      case "array":
        return { kind: "list", entry: visit(k.items, refs), min: k.minItems, max: k.maxItems };
      case "object": {
        const properties = Object.entries(k.properties ?? {}).map(([name, schema]) => ({
          name,
          required: k.required?.includes(name) ?? false,
          shape: visit(schema, refs),
        }));
        const closed = k.additionalProperties === false && k.patternProperties === undefined;
        return properties.length > 0 ? { kind: "group", properties, closed } : { kind: "json" };
      }
      default:
        return { kind: "json" };
    }
  }

  return visit(root, []);
}

/** Follows a JSON Pointer such as `#/$defs/Address`. */
function resolve(root: JsonObject, ref: string): unknown {
  if (!ref.startsWith("#")) return undefined;
  const steps = ref.split("/").slice(1);
  return steps.reduce<unknown>(
    (at, step) => (isJsonObject(at) ? at[step.replaceAll("~1", "/").replaceAll("~0", "~")] : undefined),
    root,
  );
}

export const TEXT: Shape = { kind: "text" };

export const CHAT: Shape = {
  kind: "list",
  min: 1,
  entry: {
    kind: "group",
    title: "Turn",
    properties: [
      { name: "role", required: true, shape: { kind: "choice", values: ["user", "assistant", "system", "tool"] } },
      { name: "content", required: true, shape: TEXT },
    ],
  },
};

/** For a value that no schema describes. One that is not text is edited as JSON, so that it keeps its type. */
export const shapeOfValue = (value: unknown): Shape =>
  typeof value === "string" || value === undefined || value === null ? TEXT : { kind: "json" };

/** For a task without a schema, whose inputs are the columns of a file. A cell may be empty, unless it is `required`. */
export const columnsShape = (columns: string[], row: JsonObject = {}, required: string[] = []): Shape => ({
  kind: "group",
  properties: columns.map((name) => ({
    name,
    required: required.includes(name),
    shape: shapeOfValue(Object.hasOwn(row, name) ? row[name] : undefined),
  })),
});
