import { expect, test } from "vitest";
import { verdict } from "../evals/support.ts";
import { FRUITS, fruitModel, setUp } from "./support.ts";

test("a prompt is optimised against a pairwise judge, and its win is confirmed on test", async () => {
  function script(request) {
    if (request.model !== "judge") return fruitModel(request);
    const [a, b] = ["a", "b"].map((side) => request.lastText.includes(`<output_${side}>\nunknown`));
    return verdict({ winner: a === b ? "tie" : a ? "B" : "A" });
  }
  const { optimise, reflections } = await setUp({
    script,
    judge: { type: "pairwise", model: "custom/judge", rubric: "Names the fruit." },
  });
  const { best, comparison } = await optimise();
  expect(comparison).toMatchObject({ gain_confirmed: true, baseline_mean: 0.5 });
  // Each fruit that it has learned beside the baseline's one wins a quarter of the items, which were ties.
  const learned = FRUITS.filter((fruit) => best.texts.system.includes(fruit.toUpperCase())).length - 1;
  expect(comparison.best_mean).toBe(0.5 + learned / 8);
  expect(reflections()[0].lastText).toContain("To win, do better by: Names the fruit.");
});
