import { isJsonObject, parseArguments } from "../json.ts";
import type { ToolCallPart } from "../models/messages.ts";

export type CallResult =
  | {
      status: "ok";
      /** Valid JSON even when clipped: long lists and texts are shortened, and every field stays. */
      output: unknown;
      /** Set where the output was clipped; it tells the model how to get the rest. */
      note?: string;
    }
  | { status: "error" | "declined" | "cancelled" | "unknown"; message: string };

/** What a parked call waits for. */
export interface Wait {
  on: "jobs" | "subagents";
  ids: string[];
  /** When it gives up; null for never. */
  until: number | null;
}

export interface Invocation {
  /** The tool, or the operation that `call_operation` names. */
  name: string;
  input: Record<string, unknown>;
}

/** What a call asks for, seen through `call_operation`; null if its arguments are not a JSON object. */
export function invocationOf({ name, arguments: text }: Pick<ToolCallPart, "name" | "arguments">): Invocation | null {
  const input = parseArguments(text);
  if (!input) return null;
  const naming = typeof input.operation === "string" ? "operation" : "name";
  const { [naming]: operation, ...fields } = input;
  if (name !== "call_operation" || typeof operation !== "string") return { name, input };

  // Models often write the nested object as a string of JSON, under another name, or with its fields beside `name`.
  const nesting = ["arguments", "args"].find((field) => field in fields && !("input" in fields)) ?? "input";
  const { [nesting]: nested, ...beside } = fields;
  const inner = typeof nested === "string" ? parseArguments(nested) : (nested ?? {});
  if (isJsonObject(inner)) return { name: operation, input: { ...beside, ...inner } };
  if (Array.isArray(inner) && inner.length === 0) return { name: operation, input: beside };
  // Among other fields, an `input` that is no object is the operation's own field of that name.
  return Object.keys(beside).length > 0 ? { name: operation, input: fields } : null;
}
