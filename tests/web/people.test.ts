// @module-tag slow
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { biasedJudge, rateQueue, runBiasedEval } from "../people/support.ts";
import { addPerson } from "../support/api.ts";
import { startApp } from "../support/app.ts";
import { button, expectAccessible, expectText, noBrowser, openPage, review, screenshot } from "../support/browser.ts";
import { calling, lastResult, operation, startChat } from "../support/chat.ts";
import { makeEval } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { field } from "./locators.ts";

const outputsOn = (page) => page.getByRole("region", { name: /^Output/ });

/** Rates pairs fairly until none is left, with `press`, and returns the outputs that it rated. */
async function rateAll(page, press) {
  const rated = [];
  const done = page.getByText("Nothing left to rate");
  for (;;) {
    await outputsOn(page).first().or(done).waitFor();
    if (await done.isVisible()) return rated;
    const texts = (await outputsOn(page).allTextContents()).map(
      (text) => text.match(/(Right|Wrong) \d+(, at length)?/)[0],
    );
    const first = await outputsOn(page).first().elementHandle();
    for (const [index, text] of texts.entries()) await press(index, text.startsWith("Right") ? "Pass" : "Fail");
    await first.waitForElementState("hidden");
    rated.push(...texts);
  }
}

describe.skipIf(noBrowser)("people", () => {
  test("two people rate one queue at once, by keyboard and on a phone, and nothing is lost", async () => {
    const { app } = await startChat(biasedJudge);
    const suite = await runBiasedEval(app, 40);
    const [ada, bob] = [await addPerson(app, "Ada", "rater"), await addPerson(app, "Bob", "rater")];
    const owner = await openPage(app, `/tasks/${suite.task.id}/evals/${suite.evaluation.id}`);
    await expectText(owner.getByRole("table", { name: "Standings" })).toContain("Not checked by people");
    await button(owner, "Padded prompt").click();
    await button(owner, "Check with people").click();
    await field(owner, "Items to rate").fill("30");
    await screenshot(owner, "review-dialog");
    await button(owner, "Draw 30 items").click();
    await owner.getByText("0 of 30 rated").waitFor();

    const [desk, phone] = [await openPage(ada, "/", { expectedErrors: /ERR_FAILED/ }), await openPage(bob, "/jobs")];
    await phone.setViewportSize({ width: 360, height: 720 });
    for (const page of [desk, phone]) {
      await page.getByRole("link", { name: /Triage/ }).click();
      await outputsOn(page).first().waitFor();
      expect(await page.locator("body").textContent()).not.toMatch(/Terse|Padded|Secret|Settings/);
    }
    expect(await phone.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    await screenshot(phone, "review-phone");
    await review(desk, "review-desk");

    // A rating that doesn't reach the server stays on screen, with its reason.
    const unsent = (await outputsOn(desk).allTextContents()).map((text) => (text.includes("Right") ? "p" : "f"));
    await desk.route("**/entries/*", (route) => route.abort(), { times: 1 });
    await desk.keyboard.type("rSuperb");
    await desk.keyboard.press("Enter");
    await desk.keyboard.type(unsent.join(""));
    await button(desk, "Save again").click();
    await desk.getByText("29 left").waitFor();
    await desk.keyboard.press("ArrowLeft");
    await expect.poll(() => field(outputsOn(desk).first(), "Reason").inputValue()).toBe("Superb");
    await desk.keyboard.press("ArrowRight");
    await button(desk, "Skip").waitFor();

    const [hers, his] = await Promise.all([
      rateAll(desk, (_index, word) => desk.keyboard.press(word[0])),
      rateAll(phone, (index, word) => button(outputsOn(phone).nth(index), word).click()),
    ]);
    const { items: ratings } = await app.call("list_ratings", { task_id: suite.task.id, limit: 500 });
    const by = (name) => ratings.filter(({ rater }) => rater.name === name).map(({ output }) => output);
    expect(by("Bob").sort()).toEqual(his.sort());
    expect(by("Ada")).toEqual(expect.arrayContaining(hers));
    expect([by("Ada").length, his.length > 0]).toEqual([hers.length + 2, true]);
    expect(ratings.filter(({ output, scores }) => scores.correct !== Number(output.startsWith("Right")))).toEqual([]);

    await owner.getByText("The judge's taste", { exact: true }).waitFor();
    await expectText(owner.getByRole("table", { name: "Corrected scores" })).toMatch(
      /themselves\+50.0 points0.0 points/,
    );
    await review(owner, "review-result");
    await owner.getByRole("link", { name: "Leaderboard" }).click();
    await expectText(owner.getByRole("table", { name: "Standings" })).toMatch(/By people.*The judge's taste/s);
    await screenshot(owner, "review-leaderboard");
  });

  test("the assistant's card says that a gain is unchecked, and then what people made of it", async () => {
    const { app, model, chat } = await startChat(biasedJudge);
    const suite = await runBiasedEval(app, 30);
    const steps = [
      () => calling("compare_run_configs", suite.pair),
      (request) => operation("create_review_queue", { comparison_id: lastResult(request).id }),
      () => "Please rate the queue.",
      () => "People see no gain.",
    ];
    model.script = (request) => steps.shift()(request);
    const page = await openPage(app, `/conversations/${chat.id}`);
    await chat.send("Is the padded prompt better?");
    const card = page.getByRole("region", { name: "Comparison" });
    await expectText(card).toMatch(/Not checked by people.*no person has checked it/s);
    await chat.approve();
    await expectText(card).toContain("People are rating");
    await page.getByRole("link", { name: "Review 30 to rate" }).waitFor();

    await rateQueue(app, (await app.call("list_my_queues")).items[0].id);
    await page.getByText("People see no gain.").waitFor();
    await expectText(card).toContain("The judge's taste");
    await review(page, "review-card");
  });

  test("a member is offered nothing that only an owner can do, and is told whom to ask", async () => {
    const app = await startApp();
    const page = await openPage(await addPerson(app, "Ada", "member"));
    await page.getByText("Ask an owner to connect one.").waitFor();
    await button(page, "Run the example").waitFor();
    expect(await page.getByLabel("API key").count()).toBe(0);

    await page.getByRole("link", { name: "Apps" }).click();
    await page.getByText("Ask an owner to set one up.").waitFor();
    expect(await button(page, "Set up an app").count()).toBe(0);

    await page.getByRole("link", { name: "Tasks" }).click();
    await button(page, "Create a task").waitFor();
    await page.getByRole("button", { name: /^Project:/ }).click();
    await page.getByRole("menuitem", { name: "New project" }).waitFor();
    expect(await page.getByText("Import a Kiln project").count()).toBe(0);

    const file = join(app.dataDir, "scorer.mjs");
    writeFileSync(file, "export default () => true;");
    await app.call("save_provider", { name: "custom", base_url: (await startModel()).url });
    const judge = { type: "code", program: { type: "function", file } };
    const { task, evaluation } = await makeEval(app, { judge });
    await page.goto(`/tasks/${task.id}/evals/${evaluation.id}/judges`);
    await page.getByText("Its scorers are closed to agents.").waitFor();

    await page.goto(`/tasks/${task.id}/run-configs`);
    await button(page, "New run config").click();
    await page.getByText("Reasoning and other request options").click();
    await field(page, "Reasoning effort").waitFor();
    expect(await page.getByLabel(/^Extra /).count()).toBe(0);

    await page.goto("/traces");
    await button(page, "Connect an app").first().click();
    await page.getByText("Ask an owner for one.").waitFor();
    expect(await button(page, "Make a key").count()).toBe(0);
    await button(page, "Done").click();
    await button(page, "Trace actions").click();
    await page.getByRole("menuitem", { name: "Retention and masks" }).click();
    expect(await field(page, "Days to keep").isDisabled()).toBe(true);

    await page.goto("/settings/people");
    await expectText(page.getByRole("list", { name: "People" })).toContain("Ada");
    expect(await page.getByRole("main").getByRole("button").count()).toBe(0);
  });

  test("an owner adds a member, who settles a disagreement and is signed out when revoked", async () => {
    const { app } = await startChat(biasedJudge);
    const suite = await runBiasedEval(app, 2);
    const owner = await openPage(app, "/settings/people");
    await button(owner, "Add a person").click();
    await field(owner, "Name").fill("Ada");
    await field(owner, "Role").selectOption("Member");
    await field(owner, "Dollars").fill("20");
    await screenshot(owner, "people-add");
    await button(owner, "Add").click();
    const link = await owner.getByText(/\?token=/).textContent();
    await expectAccessible(owner);
    await screenshot(owner, "people-link");
    await button(owner, "Done").click();
    await expectText(owner.getByRole("list", { name: "People" })).toContain("At most $20.00");
    await screenshot(owner, "people");

    const [item] = suite.items;
    const score = { name: "Correct", eval_id: suite.evaluation.id, value: 1 };
    await app.call("update_rating", { item_id: item.id, output: "Right 0", score, note: "Fine by me" });
    const signIn = { url: app.url, link: () => link };
    const ada = await openPage(signIn, `/tasks/${suite.task.id}/dataset?item=${item.id}`, {
      expectedErrors: /status of 401/,
    });
    await expectText(ada.getByRole("list", { name: "Other ratings" })).toMatch(/Owner.*Pass.*Fine by me/);
    await button(ada.getByRole("group", { name: "Correct" }), "Fail").click();
    await ada.getByText("Saved", { exact: true }).waitFor();
    await screenshot(ada, "people-ratings");

    await ada.goto(`/tasks/${suite.task.id}/evals/${suite.evaluation.id}/judges`);
    const open = ada.getByRole("table", { name: "Disagreements among raters" });
    await expectText(open).toMatch(/Owner Fine by me.*You/);
    await review(ada, "people-disagreements");
    await button(open, "Pass").click();
    await ada.getByText("0 disagreements to settle").waitFor();

    await button(owner, "Revoke Ada").click();
    await button(owner, "Revoke").click();
    await ada.getByText("Open Whetstone from its link").waitFor();
  });
});
