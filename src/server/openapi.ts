import { z } from "zod";
import { version } from "../../package.json";
import { ErrorBody } from "../core/validation.ts";
import type { Operation, Operations, StreamOperation } from "../operations/define.ts";
import { routeOf } from "./route.ts";

type Schema = z.core.JSONSchema.JSONSchema;
type Convert = (schema: z.ZodType, io: "input" | "output") => Schema;

export function openApiDocument(operations: Operations) {
  const schemas: Record<string, unknown> = {};

  /** Moves named schemas to the components. Defaults make a schema differ as an input, so there it gets its own name. */
  const convert: Convert = (schema, io) => {
    const suffix = io === "input" ? "Input" : "";
    const text = JSON.stringify(z.toJSONSchema(z.object({ root: schema }), { io }), (key, value: unknown) =>
      key === "$ref" && typeof value === "string" ? value.replace("#/$defs/", "#/components/schemas/") + suffix : value,
    );
    const { $defs = {}, properties }: { $defs?: Record<string, Schema>; properties: { root: Schema } } =
      JSON.parse(text);
    for (const [name, { id: _, ...definition }] of Object.entries($defs)) {
      if (name.startsWith("__")) throw new Error("A recursive schema, z.json() included, needs .meta({ id })");
      schemas[name + suffix] = definition;
    }
    return properties.root;
  };

  const paths: Record<string, Record<string, unknown>> = {};
  const failure = { description: "A failure.", content: json(convert(ErrorBody, "output")) };
  for (const [name, operation] of Object.entries(operations)) {
    const { method, path } = routeOf(operation);
    paths[path] ??= {};
    paths[path][method.toLowerCase()] = {
      operationId: name,
      summary: operation.summary,
      "x-role": operation.role,
      "x-agent-policy": operation.agent,
      ...describeRequest(operation, convert),
      responses: { ...describeSuccess(operation, convert), default: failure },
    };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Whetstone", version },
    security: [{ token: [] }],
    paths,
    components: { schemas, securitySchemes: { token: { type: "http", scheme: "bearer" } } },
  };
}

const json = (schema: Schema) => ({ "application/json": { schema } });
const FILE = { "application/octet-stream": { schema: { type: "string", format: "binary" } } };

function describeRequest(operation: Operation | StreamOperation, convert: Convert) {
  const { pathFields, fieldsIn } = routeOf(operation);
  const { properties = {}, required = [] } = convert(z.object(operation.input.shape), "input");
  const inBody = (name: string): boolean => fieldsIn === "body" && !pathFields.includes(name);
  const fields = Object.entries(properties);
  const parameters = fields
    .filter(([name]) => !inBody(name))
    .map(([name, schema]) => ({
      name,
      in: pathFields.includes(name) ? "path" : "query",
      required: required.includes(name),
      description: typeof schema === "object" ? schema.description : undefined,
      schema,
    }));
  if (operation.effect === "upload") return { parameters, requestBody: { required: true, content: FILE } };
  const bodyFields = fields.filter(([name]) => inBody(name));
  if (bodyFields.length === 0) return { parameters };
  const content = json({
    type: "object",
    properties: Object.fromEntries(bodyFields),
    required: required.filter(inBody),
    additionalProperties: false,
  });
  return { parameters, requestBody: { required: required.some(inBody), content } };
}

function describeSuccess(operation: Operation | StreamOperation, convert: Convert) {
  if (operation.effect === "download") return { 200: { description: "The file.", content: FILE } };
  if (operation.effect === "events") {
    return {
      200: { description: "Server-sent events.", content: { "text/event-stream": { schema: { type: "string" } } } },
    };
  }
  return { [operation.status ?? 200]: { description: "Success.", content: json(convert(operation.output, "output")) } };
}
