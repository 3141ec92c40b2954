import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { agreement, kappa } from "../../src/core/statistics/agreement.ts";
import { median } from "../../src/core/statistics/evidence.ts";
import { estimateMean } from "../../src/core/statistics/intervals.ts";
import { decide, holm, pairedTest } from "../../src/core/statistics/paired.ts";

const BIT = [0, 1] as const;
const STARS = [1, 5] as const;

const times = (count: number, value) => Array.from({ length: count }, () => value);
const distinct = (values: number[]) => values.map((value, index) => ({ group: index + 1, value }));
const paired = (scores) => scores.map(([baseline, candidate], index) => ({ group: index + 1, baseline, candidate }));
const record = (wins: number, losses: number, total: number) =>
  paired([...times(wins, [0, 1]), ...times(losses, [1, 0]), ...times(total - wins - losses, [1, 1])]);
const outcome = (pairs, { range = BIT, total = pairs.length, look = 1, margin = undefined } = {}) =>
  decide([pairedTest(pairs, total, range, look)], range, margin)[0][1];
const near = (values: number[], digits = 5) => values.map((value) => expect.closeTo(value, digits));

describe("a mean", () => {
  test("of zeros and ones has Wilson's interval", () => {
    const { mean, ci95 } = estimateMean(distinct([...times(286, 1), ...times(1033, 0)]), BIT);
    expect([mean, ...ci95]).toEqual(near([286 / 1319, 0.195431, 0.239875]));
    expect(estimateMean(distinct(times(8, 1)), BIT).ci95).toEqual([expect.closeTo(0.675592, 5), 1]);
  });

  test("of other scores has Student's interval, kept within the scale", () => {
    // The standard error is 0.5 / sqrt(3), and t(0.975, 3) is 3.182446.
    expect(estimateMean(distinct([3, 3, 4, 4]), STARS).ci95).toEqual(near([2.581307, 4.418693]));
    expect(estimateMean(distinct([4, 5, 5]), STARS).ci95[1]).toBe(5);
  });

  test("of one item, or of items that all score alike, claims no certainty", () => {
    expect(estimateMean(distinct([4]), STARS).ci95).toEqual(near([1.075, 4.975]));
    const [low, high] = estimateMean(distinct(times(10, 1)), STARS).ci95;
    expect([low, high]).toEqual(near([1, 2.234], 3));
  });

  test("of nothing is null", () => {
    expect(estimateMean([], BIT)).toEqual({ mean: null, ci95: null });
    expect([median([]), median([3, 1, 2]), median([4, 1, 2, 3])]).toEqual([null, 2, 2.5]);
  });

  test("lies inside its interval, which lies inside the scale", () => {
    const observation = fc.record({ group: fc.nat(7), value: fc.constantFrom(0, 0.2, 1 / 3, 1) });
    fc.assert(
      fc.property(fc.array(observation, { minLength: 1, maxLength: 30 }), (observations) => {
        const { mean, ci95 } = estimateMean(observations, BIT);
        expect([0, ci95[0], mean, ci95[1], 1]).toEqual([0, ...ci95, mean, 1].sort((a, b) => a - b));
        expect(ci95[1]).toBeGreaterThan(ci95[0]);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

describe("a comparison", () => {
  test("three wins and two losses on 50 items are inconclusive, and it says what 50 items could show", () => {
    const { verdict, p_value, detectable_difference } = outcome(record(3, 2, 50));
    expect([verdict, p_value]).toEqual(["inconclusive", 1]);
    expect(detectable_difference).toBeCloseTo(0.157, 3);
  });

  test("twelve wins and no loss are better, with p = 0.00049", () => {
    expect(outcome(record(12, 0, 50))).toMatchObject({ verdict: "better", p_value: expect.closeTo(0.00049, 5) });
    expect(outcome(record(0, 12, 50)).verdict).toBe("worse");
  });

  test("other scores get a paired t test", () => {
    // Student's sleep data: t = 4.0621 on 9 degrees of freedom.
    const before = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2];
    const after = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4];
    const result = outcome(paired(before.map((score, index) => [score, after[index]])), { range: [-10, 10] });
    expect(result).toMatchObject({ test: "paired_t", wins: 9, losses: 0, verdict: "better" });
    expect([result.p_value, ...result.ci95]).toEqual(near([0.002833, 0.700114, 2.459886]));
  });

  test("a handful of items shows nothing, however alike their differences are", () => {
    expect(outcome(paired(times(3, [3, 4])), { range: STARS })).toMatchObject({
      test: "sign",
      p_value: expect.closeTo(0.25, 9),
      verdict: "inconclusive",
      detectable_difference: null,
    });
    const nearlyAlike = paired([
      [3, 4],
      [3, 4.01],
      [3, 3.99],
    ]);
    expect(outcome(nearlyAlike, { range: STARS })).toMatchObject({ test: "paired_t", verdict: "inconclusive" });
    expect(outcome(paired(times(20, [3, 4])), { range: STARS }).verdict).toBe("better");
  });

  test("a repeated input is one piece of evidence", () => {
    const repeated = times(20, { group: 0, baseline: 0, candidate: 1 });
    expect(outcome([...repeated, ...record(0, 0, 30)])).toMatchObject({ difference: 0.4, wins: 20, p_value: 1 });
  });

  test("a repeated loss that outweighs many wins supports no verdict either way", () => {
    const repeated = times(20, { group: 0, baseline: 1, candidate: 0 });
    expect(outcome([...repeated, ...record(12, 0, 30)])).toMatchObject({ p_value: 1, verdict: "inconclusive" });
  });

  test("there is no verdict where over 10% of the pairs are missing", () => {
    expect(outcome(record(30, 0, 90), { total: 100 }).verdict).toBe("better");
    expect(outcome(record(30, 0, 89), { total: 100 })).toMatchObject({ missing: 11, verdict: null, p_value: null });
    expect(outcome([], { total: 0 })).toMatchObject({ difference: null, verdict: null });
  });

  test("Holm's correction runs across the candidates, and the verdict follows the corrected value", () => {
    expect(holm([0.04, 0.01, 0.03, 0.005])).toEqual(near([0.06, 0.03, 0.06, 0.02]));
    const tests = [record(6, 0, 50), record(1, 1, 50), []].map((pairs) => pairedTest(pairs, 50, BIT));
    const [[, first]] = decide(tests, BIT);
    expect([first.uncorrected_p_value, first.p_value]).toEqual(near([0.03125, 0.0625]));
    expect(first.verdict).toBe("inconclusive");
  });

  test("the k-th look's p-value is multiplied by k squared", () => {
    expect(outcome(record(12, 0, 50), { look: 3 }).p_value).toBeCloseTo(9 / 2048, 9);
  });

  test("inconclusive is as good only where the interval stays inside the margin", () => {
    expect(outcome(record(3, 3, 50), { margin: 0.05 })).toMatchObject({ verdict: "inconclusive", as_good: false });
    expect(outcome(record(10, 10, 1000), { margin: 0.05 })).toMatchObject({ verdict: "inconclusive", as_good: true });
    expect(outcome(record(10, 10, 1000)).as_good).toBeNull();
  });

  test("agreeing on a few items, or winning one of them, is not yet being as good", () => {
    expect(outcome(record(0, 0, 20), { margin: 0.05 }).as_good).toBe(false);
    expect(outcome(record(1, 0, 30), { margin: 0.05 }).as_good).toBe(false);
    expect(outcome(record(0, 0, 100), { margin: 0.05 }).as_good).toBe(true);
  });
});

describe("agreement", () => {
  test("Kendall's tau-b equals its definition over all pairs", () => {
    const star = fc.integer({ min: 1, max: 5 });
    fc.assert(
      fc.property(fc.array(fc.tuple(star, star), { maxLength: 40 }), (pairs) => {
        const signs = pairs.flatMap(([x, y]) => pairs.map(([u, v]) => [Math.sign(x - u), Math.sign(y - v)]));
        const total = (term) => signs.reduce((sum, sign) => sum + term(sign), 0);
        const tau = total(([a, b]) => a * b) / Math.sqrt(total(([a]) => a * a) * total(([, b]) => b * b));
        expect(agreement(pairs).kendall).toEqual(Number.isNaN(tau) ? null : expect.closeTo(tau, 9));
      }),
      { seed: 2 },
    );
  });

  test("Cohen's kappa discounts the agreement that chance would give", () => {
    expect(kappa([...times(20, [1, 1]), ...times(5, [1, 0]), ...times(10, [0, 1]), ...times(15, [0, 0])])).toBeCloseTo(
      0.4,
    );
    expect(kappa([...times(9, [1, 1]), [0, 1]])).toBeCloseTo(0);
  });

  test("is undefined, and not zero, where a rater always says the same", () => {
    expect(
      agreement([
        [1, 3],
        [2, 3],
      ]),
    ).toEqual({ pearson: null, spearman: null, kendall: null, mean_absolute_error: 1.5 });
    expect([kappa(times(4, [1, 1])), kappa([])]).toEqual([null, null]);
  });
});
