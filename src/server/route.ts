import { z } from "zod";
import type { Operation, StreamOperation } from "../operations/define.ts";

export interface RouteShape {
  method: string;
  path: string;
  pathFields: string[];
  /** Where the fields that are not in the path go. */
  fieldsIn: "query" | "body";
}

export function routeOf({ route, effect }: Operation | StreamOperation): RouteShape {
  const [method = "", path = ""] = route.split(" ");
  return {
    method,
    path,
    pathFields: Array.from(path.matchAll(/\{(\w+)\}/g), ([, field = ""]) => field),
    fieldsIn: method === "GET" || method === "DELETE" || effect === "upload" ? "query" : "body",
  };
}

/** A URL holds only text, so each value is read as its field's type. What doesn't fit is left for validation to name. */
export function readUrlFields(input: z.ZodObject, fields: Record<string, string[]>): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(fields).map(([name, values]) => [name, readValues(input.shape[name], values)]),
  );
}

function readValues(schema: unknown, values: string[]): unknown {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodNullable) {
    return readValues(schema.unwrap(), values);
  }
  if (schema instanceof z.ZodArray) return values.map((value) => readValues(schema.element, [value]));
  const [value] = values;
  if (values.length > 1) return values;
  if (schema instanceof z.ZodNumber && value?.trim() && Number.isFinite(Number(value))) return Number(value);
  if (schema instanceof z.ZodBoolean && (value === "true" || value === "false")) return value === "true";
  return value;
}
