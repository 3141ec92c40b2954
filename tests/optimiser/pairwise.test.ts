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
  for (const fruit of FRUITS) expect(JSON.stringify(best)).toContain(fruit.toUpperCase());
  // The baseline knew one fruit of four, and ties on that one.
  expect(comparison).toMatchObject({ gain_confirmed: true, baseline_mean: 0.5, best_mean: 0.875 });
  expect(reflections()[0].lastText).toContain("To win, do better by: Names the fruit.");
});
