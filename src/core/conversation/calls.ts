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
  if (name !== "call_operation" || typeof input.name !== "string") return { name, input };
  // Models often write a nested object as a string of JSON.
  const inner = typeof input.input === "string" ? parseArguments(input.input) : (input.input ?? {});
  return isJsonObject(inner) ? { name: input.name, input: inner } : null;
}
