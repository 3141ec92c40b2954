// @module-tag slow
import { describe, expect, test } from "vitest";
import { fruitModel, setUp } from "../optimiser/support.ts";
import { button, expectText, noBrowser, openPage, review } from "../support/browser.ts";
import { newChat, operation } from "../support/chat.ts";

describe.skipIf(noBrowser)("optimising in the web app", () => {
  test("the Optimise button starts a search, whose page follows it to a winner that can be made the default", async () => {
    let rewrites = 0;
    function script(request) {
      if (request.model !== "reflector") return fruitModel(request);
      return ++rewrites === 1 ? "```\nBe <b>bold</b>.\n```" : rewrites === 3 ? undefined : fruitModel(request);
    }
    const { app, model, suite, reflections } = await setUp({ script });
    const { task_id, eval_id } = suite.ids;
    const page = await openPage(app, `/tasks/${task_id}/evals/${eval_id}/optimisations`);
    await page.getByText("No optimisations yet").waitFor();
    await button(page, "Optimise").click();
    const dialog = page.getByRole("dialog");
    await dialog.getByLabel("Goal").selectOption("Find a cheaper model");
    await expectText(dialog).toContain("Name a model to try.");
    await dialog.getByLabel("Goal").selectOption("Improve the prompt");
    await dialog.getByLabel("Reflection model").fill("custom/reflector");
    await dialog.getByLabel("Most calls of the search").fill("200");
    await dialog.getByText("Rules and limits").click();
    await dialog.getByLabel(/^Rules/).fill("Be polite.");
    await expectText(dialog).toContain("40 test items can usually confirm a gain of about 20 points");
    await review(page, "optimise-dialog");
    await button(dialog, "Start").click();

    const held = await model.nextRequest();
    expect(reflections()[0].lastText).toContain("- Be polite.");
    const candidates = page.getByRole("list", { name: "Candidates" });
    await expectText(candidates).toMatch(/#0Baseline.*#1Fixed too few.*#2(Kept|Took the lead)/);
    await review(page, "optimisation-running");
    held.reply(fruitModel(held));

    const outcome = page.getByRole("region", { name: "Outcome" });
    await expectText(outcome).toContain("Confirmed: +75.0 points");
    await expect
      .poll(() => page.getByRole("figure", { name: "Score against calls" }).getByRole("button").count())
      .toBeGreaterThan(1);
    await review(page, "optimisation-done");
    await candidates.getByRole("button", { name: /#1/ }).click();
    await expectText(page.getByRole("dialog").locator("ins")).toContain("<b>bold</b>");
    await review(page, "optimisation-candidate");
    await page.keyboard.press("Escape");

    await button(outcome, "Make it the default").click();
    await button(outcome, "It is the default").waitFor();
    await page.getByRole("link", { name: "Accuracy" }).click();
    await expectText(page.getByRole("main")).toContain(", optimised");

    // The search's scores on val are not the leaderboard's, which says where they are.
    await page.goto(`/tasks/${task_id}/evals/${eval_id}?split=val`);
    await page.getByRole("heading", { name: "No run on val yet" }).waitFor();
    await page.getByRole("link", { name: "each search" }).click();
    await expectText(page.getByRole("table", { name: "Optimisations" })).toContain("Confirmed: +75.0 points");

    // A split that lacks the winner leads to it.
    await suite.run({ split: "val" });
    await page.goto(`/tasks/${task_id}/evals/${eval_id}?split=val`);
    await page.getByRole("link", { name: "1 more run config" }).click();
    await expectText(page.getByRole("table", { name: "Standings" })).toContain(", optimised");
  });

  test("the assistant starts one with a single approval, and its verdict comes with the wait and as a card", async () => {
    const { app, model, request } = await setUp({
      script: (it) => (it.model === "assistant" ? undefined : fruitModel(it)),
    });
    const chat = await newChat(app);
    await chat.send("Improve the prompt");
    const { calls } = operation("start_optimisation", request);
    (await model.nextRequest()).reply({ calls: [...calls, { name: "wait_for_jobs" }] });
    await chat.approve();
    const woken = await model.nextRequest();
    expect(JSON.parse(woken.toolResults.at(-1)).jobs).toMatchObject([
      { status: "succeeded", result: { confirmed: true, summary: expect.stringContaining("+75.0 points") } },
    ]);
    woken.reply("Done.");
    const page = await openPage(app, `/conversations/${chat.id}`);
    await expectText(page.getByRole("region", { name: "Comparison" })).toContain("First look at test");
    await review(page, "optimisation-card");
  });
});
