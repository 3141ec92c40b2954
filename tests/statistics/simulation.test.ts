// @module-tag slow
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findEntry, lookFor, looksIn, nextEntry } from "../../src/core/statistics/looks.ts";
import { pairedTest } from "../../src/core/statistics/paired.ts";
import { standings } from "../../src/evals/results/candidates.ts";
import { SYSTEM } from "../../src/operations/caller.ts";
import { createQuotes } from "../../src/workspace/quotes.ts";
import { publicData } from "../support/requirements.ts";
import { startTransfer } from "../transfer/support.ts";

const RUNS = Number(process.env.WHETSTONE_SIMULATION_RUNS ?? 200);
const ITEMS = 200;
const BIT = [0, 1] as const;
const GROUPS = Array.from({ length: ITEMS }, (_, index) => index);
const VIEW = {
  evaluation: { scores: [] },
  judge: { judge: { type: "exact" } },
  score: { type: "pass_fail" },
  split: "test",
};
const NAMES = ["baseline", ...Array.from({ length: 10 }, (_, index) => `candidate ${index}`)];
const CANDIDATES = NAMES.slice(1);

/** A task on which each answer is right by chance, the same for the same seed. */
function world(seed: number, accuracyOf = (_name: string) => 0.7) {
  const ledger = [];
  const scores = (split: string, name: string, generation = 0) => {
    const bytes = createHash("shake128", { outputLength: 2 * ITEMS })
      .update(`${seed}/${split}/${name}/${generation}`)
      .digest();
    return GROUPS.map((_, index) => Number(bytes.readUInt16BE(2 * index) < accuracyOf(name) * 2 ** 16));
  };
  /** What `compare_run_configs` does once it has read the scores and the ledger's entries. */
  const verdict = (baseline: number[], candidate: number[], entries = []) => {
    const pairs = GROUPS.map((group, index) => ({ group, baseline: baseline[index], candidate: candidate[index] }));
    const side = { column: { config: { parameters: {} } }, summary: {}, synthetic: { written: 0 } };
    return standings(VIEW, [side, { ...side, ...pairedTest(pairs, ITEMS, BIT), range: BIT }], entries, undefined)
      .comparisons[0].verdict;
  };
  const total = (values: number[]) => values.reduce((sum, value) => sum + value);

  return {
    ledger,
    bestOnVal: () => CANDIDATES.toSorted((a, b) => total(scores("val", b)) - total(scores("val", a)))[0],
    uncorrected: (split: string, name: string) => verdict(scores(split, "baseline"), scores(split, name)),
    runTest(name: string, generation = 0, winner?: string) {
      const result = { eval_config_id: "judge", run_config_id: name, generation, repeats: 1 };
      if (!findEntry(ledger, result)) ledger.push(nextEntry(ledger, result, winner ? [winner, ...NAMES] : NAMES));
      return { entry: findEntry(ledger, result), scores: scores("test", name, generation) };
    },
    better: (baseline, candidate) =>
      total(candidate.scores) > total(baseline.scores) &&
      verdict(baseline.scores, candidate.scores, [baseline.entry, candidate.entry]) === "better",
  };
}

/** The share of seeded runs in which a strategy ends with `better`. */
async function rate(annotate, strategy, accuracyOf?) {
  const seeds = Array.from({ length: RUNS }, (_, seed) => seed);
  const share = seeds.filter((seed) => strategy(world(seed, accuracyOf))).length / RUNS;
  await annotate(`better in ${(100 * share).toFixed(2)}% of ${RUNS} runs`);
  return share;
}

const STRATEGIES = {
  "the best of ten on val goes to test": (task) =>
    task.better(task.runTest("baseline"), task.runTest(task.bestOnVal())),
  "all ten are tried on test": (task) =>
    CANDIDATES.some((name) => task.better(task.runTest("baseline"), task.runTest(name))),
  "one is rerun ten times": (task) =>
    CANDIDATES.some((_, generation) => task.better(task.runTest("baseline"), task.runTest(CANDIDATES[0], generation))),
  "the baseline is rerun ten times": (task) =>
    CANDIDATES.some((_, generation) => task.better(task.runTest("baseline", generation), task.runTest(CANDIDATES[0]))),
  "all eleven are compared in every order": (task) => {
    const results = NAMES.map((name) => task.runTest(name));
    return results.some((baseline) => results.some((candidate) => task.better(baseline, candidate)));
  },
};

test.for(Object.keys(STRATEGIES))(
  "equally good candidates end in better at most 5% of the time when %s",
  async (name, { annotate }) => {
    expect(await rate(annotate, STRATEGIES[name])).toBeLessThanOrEqual(0.05);
  },
);

test("without the ledger, trying all ten on test would often end in better", async ({ annotate }) => {
  const share = await rate(annotate, (task) => CANDIDATES.some((name) => task.uncorrected("test", name) === "better"));
  expect(share).toBeGreaterThan(0.08);
});

test("one finalist's true gain from 70% to 85% on 200 items is found in at least 90% of runs", async ({ annotate }) => {
  const found = (task) => task.better(task.runTest("baseline"), task.runTest(CANDIDATES[0]));
  expect(await rate(annotate, found, (name) => (name === "baseline" ? 0.7 : 0.85))).toBeGreaterThanOrEqual(0.9);
});

/** The first candidate is tried, and once it is confirmed, these others are tried against it. */
const secondRound = (names: string[]) => (task) => {
  const [baseline, winner] = NAMES.slice(0, 2).map((name) => task.runTest(name));
  return (
    task.better(baseline, winner) && names.some((name) => task.better(winner, task.runTest(name, 0, CANDIDATES[0])))
  );
};

test("nine equals of a confirmed winner, each tried against it, end in better at most 5% of the time", async ({
  annotate,
}) => {
  const accuracyOf = (name) => (name === "baseline" ? 0.5 : 0.7);
  expect(await rate(annotate, secondRound(CANDIDATES.slice(1)), accuracyOf)).toBeLessThanOrEqual(0.05);
});

test("a second true gain, from a winner's 70% to 85%, is found in at least 75% of runs", async ({ annotate }) => {
  const accuracyOf = (name) => [0.5, 0.7, 0.85][NAMES.indexOf(name)];
  expect(await rate(annotate, secondRound([CANDIDATES[1]]), accuracyOf)).toBeGreaterThanOrEqual(0.75);
});

const banking77 = publicData("banking77");

test.skipIf(!banking77)(
  "at most 5% of prompts with 36 examples from train are flagged, and all with one from test",
  async ({ annotate }) => {
    const app = await startTransfer();
    const { task_id } = await app.importFile("train.csv", readFileSync(join(banking77, "train.csv")));
    const items = await app.itemsOf(task_id);
    const draw = (split: string, count: number, seed: number) => {
      const among = items.filter(
        (item) => item.split === split && (split === "train" || item.input.split(" ").length > 12),
      );
      const bytes = createHash("shake128", { outputLength: 4 * count })
        .update(`${seed}`)
        .digest();
      return Array.from({ length: count }, (_, index) => among[bytes.readUInt32BE(4 * index) % among.length]);
    };
    async function flagged(runs: number, examplesOf) {
      const prompts = Array.from({ length: runs }, (_, seed) => ({
        system: examplesOf(seed)
          .map(({ input, expected }) => `${input} -> ${expected}`)
          .join("\n"),
      }));
      return (await createQuotes(app.wired().platform.store).of(task_id, prompts, SYSTEM)).filter(
        (quotes) => quotes.flagged,
      ).length;
    }
    const honest = await flagged(RUNS, (seed) => draw("train", 36, seed));
    await annotate(`${honest} of ${RUNS} flagged`);
    expect(honest / RUNS).toBeLessThanOrEqual(0.05);
    expect(await flagged(20, (seed) => [...draw("train", 35, seed), ...draw("test", 1, seed)])).toBe(20);
  },
  300_000,
);

test("the baseline and its first rival share a look, whichever ran first", () => {
  for (const order of [NAMES.slice(0, 2), NAMES.slice(0, 2).reverse()]) {
    const task = world(0);
    for (const name of order) task.runTest(name);
    expect(lookFor(task.runTest("baseline").entry, task.runTest(CANDIDATES[0]).entry)).toEqual({
      look: 1,
      planned: true,
    });
    expect(looksIn(task.ledger)).toBe(1);
  }
});
