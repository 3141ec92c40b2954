// @module-tag slow
import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { average } from "../../src/core/statistics/evidence.ts";
import { pairedTest } from "../../src/core/statistics/paired.ts";
import { correctMean, intervalOf, pValueOf } from "../../src/core/statistics/ppi.ts";
import { reviewDifference, reviewMean } from "../../src/core/statistics/review.ts";
import { hanna, hannaStories } from "../support/hanna.ts";

const RUNS = 1000;
const PASS_FAIL_DIFFERENCE = { range: [-1, 1], step: 1 } as const;
const FIRST_LOOK = { look: 1, direction: 1 } as const;

/** So many numbers from 0 to 1, the same for the same seed. */
function uniform(seed: string, count: number) {
  const bytes = createHash("shake128", { outputLength: 4 * count })
    .update(seed)
    .digest();
  return Array.from({ length: count }, (_, index) => bytes.readUInt32BE(4 * index) / 2 ** 32);
}

/** Items of `[person, judge]`, of which those that `isRated` picks have been rated. */
const reviewed = (pairs, isRated) =>
  pairs.map(([rated, judged], group) => ({ group, judged, rated: isRated(group) ? rated : undefined }));

const share = (runs: boolean[]) => average(runs.map(Number));
const seeds = (count = RUNS) => Array.from({ length: count }, (_, seed) => seed);

describe("the estimate and its interval are those of ppi-python 0.2.3", () => {
  const stars = (i) => ((i * 7) % 5) + 1;
  const difference = (i) => [1, 0, -1, 0, 1, 1, 0][i % 7];
  const figuresOf = (items) => [correctMean(items, 1).mean, ...intervalOf(correctMean(items, 1))];
  const closeTo = (figures) => figures.map((figure) => expect.closeTo(figure, 8));
  const firstSixty = (pairOf) => reviewed(seeds(400).map(pairOf), (i) => i < 60);

  test.each([
    [
      "a lenient judge's stars",
      (i) => [stars(i), Math.min(5, stars(i) + (i % 3))],
      [2.9969325953, 2.7709383819, 3.2229268087],
    ],
    [
      "passes",
      (i) => [Number(i % 3 > 0), Number((i % 3 > 0 || i % 4 === 0) && i % 11 > 0)],
      [0.6761744281, 0.5851735268, 0.7671753294],
    ],
    ["a judge that is always wrong", (i) => [stars(i), 6 - stars(i)], [3, 2.6421611713, 3.3578388287]],
  ])("for %s", (_, pairOf, known) => {
    expect(figuresOf(firstSixty(pairOf))).toEqual(closeTo(known));
  });

  test("for a difference, with its p-value", () => {
    const items = firstSixty((i) => [difference(i), i % 3 === 0 ? 1 : difference(i)]);
    expect([...figuresOf(items), pValueOf(correctMean(items, 1))]).toEqual(
      closeTo([0.2728888889, 0.1365490167, 0.4092287611, 0.0000874769]),
    );
  });

  test.skipIf(!hanna).each([
    ["RE", "ChatGPT", [2.5135971138, 2.3526585315, 2.674535696]],
    ["CX", "Beluga-13B", [2.4088798717, 2.277374144, 2.5403855995]],
  ])("for every tenth story of HANNA, on %s by %s", (criterion, judge, known) => {
    const pairs = hannaStories().map((story) => ["human_mean", judge].map((by) => Number(story[`${by}_${criterion}`])));
    expect(figuresOf(reviewed(pairs, (i) => i % 10 === 0))).toEqual(closeTo(known));
  });
});

test.skipIf(!hanna).each([100, 10])(
  "on HANNA, with %d random ratings, the interval holds people's mean in 93% of draws",
  (size) => {
    const pairs = hannaStories().map((story) => [Number(story.human_mean_RE), Number(story.ChatGPT_RE)]);
    const truth = average(pairs.map(([person]) => person));
    const held = seeds().map((seed) => {
      const ranks = uniform(`hanna ${seed}`, pairs.length);
      const last = Float64Array.from(ranks).sort()[size - 1];
      const { ci95 } = reviewMean(
        reviewed(pairs, (i) => ranks[i] <= last),
        { range: [1, 5], step: 1 },
      );
      return ci95[0] <= truth && truth <= ci95[1];
    });
    expect(share(held)).toBeGreaterThanOrEqual(0.93);
  },
);

/**
 * Two prompts whose outputs people pass at these rates. The judge agrees with them nine times in ten, but also passes
 * a share of the longer prompt's outputs, whatever they say. The items are independent, so the first are a random draw.
 */
function twoPrompts(seed: number, { items = 300, rates = [0.6, 0.6], bias = 0.5, noise = 0.1 } = {}) {
  const random = uniform(`prompts ${seed}`, 5 * items);
  return seeds(items).map((group) => {
    const [a, b, slipA, slipB, swayed] = random.slice(5 * group, 5 * group + 5);
    const people = [Number(a < rates[0]), Number(b < rates[1])];
    const [baseline, candidate] = [slipA, slipB].map((slip, side) => (slip < noise ? 1 - people[side] : people[side]));
    return { group, baseline, candidate: swayed < bias ? 1 : candidate, rated: people[1] - people[0] };
  });
}

const check = (pairs, size: number, look = 1, skips = (_pair) => false) =>
  reviewDifference(
    pairs.map((pair, i) => ({
      group: pair.group,
      judged: pair.candidate - pair.baseline,
      rated: i >= size ? undefined : skips(pair) ? null : pair.rated,
    })),
    PASS_FAIL_DIFFERENCE,
    { ...FIRST_LOOK, look },
  );

describe("where the judge favours the longer of two equally good prompts", () => {
  const worlds = seeds().map((seed) => twoPrompts(seed));
  const gains = (checks) => share(checks.map(({ verdict }) => verdict === "better"));

  test("the judge alone finds a gain nearly always, and the corrected verdict in at most 5% of runs", () => {
    const byJudge = worlds.map((pairs) => pairedTest(pairs, pairs.length, [0, 1]));
    const found = share(byJudge.map(({ result, evidence }) => result.p < 0.05 && evidence.mean > 0));
    const checks = worlds.map((pairs) => check(pairs, 50));
    expect(found).toBeGreaterThan(0.98);
    expect(gains(checks)).toBeLessThanOrEqual(0.05);
    expect(share(checks.map(({ status }) => status === "judges_taste"))).toBeGreaterThan(0.5);
  });

  test("nor does adding ratings until it passes", () => {
    const passed = worlds.map((pairs) =>
      [30, 60, 90, 120, 150, 180].some((size, i) => check(pairs, size, i + 1).verdict === "better"),
    );
    expect(share(passed)).toBeLessThanOrEqual(0.05);
  });

  test("nor do raters who skip every pair that the longer prompt loses", () => {
    expect(gains(worlds.map((pairs) => check(pairs, 50, 1, ({ rated }) => rated < 0)))).toBeLessThanOrEqual(0.05);
  });

  test("nor does a bias so rare that the sample may miss it, in a judge that is otherwise perfect", () => {
    const rare = seeds(300).map((seed) => twoPrompts(seed, { items: 2000, bias: 0.08, noise: 0 }));
    expect(gains(rare.map((pairs) => check(pairs, 50)))).toBeLessThanOrEqual(0.05);
  });
});

test("a true gain is confirmed, and the ratings that an open case asks for usually settle it", () => {
  const worlds = seeds(300).map((seed) => twoPrompts(seed, { items: 1000, rates: [0.58, 0.72], bias: 0 }));
  const first = worlds.map((pairs) => ({ pairs, ...check(pairs, 50) }));
  const open = first.filter(({ status, more_ratings }) => status === "open" && more_ratings !== null);
  const second = open.map(({ pairs, more_ratings }) => check(pairs, 50 + more_ratings, 2));
  expect(share(first.map(({ status }) => status === "confirmed"))).toBeGreaterThan(0.4);
  expect(open.length).toBeGreaterThan(30);
  expect(share(second.map(({ status }) => status === "confirmed"))).toBeGreaterThan(0.8);
});

test("copies of one item count once", () => {
  const once = reviewed(
    seeds(40).map((i) => [i % 5, (i * 3) % 5]),
    () => true,
  );
  expect(intervalOf(correctMean([...once, ...once, ...once], 1))).toEqual(
    intervalOf(correctMean(once, 1)).map((end) => expect.closeTo(end, 9)),
  );
});
