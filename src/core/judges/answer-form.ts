import { z } from "zod";
import { canonicalJson } from "../json.ts";
import { parseShallowJson } from "./json-values.ts";

/** The options of `exact` that overlook how an answer is written. */
export const FormOption = z.enum(["ignore_case", "ignore_punctuation", "ignore_code_fence"]);
export type FormOption = z.infer<typeof FormOption>;

export type FormOptions = Partial<Record<FormOption, boolean>>;

/** The first group changes a number or a name, as in `1.5`, `-4`, `50%` and `C#`, and so is kept. */
const PUNCTUATION = /([-.,:/](?<=\d.)(?=\d)|[-.](?<![\p{L}\p{N}.].)(?=\d)|[#%&@])|[\p{P}`]/gu;
const BETWEEN_WORDS = /[\p{Pd}\p{Pc}/]/u;

/** What is inside, where all of a text is one fenced block. */
export function withoutCodeFence(text: string): string {
  const [fence = ""] = /^`{3,}/.exec(text) ?? [];
  if (fence === "" || text.length < 2 * fence.length || !text.endsWith(fence)) return text;
  const inside = text.slice(fence.length, -fence.length);
  return (inside.replace(/^[\w+#-]*[ \t]*\r?\n|^json(?=\s*[[{])/, "").trim() || inside).trim();
}

/** An answer that is all punctuation, such as a row of brackets, keeps it. */
function withoutPunctuation(text: string): string {
  const words = text.replace(PUNCTUATION, (mark, kept) => kept ?? (BETWEEN_WORDS.test(mark) ? " " : ""));
  return words.replace(/\s+/g, " ").trim() || text;
}

/** Parsing would round it, and two that differ could then pass for equal. */
const hasLongNumber = (json: string): boolean => /[:,[]\s*-?[\d.]{16}/.test(json);

/**
 * The same for two answers that `exact` takes for equal. Spacing and the order of keys are no part of a JSON object or
 * array, and an import rewrites both. Its punctuation is its structure, and always counts.
 */
export function comparable(answer: string, options: FormOptions): string {
  const text = options.ignore_code_fence ? withoutCodeFence(answer.trim()) : answer.trim();
  const json = /^[[{]/.test(text) ? parseShallowJson(text) : undefined;
  const plain = options.ignore_punctuation && json === undefined ? withoutPunctuation(text) : text;
  const canonical = json === undefined || hasLongNumber(text) ? plain : canonicalJson(json);
  // An accent may be stored with its letter or after it, and both look the same.
  return (options.ignore_case ? canonical.toLowerCase() : canonical).normalize();
}

/** The fewest further options under which two answers would be equal; undefined if they differ in more than form. */
export function optionsToPass(answer: string, expected: string, options: FormOptions): FormOption[] | undefined {
  function passesWith(more: FormOption[]): boolean {
    const all = { ...options, ...Object.fromEntries(more.map((name) => [name, true])) };
    return comparable(answer, all) === comparable(expected, all);
  }
  let needed = FormOption.options.filter((name) => !options[name]);
  if (!passesWith(needed)) return undefined;
  // Punctuation covers a fence's backticks too. It is the broader option, and so is dropped first.
  for (const name of FormOption.options) {
    const fewer = needed.filter((other) => other !== name);
    if (passesWith(fewer)) needed = fewer;
  }
  return needed;
}
