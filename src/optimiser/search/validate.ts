import { oneLine } from "../../core/format.ts";
import type { Texts } from "../../core/optimiser/request.ts";
import { variablesIn } from "../../core/workspace/template.ts";
import { BASELINE, candidateOf, type Search } from "./search.ts";

/** An app fills in its own prompts, often with Python's `{name}` or a shell's `${name}`. */
const SINGLE_BRACES = /(?<!\{)\{([A-Za-z_][\w.]*)\}(?!\})/g;

export const countWords = (text: string): number => text.match(/\S+/g)?.length ?? 0;

export const placeholdersIn = (text: string): string[] => [
  ...new Set([...variablesIn(text).map((name) => `{{${name}}}`), ...(text.match(SINGLE_BRACES) ?? [])]),
];

/** Why these texts are not worth an evaluation; null if they are. */
export function problemWith(search: Search, texts: Texts, parent: number): string | null {
  const { keep, max_words } = search.settings;
  const [original, inherited] = [candidateOf(search, BASELINE).texts, candidateOf(search, parent).texts];
  const changed = Object.entries(texts).filter(([part, text]) => oneLine(text) !== oneLine(inherited[part] ?? ""));
  if (changed.length === 0) return "It is unchanged.";
  for (const [part, text] of changed) {
    const before = original[part] ?? "";
    if (text.trim() === "") return "It is empty.";
    const [had, has] = [placeholdersIn(before), placeholdersIn(text)];
    const lost = had.find((placeholder) => !has.includes(placeholder));
    if (lost) return `It lost ${lost}.`;
    // Single braces are plain text unless the original fills them in.
    const fills = (placeholder: string): boolean =>
      placeholder.startsWith("{{") || had.some((it) => !it.startsWith("{{"));
    const added = has.find((placeholder) => !had.includes(placeholder) && fills(placeholder));
    if (added) return `It added ${added}, which the baseline does not have.`;
    const altered = keep.find((passage) => before.includes(passage) && !text.includes(passage));
    if (altered) return `It changed a passage that must be kept: ${JSON.stringify(altered)}.`;
    if (max_words && countWords(text) > max_words)
      return `It has ${countWords(text)} words, which is over ${max_words}.`;
  }
  const twin = search.candidates.find(
    (other) => other.val_items > 0 && Object.entries(texts).every(([part, text]) => other.texts[part] === text),
  );
  return twin ? `It is the same as #${twin.number}.` : null;
}
