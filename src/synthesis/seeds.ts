import { hash } from "node:crypto";
import { Split } from "../core/schemas.ts";
import { SAMPLES } from "../core/synthesis/item-plans.ts";
import { type Dimension, HARD, OUT_OF_SCOPE, type Outline, tagOf } from "../core/synthesis/outline.ts";
import type { Proportions } from "../core/workspace/tasks.ts";

/** How many combinations are drawn for each seed, of which the least used is taken. */
const DRAWS = 24;

/** One combination of an outline's values, which an item is written from. */
export interface Seed {
  /** Its place in the plan's order. A combination comes again only where there are few. */
  number: number;
  tags: string[];
  /** The same wherever the combination comes. */
  split: Split;
}

/** The dimensions that the seed at this place has a value of. */
function dimensionsAt(number: number, { dimensions, hard_cases, out_of_scope }: Outline): Dimension[] {
  if (number % 5 === 3 && hard_cases.length > 0) return [...dimensions, { name: HARD, values: hard_cases }];
  // What is out of scope has none of the task's own subjects.
  if (number % 10 === 9 && out_of_scope.length > 0) {
    return [{ name: OUT_OF_SCOPE, values: out_of_scope }, ...dimensions.slice(1)];
  }
  return dimensions;
}

/**
 * An outline's first seeds, which are the same however many are asked for. Values are used about equally. Typical, hard
 * and out-of-scope seeds are each dealt in the task's proportions, except that those of the samples, which people and
 * agents have read, go to train.
 */
export function seedsOf(outline: Outline, count: number, proportions: Proportions): Seed[] {
  const uses = new Map<string, number>();
  const usesOf = (key: string): number => uses.get(key) ?? 0;
  const use = (key: string): void => void uses.set(key, usesOf(key) + 1);
  const splits = new Map<string, Split>();

  function draw(number: number, dimensions: Dimension[]): string[] {
    const drawn = Array.from({ length: DRAWS }, (_, attempt) => {
      const dice = hash("sha256", `${number} ${attempt}`, "buffer");
      const tags = dimensions.map(({ name, values }, at) => {
        const start = dice.readUInt16BE(2 * at) % values.length;
        const turned = [...values.slice(start), ...values.slice(0, start)].map((value) => tagOf(name, value));
        // Half of the draws take each dimension's least used value, and the others may find a new combination.
        return turned.reduce((best, tag) => (attempt % 2 === 0 && usesOf(tag) < usesOf(best) ? tag : best));
      });
      return { tags, repeats: usesOf(JSON.stringify(tags)), wear: tags.reduce((sum, tag) => sum + usesOf(tag), 0) };
    });
    return drawn.sort((a, b) => a.repeats - b.repeats || a.wear - b.wear)[0]?.tags ?? [];
  }

  function mostOwed(kind: string): Split {
    const dealt = Split.options.reduce((sum, split) => sum + usesOf(`${kind} ${split}`), 1);
    const owed = (split: Split): number => (dealt * proportions[split]) / 100 - usesOf(`${kind} ${split}`);
    return Split.options.reduce((best, split) => (owed(split) > owed(best) ? split : best));
  }

  return Array.from({ length: count }, (_, number) => {
    const dimensions = dimensionsAt(number, outline);
    const kind = JSON.stringify(dimensions.map(({ name }) => name));
    const tags = draw(number, dimensions);
    const combination = JSON.stringify(tags);
    const split = splits.get(combination) ?? (number < SAMPLES ? "train" : mostOwed(kind));
    if (!splits.has(combination)) use(`${kind} ${split}`);
    splits.set(combination, split);
    for (const key of [combination, ...tags]) use(key);
    return { number, tags, split };
  });
}

export const combinationsOf = ({ dimensions }: Outline): number =>
  dimensions.reduce((product, { values }) => product * values.length, 1);
