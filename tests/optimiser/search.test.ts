import { expect, test } from "vitest";
import { createDesk } from "../../bench/optimiser/help-desk.ts";
import { indexInputs } from "../../src/optimiser/search/similar.ts";
import { startSearch, step } from "../../src/optimiser/search/step.ts";

/** The search alone on the benchmark's help desk, which takes milliseconds where the job would take seconds. */
async function search(seed: number, options: object) {
  const desk = createDesk(seed);
  const labels = new Map(desk.rows.map(({ text, label }) => [text, label]));
  const [train, val] = ["train", "val"].map((name) =>
    desk.rows.flatMap(({ text, split }) => (split === name ? text : [])),
  );
  const paid = new Set<string>();

  function trial({ texts: { system } }, item_id: string) {
    paid.add(`${system}/${item_id}`);
    const output = labels.get(item_id);
    const scores = [Number(desk.reply("task", system, item_id) === output)];
    return { item_id, scores, feedback: item_id, example: { input: item_id, output }, calls: 1 };
  }
  const running = {
    ...startSearch({ texts: { system: desk.prompt }, model: null }),
    settings: {
      ...{ goal: "prompt", parts: ["system"], rules: [], keep: [], seeds: [], guards: [], models: ["a", "b"] },
      ...{ seed, margin: 0.05, max_examples: 4, passAt: 1, callsPerItem: 1, ...options },
    },
    environment: {
      ...{ train, val, affordableCalls: () => Number.POSITIVE_INFINITY, present: Number, describeGap: String },
      similarTo: indexInputs(new Map(train.map((text) => [text, text]))),
      run: async (variant, ids) => ids.map((id) => trial(variant, id)),
      async reflect(request, attempt) {
        paid.add(String(attempt));
        return { text: desk.reply("reflector", "", request), problem: null };
      },
    },
  };
  while (await step(running));
  const winner = running.candidates[running.state.leader];
  return { calls: paid.size, gain: desk.truth(winner.texts.system) - desk.truth(desk.prompt) };
}

test.each(["prompt", "examples", "cheaper_model", "shorter_prompt"])(
  "a search for %s ends within any limit on calls",
  async (goal) => {
    for (const max_calls of [1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233]) {
      expect((await search(max_calls, { goal, max_calls })).calls).toBeLessThanOrEqual(max_calls);
    }
  },
);

test("600 calls gain over 15 true points on the help desk", async () => {
  const seeds = [1, 2, 3, 4, 5, 6];
  let total = 0;
  for (const seed of seeds) total += (await search(seed, { max_calls: 600 })).gain;
  expect(total / seeds.length).toBeGreaterThan(0.15);
});
