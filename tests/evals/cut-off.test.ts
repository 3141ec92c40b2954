import { expect, test } from "vitest";
import { answerRightly, indexOf } from "../support/evals.ts";
import { numberedItems } from "../support/workspace.ts";
import { startEval } from "./support.ts";

/** Forty val items. A prompt of "Cut N" has its first N outputs cut off, and any other answers them all. */
async function startCutting() {
  const script = (request) =>
    indexOf(request) < Number(request.system.match(/^Cut (\d+)/)?.[1])
      ? { text: "Let me", finish: "length" }
      : answerRightly(request);
  const items = numberedItems(40, (index) => ({ split: "val", tags: [index < 10 ? "early" : "late"] }));
  const started = await startEval(script, { items });
  const { app, suite, eval_id } = started;
  await suite.run();
  async function compare(candidate, baseline = suite.config) {
    for (const { id } of [candidate, baseline]) await suite.run({ run_config_id: id });
    const pair = { eval_id, baseline_id: baseline.id, candidate_ids: [candidate.id] };
    const { comparisons, results } = await app.call("compare_run_configs", pair);
    return { ...comparisons[0], results };
  }
  return { ...started, compare };
}

test("outputs cut off at the default limit are counted everywhere, and leave no verdict on either side", async () => {
  const { app, suite, eval_id, compare } = await startCutting();
  const cut = await suite.addRunConfig({ name: "Thinker", system: "Cut 20" });
  const result = await compare(cut);
  expect(result).toMatchObject({ verdict: null, p_value: null, difference: -0.5 });
  expect(result.note).toMatch(/^No verdict: 20 of 40 outputs of "Thinker" .* Raise its max_tokens/);
  expect(result.results).toMatchObject([
    { cut_off: 0, cut_off_blocks_verdict: false },
    { cut_off: 20, cut_off_blocks_verdict: true, mean: 0.5, errors: 0 },
  ]);
  expect(await compare(suite.config, cut)).toMatchObject({ verdict: null, note: result.note });

  const only = { eval_id, run_config_ids: [cut.id] };
  expect((await app.asAgent("get_results", { ...only, by: "tag" })).results[0].groups).toMatchObject([
    { name: "early", cut_off: 10 },
    { name: "late", cut_off: 10 },
  ]);
  const digest = await app.asAgent("get_failure_digest", { eval_id, run_config_id: cut.id, limit: 1 });
  expect(digest).toMatchObject({ failures: 20, cut_off: 20, examples: [{ cut_off: true }] });
  const grid = await app.asAgent("list_item_results", only);
  expect(grid.items.slice(19, 21).map(({ cells }) => cells[0].cut_off)).toEqual([1, 0]);
});

test("a tenth cut off still gets a verdict, and so does any share at a limit that a person chose", async () => {
  const { app, suite, compare } = await startCutting();
  expect((await compare(await suite.addRunConfig({ system: "Cut 4" }))).verdict).toBe("inconclusive");
  expect((await compare(await suite.addRunConfig({ system: "Cut 5" }))).verdict).toBeNull();

  const limited = await suite.addRunConfig({ system: "Cut 20", parameters: { max_tokens: 50 } });
  expect(await compare(limited)).toMatchObject({ verdict: "worse", results: [{}, { cut_off: 20 }] });
  const derive = (fields) => app.asAgent("derive_run_config", { id: limited.id, system: "Cut 21", ...fields });
  expect((await compare(await derive({}))).verdict).toBe("worse");
  expect((await compare(await derive({ parameters: { max_tokens: 5 } }))).verdict).toBeNull();
});
