import { clip } from "../../core/format.ts";
import type { JsonObject } from "../../core/json.ts";
import { fillTemplate, parseTemplate } from "../../core/workspace/template.ts";
import { fenced, parseReply } from "./parse-reply.ts";
import { addCandidate, BASELINE, candidateOf, type NewCandidate, type Search, settle } from "./search.ts";
import { placeholdersIn, problemWith } from "./validate.ts";

const REASON_CHARACTERS = 1000;
const MOST_INVALID_IN_A_ROW = 12;

export interface RewriteOptions extends Pick<NewCandidate, "origin" | "item_ids"> {
  parent: number;
  part: string;
  /** A Markdown prompt, which is filled with `subject`, `text`, `rules` and `values`. */
  prompt: string;
  values: JsonObject;
}

/** Has the reflection model rewrite one text. Returns the new candidate, or null if it is not worth an evaluation. */
export async function rewrite(search: Search, options: RewriteOptions): Promise<number | null> {
  const { parent, part, prompt, values, origin, item_ids = [] } = options;
  const { state, environment, candidates } = search;
  const inherited = candidateOf(search, parent).texts;
  const request = fillTemplate(parseTemplate(prompt), {
    subject: subjectOf(search, part),
    text: fenced(inherited[part]?.trimEnd() ?? ""),
    rules: rulesFor(search, part)
      .map((rule) => `- ${rule}\n`)
      .join(""),
    ...values,
  });
  const reply = await environment.reflect(request, candidates.length);
  state.calls++;

  const parsed = parseReply(reply.text);
  const { text, reason } = "unclosed" in parsed ? { text: reply.text, reason: "" } : parsed;
  const texts = { ...inherited, [part]: withLineBreaksOf(inherited[part] ?? "", text) };
  const problem =
    reply.problem ?? ("unclosed" in parsed ? "Its code block is not closed." : problemWith(search, texts, parent));
  const number = addCandidate(search, { parent, origin, texts, item_ids, reason: clip(reason, REASON_CHARACTERS) });
  if (problem === null) return number;

  settle(search, number, "invalid", problem);
  const recent = candidates.slice(-MOST_INVALID_IN_A_ROW);
  if (recent.every(({ fate }) => fate === "invalid")) state.stopReason = "invalid_candidates";
  return null;
}

/** A file's kind of line break, and its last one, are kept so that writing the winner back changes only what was rewritten. */
function withLineBreaksOf(original: string, text: string): string {
  const lineBreak = original.includes("\r\n") ? "\r\n" : "\n";
  return text.replace(/\r?\n/g, lineBreak) + (original.endsWith("\n") ? lineBreak : "");
}

/** The texts take turns. */
export const choosePart = ({ settings: { parts }, candidates }: Search): string =>
  parts[(candidates.length - 1) % parts.length] ?? "";

function subjectOf({ settings }: Search, part: string): string {
  if (settings.goal === "rubric") return "the rubric by which a model judges outputs, in place of people";
  if (part === "system") return "the system prompt of a language model";
  if (part === "template") return "the template of the message that is sent to a language model";
  return `the prompt named "${part}" in an application that uses language models`;
}

function rulesFor(search: Search, part: string): string[] {
  const { rules, keep, max_words, guards } = search.settings;
  const original = candidateOf(search, BASELINE).texts[part] ?? "";
  const placeholders = placeholdersIn(original);
  const last = search.candidates.at(-1);
  return [
    placeholders.length > 0 && `Keep these placeholders exactly, and add no others: ${placeholders.join(", ")}`,
    ...keep.map((passage) => original.includes(passage) && `Keep this passage word for word: ${passage}`),
    max_words !== undefined && `Use at most ${max_words} words.`,
    ...guards.map(({ name }) => `The score "${name}" must not get worse.`),
    ...rules,
    last?.fate === "invalid" && `Your last version was refused. ${last.note}`,
  ].filter((rule) => rule !== false);
}
