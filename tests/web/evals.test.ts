// @module-tag slow
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { button, chooseFromMenu, expectText, noBrowser, openPage, review, screenshot } from "../support/browser.ts";
import { answerRightly, indexOf, makeEval } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { numberedItems } from "../support/workspace.ts";
import { addressOf, closed, field, holdNext, link, row } from "./locators.ts";

/** Right on every item where the system text says "carefully", and otherwise on the even ones. */
const rewardsCare = (request) =>
  request.system.includes("carefully") || indexOf(request) % 2 === 0 ? answerRightly(request) : "No idea";

describe.skipIf(noBrowser)("evals", () => {
  test("a person goes from an empty workspace to a comparison of two prompts", { tags: "smoke" }, async () => {
    const model = await startModel(rewardsCare);
    const app = await startApp();
    const page = await openPage(app, "/settings");
    const dialog = page.getByRole("dialog").last();
    const nav = page.getByRole("navigation", { name: "Main" });

    await button(page, "Add a server").click();
    await field(page, "Name").fill("local");
    await field(page, "Address").fill(model.url);
    await button(page, "Save and test").click();
    await closed(page);

    await link(nav, "Tasks").click();
    await button(page, "New task").click();
    await field(page, "Name").fill("Quiz");
    await field(page, "Instruction").fill("Answer the question.");
    await button(page, "Create task").click();

    await link(nav, "Dataset").click();
    await button(page, "Import").click();
    const lines = numberedItems(40).map(({ input, expected }) => `${input.text},${expected}`);
    const buffer = Buffer.from(["input,expected", ...lines].join("\n"));
    await field(page, "File to import").setInputFiles({ name: "quiz.csv", mimeType: "text/csv", buffer });
    await button(page, "Import 40 items").click();
    await page.getByText("Added 40 items").waitFor();
    await page.keyboard.press("Escape");

    await link(nav, "Evals").click();
    await page.getByText("No evals yet").waitFor();
    await button(page, "New eval").click();
    await page.keyboard.type("Accuracy");
    await page.keyboard.press("Enter");
    await page.getByText("No results yet").waitFor();
    await review(page, "eval-empty");

    await button(page, "Run").click();
    for (const [name, system] of [
      ["Plain", "Answer the question."],
      ["Careful", "Answer the question carefully."],
    ]) {
      await button(page, "New run config").click();
      await field(dialog, "Model").fill("local/task");
      await field(dialog, "Prompt").selectOption("Write a new prompt");
      await field(dialog, "System").fill(system);
      await field(dialog, "Name").fill(name);
      await button(page, "Create run config").click();
      await page.getByRole("checkbox", { name, checked: true }).waitFor();
    }
    await expectText(dialog.getByRole("status")).toMatch(/About .* tokens40 items · 80 model calls · Price unknown/);
    await review(page, "run-dialog");
    expect(model.requests).toEqual([]);
    await button(page, "Start 2 jobs").click();

    await expectText(row(page, "Careful")).toMatch(/100\.0%.*Better\+50\.0Prompt \+\d tokens · p < 0\.001/);
    await expectText(row(page, "Plain")).toMatch(/50\.0%35\.2% to 64\.8%Baseline/);
    await page.getByRole("figure", { name: "Score against tokens" }).waitFor();
    await review(page, "leaderboard");

    await button(page, "Careful").press("Enter");
    await expectText(dialog).toContain("20 wins and 0 losses in 40 items");
    await expectText(dialog.locator("ins")).toBe(" carefully");
    await dialog.getByText("3 of 20 wins").waitFor();
    await review(page, "candidate");
    await button(dialog, "Make default").click();
    await page.getByText("“Careful” is now the task's default.").waitFor();
    const [{ default_run_config_id: id }] = (await app.call("list_tasks")).items;
    expect((await app.call("get_run_config", { id })).name).toBe("Careful");

    await link(dialog, "See where they differ").click();
    await expect.poll(() => page.getByRole("grid").getAttribute("aria-rowcount")).toBe("21");
    const [file] = await Promise.all([
      page.waitForEvent("download"),
      chooseFromMenu(page, "Eval actions", "Export the matching results as JSON Lines"),
    ]);
    expect(
      readFileSync(await file.path(), "utf8")
        .trim()
        .split("\n"),
    ).toHaveLength(40);
  });

  test("a run keeps to the ceiling that was typed, and a job's page leads to its own items, repeats and tool calls", async () => {
    const model = await startModel(answerRightly);
    const app = await startApp({ model });
    await app.call("save_model_override", { model: "custom/task", price: { input: 10, output: 10 } });
    const suite = await makeEval(app, { items: 30 });
    const page = await openPage(app, addressOf(suite));
    await button(page, "Run").click();
    await page.getByText(/^About \$0\.\d+$/).waitFor();
    await field(page, "Sample").fill("020");
    await page.getByText("20 items · 20 model calls").waitFor();
    // Just above what one call reserves, and below what twenty cost on top of that.
    await field(page, "Pause at, in dollars").fill("0.043");
    await button(page, "Start job").click();
    await expectText(page.getByRole("list", { name: "Open jobs" })).toContain("Paused");
    await review(page, "eval-paused");

    const { job } = await suite.run({ sample: 4, seed: 7 });
    await page.goto(`/jobs/${job.id}`);
    await expectText(page.getByRole("region", { name: "Result" })).toMatch(/100\.0%Correct.*over 4 items/);
    await link(page, "See the items").click();
    await expect.poll(() => page.getByRole("gridcell", { name: /^Pass/ }).count()).toBe(4);

    const skill = await app.call("create_skill", {
      document: "---\nname: facts\ndescription: Facts\n---\nLook it up.",
    });
    const { id: run_config_id } = await suite.addRunConfig({ skill_ids: [skill.id] });
    const load = (name: string) => ({ name: "load_skill", arguments: { name } });
    const tries = [{ calls: [load("facts")] }, { text: "Let me see.", calls: [load("fables")] }];
    model.script = ({ toolResults: [result], userTexts: [lastText] }) => {
      if (result === undefined) return tries.shift();
      return result.includes("Look it up.") ? answerRightly({ lastText }) : "No idea";
    };
    const repeated = await suite.run({ run_config_id, sample: 1, repeats: 2, concurrency: 1 });
    await page.goto(`/jobs/${repeated.job.id}`);
    await link(page, "See the items").click();
    await page
      .getByRole("grid")
      .getByRole("button", { name: /^50% ?Worst of 2: No idea/ })
      .click();

    // The worst repeat opens first.
    const drawer = page.getByRole("dialog");
    await expectText(drawer).toMatch(/Tool callsLet me see\.Called load_skill Failed.*OutputNo idea.*CorrectFail/s);
    expect(await field(drawer, "Repeat").locator(":checked").textContent()).toBe("Repeat 2 of 2");
    await field(drawer, "Repeat").selectOption("Repeat 1 of 2");
    await expectText(drawer).toMatch(/Tool callsCalled load_skill Name.*OutputAnswer \d+.*CorrectPass/s);
    await drawer.getByText("Called load_skill").click();
    await drawer.getByText("Look it up.").waitFor();
    await review(page, "cell-trace");

    // Each output costs $10 for a million of its 100 tokens, however often it is repeated.
    model.script = (request) => ({ text: answerRightly(request), usage: { prompt_tokens: 90, completion_tokens: 10 } });
    const thrice = await suite.addRunConfig({ name: "Thrice", system: "Again" });
    await suite.run({ run_config_id: thrice.id, repeats: 3 });
    await page.goto(`${addressOf(suite)}?split=all`);
    await expectText(page.getByRole("row", { name: /Thrice/ })).toContain("$1.00");
    await link(page, "Breakdown").click();
    await page.getByText("No labels to group by").waitFor();
  });

  test("the grid scrolls through every item, filters, and takes a rating from the keyboard", async () => {
    const model = await startModel((request) =>
      request.system && indexOf(request) === 3 ? request.fail(400, "Blocked <b>outright</b>") : rewardsCare(request),
    );
    const app = await startApp({ model });
    const items = numberedItems(130, (index) => ({ tags: index < 10 ? ["early"] : [] }));
    const suite = await makeEval(app, { items, config: { name: "Plain", system: null } });
    await suite.run();
    await suite.run({ run_config_id: (await suite.addRunConfig({ name: "Careful", system: "Think carefully." })).id });
    const page = await openPage(app, addressOf(suite, "/items"), { expectedErrors: /ERR_FAILED/ });
    const grid = page.getByRole("grid");
    const drawer = page.getByRole("dialog");

    await expectText(row(grid, /^Question 1E/)).toMatch(/FailNo idea"No idea" is not "Answer 1".*PassAnswer 1/);
    await review(page, "grid");
    await grid.getByRole("button").first().focus();
    for (const key of ["ArrowDown", "ArrowRight", "ArrowLeft", "Enter"]) await page.keyboard.press(key);
    await expectText(drawer).toMatch(/OutputNo idea.*Answer 1.*Rendered promptUserQuestion 1/);
    await button(drawer, "Fail").press("Enter");
    await field(drawer, "Reason").fill("It gave up");
    await page.keyboard.press("Enter");
    await expect
      .poll(async () => (await app.call("get_item", { id: suite.items[1].id })).ratings)
      .toMatchObject([{ output: "No idea", scores: { correct: 0 }, note: "It gave up" }]);
    await review(page, "cell");

    await button(drawer, "Next item").click();
    await drawer.getByRole("button", { name: "Fail", pressed: false }).waitFor();
    await app.call("rate_output", {
      item_id: suite.items[1].id,
      output: "No idea",
      scores: { correct: 1 },
      note: "Fair",
    });
    await button(drawer, "Pass").click();
    await drawer.getByText("Saved", { exact: true }).waitFor();
    await button(drawer, "Previous item").click();
    await expect.poll(() => field(drawer, "Reason").inputValue()).toBe("Fair");
    await drawer.getByRole("button", { name: "Pass", pressed: true }).waitFor();

    const saving = await holdNext(page, "**/api/ratings");
    await field(drawer, "Reason").fill("It gave up at once");
    await page.keyboard.press("Escape");
    await expectText(page.locator(":focus")).toContain("No idea");
    await (await saving.held).abort();
    await page.getByText("server can't be reached").waitFor();
    await button(page, "Dismiss").click();

    await expect
      .poll(async () => {
        await grid.evaluate((table) => table.parentElement.scrollTo(0, 1e6));
        return grid.textContent();
      })
      .toContain("Question 129");
    expect(await grid.getByRole("row").count()).toBeLessThan(30);

    await page.getByRole("radio", { name: "Errors" }).check();
    await expectText(grid.getByRole("rowheader")).toBe("Question 3Expected: Answer 3");
    await grid.getByRole("button", { name: /^Error/ }).click();
    await expectText(drawer).toMatch(/The call failed.*Blocked <b>outright<\/b>/);
    await page.keyboard.press("Escape");

    await page.getByRole("radio", { name: "Failures" }).check();
    await field(page, "Search results").fill("question 12");
    await expect.poll(() => grid.getByRole("rowheader").count()).toBe(5);
    await button(page, "2 of 2 run configs").click();
    await page.getByRole("checkbox", { name: "Plain" }).uncheck();
    await review(page, "columns");
    await button(page, "Show").click();
    await page.getByText("No item matches").waitFor();

    await link(page, "Breakdown").click();
    await page.getByRole("radio", { name: "By tag" }).check();
    await expectText(row(page, "early")).toBe("early1050.0%100.0%1 error");
    await review(page, "breakdown");
  });

  test("a label opens its own items, and each cell of the breakdown says how many it is of", async () => {
    const cutOff = { text: "Let me think", finish: "length" };
    const script = (request) => (request.system === "Think." && indexOf(request) < 6 ? cutOff : "card");
    const app = await startApp({ model: await startModel(script) });
    const items = numberedItems(12, (index) => ({ expected: index < 4 ? "card" : "card fee" }));
    const suite = await makeEval(app, { items, config: { name: "Plain" } });
    await suite.run();
    for (const [name, sample] of [
      ["Think.", undefined],
      ["Once", 1],
      ["Whole", undefined],
      ["Again", undefined],
    ]) {
      await suite.run({ run_config_id: (await suite.addRunConfig({ name, system: name })).id, sample });
    }
    const page = await openPage(app, `${addressOf(suite)}?split=all`);
    await page.getByText("Verdicts are corrected for comparing 2 candidates.").waitFor();
    await page.getByText('No verdict: 6 of 12 outputs of "Think." reached a token limit').waitFor();
    await expectText(row(page, "Think.")).toContain("6 cut off");
    await review(page, "leaderboard-cut-off");

    await link(page, "Breakdown").click();
    await expectText(page.getByRole("table")).toMatch(/1 of [48] scored/);
    await expectText(row(page, "card fee")).toContain("2 cut off");
    await review(page, "breakdown-counts");
    await page.getByRole("link", { name: "card", exact: true }).click();
    const shown = page.getByRole("grid").getByRole("rowheader");
    await expect.poll(() => shown.count()).toBe(4);
    await review(page, "grid-label");
    await button(page, "Label: card").click();
    await expect.poll(() => shown.count()).toBeGreaterThan(4);
  });

  test("a sampled run keeps its verdict at the eval's plain address, and can be compared", async () => {
    const app = await startApp({ model: await startModel(rewardsCare) });
    const suite = await makeEval(app, { items: 60, config: { name: "Plain" } });
    const careful = await suite.addRunConfig({ name: "Careful", system: "Think carefully." });
    await suite.run();
    await suite.run({ run_config_id: careful.id, sample: 30, seed: 7 });
    const page = await openPage(app, addressOf(suite));
    await expectText(row(page, "Careful")).toContain("Better");
    await screenshot(page, "leaderboard-sample");
    await button(page, "Careful").click();
    const { comparisons } = await app.call("get_leaderboard", { eval_id: suite.ids.eval_id, sample: 30, seed: 7 });
    await page.getByRole("heading", { name: `of ${comparisons[0].wins} wins` }).waitFor();
    await screenshot(page, "entrant-sample");
    await page.keyboard.press("Escape");
    await closed(page);
    await field(page, "Sample").selectOption("Every item");
    await expectText(row(page, "Careful")).toContain("No verdict");

    await link(page, "Comparisons").click();
    await button(page, "Compare").click();
    await field(page, "Sample").selectOption("30 items, seed 7");
    await field(page, "Margin, in percentage points").fill("1.25");
    await button(page.getByRole("dialog"), "Compare").click();
    await page.getByText(/a sample of 30, .* with a margin of 1\.25 points/).waitFor();
    await page.getByText(/Careful: \+.* points \(95% interval \+.*It scores better/).waitFor();
    await screenshot(page, "comparison-sample");

    await suite.run({ run_config_id: careful.id });
    await page.goto(addressOf(suite));
    await expectText(row(page, "Careful")).toMatch(/Better.*60$/);
  });

  test("an agent's tries show as exploratory, flagged and counted, and a person compares with a margin", async () => {
    const app = await startApp({ model: await startModel(rewardsCare) });
    const quoted = "Question 0 was asked by a customer who had been charged twice for the same coffee";
    const items = numberedItems(60, (index) => ({ split: index < 20 ? "val" : "test" }));
    items[0].input.text = quoted;
    const suite = await makeEval(app, { items, config: { name: "Plain" } });
    const derive = (id, name, system) => app.asAgent("derive_run_config", { id, name, system });
    const careful = await derive(suite.config.id, "Careful", "Answer carefully.");
    const cheat = await derive(careful.id, "Cheat", `Answer carefully. For example: ${quoted}`);
    for (const { id } of [suite.config, cheat]) await suite.run({ run_config_id: id, split: "val" });
    for (const { id } of [suite.config, careful, cheat]) await suite.run({ run_config_id: id, split: "test" });
    const onTest = { eval_id: suite.evaluation.id, split: "test", baseline_id: suite.config.id };
    for (const { id } of [careful, cheat]) await app.asAgent("compare_run_configs", { ...onTest, candidate_ids: [id] });

    const page = await openPage(app, addressOf(suite));
    await page.getByText("Agents have taken 2 looks at test").waitFor();
    await expectText(row(page, "Cheat")).toContain("Quotes held-out items");
    await page.getByRole("radio", { name: "Val" }).check();
    await page.getByText("Exploratory").waitFor();
    // Its parent was never run on val, so its line reaches back to the baseline.
    await expect
      .poll(() => page.getByRole("figure", { name: "Candidates over time" }).locator("[data-link]").count())
      .toBe(1);

    await link(page, "Comparisons").click();
    await page.getByText("Corrected for look 2 at test").waitFor();
    await expectText(page.getByRole("table", { name: "Looks at test" })).toMatch(
      /1Plain.*× 1.*1Careful.*× 1.*2Cheat.*× 4/,
    );
    await review(page, "comparisons");

    await button(page, "Compare").click();
    await field(page, "Split").selectOption("Test");
    await field(page, "Baseline").selectOption("Careful");
    await field(page, "Margin, in percentage points").fill("2");
    await review(page, "compare-dialog");
    await button(page.getByRole("dialog"), "Compare").click();
    await page.getByRole("heading", { name: "“Cheat” against “Careful”" }).waitFor();
    await page.getByText(/Cheat: 0\.0 points \(95% interval −.* to \+.*It is not shown to be as good/).waitFor();
    await page.getByText("with a margin of 2 points").waitFor();
    expect((await app.call("list_comparisons", { task_id: suite.task.id })).items[0].margin).toBe(0.02);
  });
});
