import { jsonrepair } from "jsonrepair";
import { clip } from "../format.ts";
import { canonicalJson, isJsonObject, type JsonObject } from "../json.ts";
import type { Message } from "../models/messages.ts";
import { fillTemplate, parseTemplate } from "../workspace/template.ts";
import { endOfJson, parseShallowJson } from "./json-values.ts";
import { type AskModel, JudgeError, type JudgePrompt } from "./judge.ts";
import retryPrompt from "./prompts/retry.md?raw";

const RETRY_PROMPT = parseTemplate(retryPrompt);

export const NO_OBJECT = { problem: "it holds no JSON object with a verdict." };

/** A prompt, and how to read its reply. */
export interface Question<Answer> {
  prompt: JudgePrompt;
  /** An example of the reply, for a model that has got it wrong. */
  shape: string;
  read(reply: Awaited<ReturnType<AskModel>>): { verdict: Answer } | { problem: string };
}

/** Asks once more if the reply can't be read, and then throws a `JudgeError`. */
export async function askAndRead<Answer>(ask: AskModel, { prompt, shape, read }: Question<Answer>): Promise<Answer> {
  const first = await ask(prompt);
  const parsed = read(first);
  if ("verdict" in parsed) return parsed.verdict;

  // At temperature 0 the same request would only draw the same reply.
  const correction: Message[] = [
    { role: "assistant", parts: [{ type: "text", text: first.text }] },
    { role: "user", text: fillTemplate(RETRY_PROMPT, { problem: parsed.problem, shape }) },
  ];
  const second = await ask({ ...prompt, messages: [...prompt.messages, ...correction] });
  const again = read(second);
  if ("verdict" in again) return again.verdict;
  throw new JudgeError(
    `The judge's verdict could not be read, twice: ${again.problem} Its last reply was ${JSON.stringify(clip(second.text, 200))}.`,
    [first.text, second.text],
  );
}

/** The schema of an object that has exactly these fields, in this order. */
export const objectSchema = (properties: JsonObject): JsonObject => ({
  type: "object",
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});

const MOST_OBJECTS = 200;
/** In one text. Repairing takes more than linear time, and the judged text can hold anything. */
const MOST_REPAIRED_CHARACTERS = 20_000;

/** `object` is null where it is beyond repair. */
interface Found {
  object: JsonObject | null;
  start: number;
  end: number;
}

/** The outermost objects in a text, with slips such as a trailing comma repaired. */
function objectsIn(text: string): Found[] {
  const found: Found[] = [];
  let repairable = MOST_REPAIRED_CHARACTERS;

  function read(source: string): unknown {
    const value = parseShallowJson(source);
    if (value !== undefined || source.length > repairable) return value;
    repairable -= source.length;
    try {
      return parseShallowJson(jsonrepair(source));
    } catch {
      return undefined;
    }
  }

  const opening = /\{\s*(?:["'“]|\w{1,100}\s*:)/g;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const start = match.index;
    // The last object is the one that counts, so a text with too many to read has no verdict.
    if (found.length === MOST_OBJECTS) return [...found, { object: null, start, end: text.length }];
    const closed = endOfJson(text, start);
    const end = closed ?? text.length;
    const value = read(text.slice(start, end));
    const object = isJsonObject(value) ? value : null;
    found.push({ object, start, end });
    if (object || closed) opening.lastIndex = end;
  }
  return found;
}

/** Only the reply's last JSON object counts: never a draft before it, nor one that it quotes from the judged text. */
export function finalObject(
  reply: string,
  keys: string[],
  judgedText: string,
): { answer: JsonObject; after: string } | null {
  const whole = reply.trim().replace(/^```(?:json)?|```$/g, "");
  const found = objectsIn(whole);
  const standsAlone = found.length === 1 && /^\s*\{/.test(whole) && whole.trimEnd().endsWith("}");
  const judged = new Set(standsAlone ? [] : objectsIn(judgedText).map(({ object }) => canonicalJson(object)));
  const isQuoted = ({ object, start, end }: Found): boolean =>
    !standsAlone && (judged.has(canonicalJson(object)) || judgedText.includes(whole.slice(start, end)));
  const last = found.findLastIndex((each) => each.object === null || !isQuoted(each));
  // An unescaped quote in the reasoning can make a part of the verdict look like a whole one. Its real end then follows.
  const endOfVerdict = new RegExp(`"(?:${keys.join("|")})"\\s*:[^{}]{0,100}\\}`);
  const textAfter = found.map(({ end }, index) => whole.slice(end, found[index + 1]?.start)).slice(last);
  const answer = found[last]?.object;
  return !answer || textAfter.some((text) => endOfVerdict.test(text)) ? null : { answer, after: textAfter.join("\n") };
}
