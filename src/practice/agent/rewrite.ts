import { isCommon, stemOf, wordsOf } from "../words.ts";
import type { Failure } from "./steps.ts";

const HEADING = "Words that point to each answer:";
const MOST_WORDS = 60;

/** For each label, the words that its failures have more often than all other failures do, the most telling first. */
export function tellingWords(failures: Failure[], labels: string[]): Map<string, string[]> {
  const read = failures.map(({ input, expected }) => ({
    expected,
    words: new Map(
      wordsOf(input)
        .filter((word) => !isCommon(word))
        .map((word) => [stemOf(word), word]),
    ),
  }));
  const wordsFor = (label: string): string[] =>
    [...new Map(read.flatMap(({ expected, words }) => (expected === label ? [...words] : [])))]
      .map(([stem, word]) => ({
        word,
        lead: read.reduce(
          (sum, { expected, words }) => sum + Number(words.has(stem)) * (expected === label ? 1 : -1),
          0,
        ),
      }))
      .filter(({ lead }) => lead > 0)
      .sort((a, b) => b.lead - a.lead)
      .slice(0, MOST_WORDS)
      .map(({ word }) => word);
  return new Map(labels.map((label) => [label, wordsFor(label)] as const).filter(([, words]) => words.length > 0));
}

function withLines(prompt: string, added: string[]): string {
  const lines = prompt ? prompt.split("\n") : [];
  const heading = lines.includes(HEADING) ? [] : [...(prompt ? [""] : []), HEADING];
  return [...lines, ...heading, ...new Set(added.filter((line) => line !== HEADING && !lines.includes(line)))].join(
    "\n",
  );
}

export const withWords = (prompt: string, words: Map<string, string[]>): string =>
  withLines(
    prompt,
    [...words].map(([label, list]) => `- ${label}: ${list.join(", ")}`),
  );

/** The prompt, with every line that a rewrite added to it. */
export const merged = (prompt: string, rewrites: string[]): string =>
  withLines(prompt, rewrites.flatMap((rewrite) => rewrite.split("\n")).filter(Boolean));
