import { LRUCache } from "lru-cache";
import type { Message } from "../../core/models/messages.ts";
import { isCommon, stemOf, wordsOf } from "../words.ts";
import { type Guidance, guidanceIn, splitOffInput } from "./read-prompt.ts";

const NO_LABELS =
  "I am a simulation that can only choose among labels, and this prompt lists none. List them, as in: Answer with one of: billing, delivery, other.";

/** A label's own name says more than any word in its description. */
const NAME_WEIGHT = 3;
/** Runs of letters match "waterproofing" with "showerproof", and count for less than a word. */
const RUN_LENGTH = 4;
const RUN_WEIGHT = 0.15;
const COMMON_WEIGHT = 0.3;
const PROMPTS_KEPT = 64;

type Vector = Map<string, number>;

interface Classifier {
  labels: string[];
  answer(input: string): string | undefined;
}

function featuresOf(text: string): Vector {
  const features: Vector = new Map();
  for (const word of wordsOf(text)) {
    features.set(stemOf(word), isCommon(word) ? COMMON_WEIGHT : 1);
    if (isCommon(word)) continue;
    for (let start = 0; start + RUN_LENGTH <= word.length; start++) {
      features.set(`~${word.slice(start, start + RUN_LENGTH)}`, RUN_WEIGHT);
    }
  }
  return features;
}

function countFeatures(passages: string[]): Vector {
  const counts: Vector = new Map();
  for (const feature of passages.flatMap((passage) => [...featuresOf(passage).keys()])) {
    counts.set(feature, (counts.get(feature) ?? 0) + 1);
  }
  return counts;
}

/** TF-IDF with a document for each label. It knows nothing but the prompt, and a tie goes to the first label. */
function train(guidance: Guidance): Classifier {
  const documents = [...guidance].map(([label, passages]) => ({
    label,
    counts: countFeatures([...Array<string>(NAME_WEIGHT).fill(label), ...passages]),
  }));
  const rarity = (feature: string): number =>
    Math.log(1 + documents.length / documents.filter(({ counts }) => counts.has(feature)).length);
  const profiles = documents.map(({ label, counts }) => {
    const weights: Vector = new Map([...counts].map(([feature, n]) => [feature, Math.sqrt(n) * rarity(feature)]));
    // Dividing by the whole length would make a label worse for every word that is added to it.
    return { label, weights, length: counts.size ** 0.2 };
  });

  function answer(input: string): string | undefined {
    const features = [...featuresOf(input)];
    const scored = profiles.map(({ label, weights, length }) => ({
      label,
      score: features.reduce((sum, [feature, value]) => sum + value * (weights.get(feature) ?? 0), 0) / (length || 1),
    }));
    return scored.sort((a, b) => b.score - a.score)[0]?.label;
  }
  return { labels: [...guidance.keys()], answer };
}

/** A job sends one prompt with every item. */
const trained = new LRUCache<string, Classifier>({
  max: PROMPTS_KEPT,
  memoMethod: (prompt) => train(guidanceIn(prompt)),
});

/** The label that the prompt's own words make likeliest for the last message. */
export function classify(messages: Message[]): string {
  const system = messages.flatMap((message) => (message.role === "system" ? message.text : [])).join("\n");
  const last = messages.flatMap((message) => (message.role === "user" ? message.text : [])).at(-1) ?? "";
  const { prompt, input } = splitOffInput(last);
  const [bySystem, byMessage] = [trained.memo(system), trained.memo(prompt)];
  // A list in the message is part of the input, unless it has every label that the system text has.
  const hasPrompt = bySystem.labels.every((label) => byMessage.labels.includes(label));
  return (hasPrompt ? trained.memo(`${prompt}\n${system}`).answer(input) : bySystem.answer(last)) ?? NO_LABELS;
}
