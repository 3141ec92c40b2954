import { distance } from "fastest-levenshtein";
import { formatCount, plural } from "../../format.ts";
import { normalise } from "../checks/define.ts";
import { ignore_case } from "../fields.ts";
import { JudgeError } from "../judge.ts";
import { defineSimilarity } from "./define.ts";
import { f1Of, longestCommonSubsequence, overlapOf } from "./overlap.ts";

/** Comparing two sequences takes time that grows with the product of their lengths. */
const MOST_CHARACTERS = 30_000;
const MOST_WORDS = 20_000;

/** Scripts that put no spaces between words are taken a character at a time. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const WORD = new RegExp(String.raw`[${UNSPACED}]|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}])+`, "gu");
const ARTICLES = ["a", "an", "the"];

/** For English, the words that `rouge-score` finds without a stemmer. */
const wordsOf = (text: string): string[] => normalise(text, true).match(WORD) ?? [];

/** As SQuAD counts: punctuation is dropped inside a word too, and so are articles, unless there is nothing else. */
function answerWordsOf(text: string): string[] {
  const words = wordsOf(text.replace(/[\p{P}\p{S}]/gu, ""));
  const others = words.filter((word) => !ARTICLES.includes(word));
  return others.length > 0 ? others : words;
}

const hasNoWords = (type: string) => (expected: string) =>
  wordsOf(expected).length > 0 ? null : `The item's expected output has no words for the ${type} judge to compare.`;

function requireAtMost(most: number, unit: string, ...sequences: string[][]): void {
  const longest = Math.max(...sequences.map(({ length }) => length));
  if (longest <= most) return;
  throw new JudgeError(
    `This judge compares texts of up to ${formatCount(most)} ${unit}, and one has ${formatCount(longest)}. Use token_f1.`,
  );
}

export const tokenF1 = defineSimilarity({
  type: "token_f1",
  title: "Token F1",
  description: "F1 of the words shared with the expected output, in any order. For short answers.",
  options: {},
  problemWithExpected: hasNoWords("token_f1"),
  compare(text, expected) {
    const [given, wanted] = [answerWordsOf(text), answerWordsOf(expected)];
    const { shared } = overlapOf(given, wanted, (word) => word);
    return {
      share: f1Of(shared, given.length, wanted.length),
      reason: `Has ${shared} of the ${plural(wanted.length, "expected word")}, and ${plural(given.length - shared, "other")}.`,
    };
  },
});

export const rougeL = defineSimilarity({
  type: "rouge_l",
  title: "ROUGE-L",
  description: "F1 of the longest common subsequence of words with the expected output. For summaries.",
  options: {},
  problemWithExpected: hasNoWords("rouge_l"),
  compare(text, expected) {
    const [given, wanted] = [wordsOf(text), wordsOf(expected)];
    requireAtMost(MOST_WORDS, "words", given, wanted);
    const shared = longestCommonSubsequence(wanted, given);
    return {
      share: f1Of(shared, given.length, wanted.length),
      reason: `Has ${shared} of the ${plural(wanted.length, "expected word")} in their order, and ${plural(given.length - shared, "other")}.`,
    };
  },
});

export const editSimilarity = defineSimilarity({
  type: "edit_similarity",
  title: "Edit similarity",
  description: "One minus the share of characters to insert, delete or replace to get the expected output.",
  options: { ignore_case },
  compare(text, expected, spec) {
    const [given = [], wanted = []] = [text, expected].map((each) => [...normalise(each.trim(), spec.ignore_case)]);
    requireAtMost(MOST_CHARACTERS, "characters", given, wanted);
    // The library counts UTF-16 units, in which an emoji is two. So each character is given a single unit.
    const units = new Map([...new Set([...given, ...wanted])].map((it, index) => [it, String.fromCharCode(index)]));
    const inUnits = (characters: string[]): string => characters.map((character) => units.get(character)).join("");
    const edits = distance(inUnits(given), inUnits(wanted));
    const longer = Math.max(given.length, wanted.length);
    return {
      share: longer === 0 ? 1 : 1 - edits / longer,
      reason: `Needs ${plural(edits, "edit")}, in ${plural(longer, "character")}.`,
    };
  },
});
