import { createParser } from "eventsource-parser";
import { clip } from "../../core/format.ts";
import { isJsonObject, type JsonObject, parseJson } from "../../core/json.ts";
import { hasTooManyValues, isTooDeep } from "../../core/limits.ts";
import { AnswerPaths } from "../../core/programs/http.ts";

export type Reading = { value: unknown } | { problem: string };

const FIELDS = AnswerPaths.keyof().options;
const KEYS_NAMED = 20;

/** Follows a path such as `choices[0].text`. `[-1]` is a list's last entry, and `[*]` each of them. */
function follow(value: unknown, [step, ...rest]: string[]): unknown {
  if (step === undefined) return value;
  if (!Array.isArray(value))
    return isJsonObject(value) && Object.hasOwn(value, step) ? follow(value[step], rest) : undefined;
  if (step === "*") return value.flatMap((entry) => follow(entry, rest) ?? []);
  return /^-?\d+$/.test(step) ? follow(value.at(Number(step)), rest) : undefined;
}

const at = (value: unknown, path: string): unknown =>
  follow(value, path.replace(/^\$(?=[.[]|$)/, "").match(/[^.[\]]+/g) ?? []);

/** Where the output has a path, the answer is in the app's own shape, and its `context` may mean anything. */
const fieldsOf = (json: unknown, paths: AnswerPaths): JsonObject =>
  Object.fromEntries(
    FIELDS.flatMap((field) => {
      const path = paths[field] ?? (paths.output === undefined ? field : undefined);
      const value = path === undefined ? undefined : at(json, path);
      return value == null ? [] : [[field, value]];
    }),
  );

function noOutput(json: unknown, { output = "output" }: AnswerPaths): Reading {
  const has = isJsonObject(json) ? `Its fields are: ${Object.keys(json).slice(0, KEYS_NAMED).join(", ")}. ` : "";
  return { problem: `Its answer has nothing at "${output}". ${has}Give the app the path to its output.` };
}

const isTooLarge = (json: unknown): boolean => isTooDeep(json) || hasTooManyValues(json);
const TOO_LARGE: Reading = { problem: "Its answer has too many parts or levels. Return less." };

/** A whole response as an app's answer. */
export function readBody(text: string, contentType: string, paths: AnswerPaths): Reading {
  const json = parseJson(text);
  if (isTooLarge(json)) return TOO_LARGE;
  const saysJson = /json/i.test(contentType);
  // A plain text such as `42` or `{"a": 1}` is JSON too, and must arrive as it was written.
  const isText = saysJson ? json !== null && typeof json !== "object" : !(isJsonObject(json) && "output" in json);
  if (json === undefined && (saysJson || (paths.output ?? "$") !== "$")) {
    return { problem: `Its answer is not JSON: ${clip(text, 200) || "it is empty."}` };
  }
  if (isText && (paths.output ?? "$") === "$") return { value: saysJson && typeof json === "string" ? json : text };
  const value = fieldsOf(json, paths);
  return "output" in value ? { value } : noOutput(json, paths);
}

/** Server-sent events as an app's answer: the outputs of all events joined, and the last of each other field. */
export function readEventStream(text: string, paths: AnswerPaths): Reading {
  const events: string[] = [];
  let error: string | undefined;
  createParser({
    onEvent({ event, data }) {
      if (event === "error") error = data;
      else if (data !== "[DONE]") events.push(data);
    },
  }).feed(`${text}\n\n`);

  const pieces: string[] = [];
  let details: JsonObject = {};
  let last: unknown;
  for (const data of events) {
    last = parseJson(data);
    if (isTooLarge(last)) return TOO_LARGE;
    if (!isJsonObject(last)) {
      if (paths.output === undefined) pieces.push(data);
      continue;
    }
    if (last.error) error = data;
    const { output, ...others } = fieldsOf(last, paths);
    if (output !== undefined) pieces.push(typeof output === "string" ? output : JSON.stringify(output));
    details = { ...details, ...others };
  }
  // Half an answer must not be scored as the whole.
  if (error !== undefined) return { problem: `Its stream reported an error: ${clip(error, 500)}` };
  return pieces.length > 0 ? { value: { ...details, output: pieces.join("") } } : noOutput(last, paths);
}
