// @module-tag slow
import { describe, expect, test } from "vitest";
import { startEval } from "../evals/support.ts";
import { button, expectText, noBrowser, openPage, review } from "../support/browser.ts";
import { indexOf } from "../support/evals.ts";
import { numberedItems } from "../support/workspace.ts";
import { addressOf, closed, field, link, row } from "./locators.ts";

describe.skipIf(noBrowser)("agents and measures", () => {
  test("a run config gets described tools and a simulated user, and its result shows the conversation", async () => {
    const { app, suite } = await startEval(
      ({ model, lastText, toolResults }) => {
        if (model === "judge") return lastText.includes("Refunded") ? "[END]" : "It is order 17.";
        if (toolResults.length > 0) return "Refunded. The money will be back in three days.";
        return lastText.includes("17")
          ? { calls: [{ name: "refund", arguments: { order: 17 } }] }
          : "Which order is it?";
      },
      {
        items: [
          { input: { text: "I want a refund." }, expected: "refund", metadata: { user_goal: "Refund order 17." } },
        ],
        judge: { type: "tool_calls" },
      },
    );
    const page = await openPage(app, `/tasks/${suite.task.id}/run-configs/${suite.config.id}`);
    await button(page, "Edit").click();
    await page.getByText("Describe tools that nothing runs").click();
    await field(page, "Described tools").fill('[{"parameters": {}}]');
    await expectText(page.getByRole("dialog")).toContain("name");
    expect(await button(page, "Save as a new version").isDisabled()).toBe(true);
    await field(page, "Described tools").fill('[{"type": "function", "function": {"name": "refund"}, "result": "ok"}]');
    await field(page, "Let a simulated user carry on the conversation").check();
    await field(page, "The user's model").fill("custom/judge");
    await field(page, "Turn limit").fill("3");
    await review(page, "run-config-scenario");
    await button(page, "Save as a new version").click();
    await closed(page);
    await expectText(page.getByRole("main")).toContain("custom/judge, for at most 3 turns");

    const run_config_id = page.url().split("/").at(-1);
    expect((await suite.run({ run_config_id })).summary.mean).toBe(1);
    await page.goto(addressOf(suite, `/items?item=${suite.items[0].id}`));
    await page.getByText("Called refund", { exact: true }).click();
    await expectText(page.getByRole("dialog")).toMatch(/Which order is it\?.*order 17.*ok.*three days.*user ended/s);
    await review(page, "conversation");
  });

  test("the leaderboard gives repeats and failures of form, and a cell of the confusion matrix opens its items", async () => {
    const labels = ["billing", "bug", "feature request", "spam"];
    const answerTo = (index: number) =>
      index % 7 === 0 ? "bug" : index % 3 === 0 ? `${labels[index % 4]}.` : labels[index % 4];
    const { app, suite } = await startEval((request) => answerTo(indexOf(request)), {
      items: numberedItems(28, (index) => ({ expected: labels[index % 4] })),
    });
    await suite.run({ repeats: 2 });
    const page = await openPage(app, addressOf(suite));
    await expectText(page.getByRole("main")).toContain("16 of the exact match's 22 failures are only of form");
    await expectText(page.getByRole("table", { name: "Reliability over repeats" })).toContain("60.7%");
    await review(page, "leaderboard-repeats");

    await link(page, "Breakdown").click();
    await page.getByText("Confusion matrix", { exact: true }).click();
    await expectText(row(page, /^bug/)).toContain("66.7%85.7%75.0%");
    await review(page, "confusion-matrix");
    await link(page, "2 expected spam, answered bug").click();
    await expectText(page.getByRole("main")).toContain("Question 7");
    expect(await page.getByText(/^Question \d+$/).count()).toBe(1);
  });
});
