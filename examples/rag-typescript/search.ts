import { readFileSync } from "node:fs";

export interface Passage {
  source: string;
  text: string;
}

const COMMON = new Set("a an and are can do does for how i in is it my of on the there to what when you".split(" "));

const HANDBOOK: Passage[] = readFileSync(new URL("../data/handbook.md", import.meta.url), "utf8")
  .split(/^## /m)
  .slice(1)
  .map((section) => {
    const [source = "", ...lines] = section.split(/\r?\n/);
    return { source, text: lines.join(" ").trim() };
  });

function keywords(text: string): Set<string> {
  const words = text.toLowerCase().match(/[a-z]+/g) ?? [];
  return new Set(words.filter((word) => !COMMON.has(word)).map((word) => word.replace(/s$/, "")));
}

export function sharedWords(question: string, { source, text }: Passage): number {
  const inPassage = keywords(`${source} ${text}`);
  return [...keywords(question)].filter((word) => inPassage.has(word)).length;
}

/** The three passages that share the most words with the question. */
export const search = (question: string): Passage[] =>
  HANDBOOK.toSorted((a, b) => sharedWords(question, b) - sharedWords(question, a)).slice(0, 3);
