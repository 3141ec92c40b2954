import { z } from "zod";
import { canonicalJson, isJsonObject, parseArguments } from "../json.ts";
import { parseShallowJson } from "../judges/json-values.ts";

/** A call of a tool. Without `arguments` it stands for any call of that tool. */
export interface NamedCall {
  name: string;
  arguments?: unknown;
}

/** Files and apps hand on what a model's SDK gave them, so the common SDKs' names are read too. */
export const ReportedCall = z.preprocess(
  (given) => {
    if (typeof given === "string") return { name: given };
    if (!isJsonObject(given)) return given;
    const call = isJsonObject(given.function) ? { ...given, ...given.function } : given;
    return {
      name: call.name ?? call.toolName,
      arguments: call.arguments ?? call.args ?? call.input ?? call.parameters,
      result: call.result ?? call.output,
    };
  },
  z.object({ name: z.string().min(1), arguments: z.unknown().optional(), result: z.unknown().optional() }),
);

const ReportedCalls = z.array(ReportedCall);

/** OpenAI's format holds arguments as JSON in a text. One that is not JSON stays a text, and equals no object. */
export const argumentsOf = (given: unknown): unknown =>
  typeof given === "string" ? (parseShallowJson(given.trim() || "{}") ?? given) : given;

/** The calls that a text lists in JSON: all of it, or its last line, where an import puts them after what was said. */
export function parseCalls(text: string): NamedCall[] | undefined {
  const value = parseShallowJson(text) ?? parseShallowJson(text.slice(text.trimEnd().lastIndexOf("\n") + 1));
  if (typeof value !== "object" || value === null) return undefined;
  const calls = ReportedCalls.safeParse(isJsonObject(value) ? (value.tool_calls ?? [value]) : value).data;
  return calls?.map((call) => ({ name: call.name, arguments: argumentsOf(call.arguments) }));
}

/** Calls as an answer, in the form that an import gives expected ones. The arguments keep their digits. */
export const callsAsText = (calls: Array<{ name: string; arguments: string }>): string =>
  `[${calls.map((call) => `{"name":${JSON.stringify(call.name)},"arguments":${argumentsAsJson(call.arguments)}}`)}]`;

const argumentsAsJson = (text: string): string => (parseArguments(text) ? text.trim() || "{}" : JSON.stringify(text));

/** Whether `whole` has all that `part` has. Objects may have more fields, at any depth. Lists keep their length and order. */
export function isSubset(part: unknown, whole: unknown): boolean {
  if (isJsonObject(part) && isJsonObject(whole)) {
    return Object.entries(part).every(([name, value]) => Object.hasOwn(whole, name) && isSubset(value, whole[name]));
  }
  if (Array.isArray(part) && Array.isArray(whole)) {
    return part.length === whole.length && part.every((value, index) => isSubset(value, whole[index]));
  }
  return canonicalJson(part) === canonicalJson(whole);
}
