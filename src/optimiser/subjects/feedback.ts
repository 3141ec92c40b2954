import { clip } from "../../core/format.ts";

const SECTION_CHARACTERS = 2000;

/** The end of a long answer is where its result is, so the middle goes. */
function shorten(text: string): string {
  if (text.length <= SECTION_CHARACTERS) return text;
  return clip(text, SECTION_CHARACTERS / 2) + text.slice(-SECTION_CHARACTERS / 2).replace(/^[\udc00-\udfff]/, "");
}

/** One case as the reflection model reads it. Sections with no text are left out. */
export const feedbackOf = (sections: Record<string, string | null | undefined>): string =>
  Object.entries(sections)
    .flatMap(([title, text]) => (text === null || text === undefined ? [] : `${title}: ${shorten(text)}`))
    .join("\n")
    .replace(/<(?=\/?case\s*>)/gi, "&lt;");
