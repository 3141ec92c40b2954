// @module-tag slow
import { describe, expect, test } from "vitest";
import { verdict } from "../evals/support.ts";
import { startApp } from "../support/app.ts";
import { button, expectText, noBrowser, openPage, review } from "../support/browser.ts";
import { waitForJob } from "../support/evals.ts";
import { tempFile } from "../support/files.ts";
import { startModel } from "../support/model.ts";
import { makeTask, makeWorkspace, numberedItems } from "../support/workspace.ts";
import { addressOf, closed, field, link, row } from "./locators.ts";

const group = (page, name: string) => page.getByRole("group", { name, exact: true });

async function runAll(app, task, evaluation) {
  for (const { id } of (await app.call("list_run_configs", { task_id: task.id })).items) {
    await waitForJob(app, (await app.call("run_eval", { eval_id: evaluation.id, run_config_id: id })).job_id);
  }
}

describe.skipIf(noBrowser)("several judges and pairs", () => {
  test("an eval is made with a judge for RAG, a scorer and latency, and each of them is read and edited", async () => {
    const model = await startModel(({ model, lastText }) => {
      if (model === "task") return "The pool opens at 7. It is free.";
      if (!lastText.includes("<claims>"))
        return JSON.stringify({ claims: ["The pool opens at 7.", "The pool is free."] });
      return JSON.stringify({
        1: { reason: '"Opens at 7"', supported: true },
        2: { reason: "The passages give no price.", supported: false },
      });
    });
    const app = await startApp({ model });
    const items = numberedItems(4, () => ({ metadata: { context: "Opens at 7." } }));
    const { task, config } = await makeWorkspace(app, { items });
    const page = await openPage(app, `/tasks/${task.id}/evals`);
    await button(page, "New eval").first().click();
    await field(page, "Name").fill("Answers");
    await field(page, "Kind of judge").selectOption("faithfulness");
    await field(page, "Judging model").fill("custom/judge");
    for (const [name, kind] of [
      ["Judge 2", "code"],
      ["Judge 3", "latency"],
    ]) {
      await button(page, "Add another judge").click();
      await field(group(page, name), "Kind of judge").selectOption(kind);
    }
    const scorer = group(page, "Judge 2");
    await field(scorer, "File").fill(tempFile("words.mjs", 'export default ({ output }) => output.split(" ").length;'));
    await field(scorer, "Score").fill("Words");
    await field(scorer, "Scale").selectOption("number");
    await field(scorer, "Highest").fill("");
    await field(scorer, "Better").selectOption("lower");
    await review(page, "panel-dialog");
    await button(page, "Create eval").click();
    await closed(page);

    const [evaluation] = (await app.call("list_evals", { task_id: task.id })).items;
    await app.call("derive_run_config", { id: config.id, system: "Be brief.", name: "Brief" });
    await runAll(app, task, evaluation);
    await page.reload();
    await expectText(page.getByRole("table", { name: "All scores" })).toMatch(
      /Faithfulness.*Wordslower is better.*Latency.*50\.0%.*8.* ms/,
    );
    await button(page, "Latency").click();
    await page.getByText("Latency: In ms, at least 0, lower is better.").waitFor();
    await review(page, "panel-leaderboard");

    await page.goto(new URL(addressOf({ task, evaluation }, "/items"), page.url()).href);
    await page.getByText("The passages support 1 of 2 claims.").first().click();
    await expectText(page.getByRole("dialog").getByRole("listitem").first()).toBe(
      "UnsupportedThe pool is free.The passages give no price.",
    );
    await review(page, "panel-cell");
    await page.keyboard.press("Escape");

    await link(page, "Judges").click();
    await page.getByRole("checkbox", { name: /^Open its scorers to agents/ }).click();
    const judges = async () => (await app.call("list_eval_configs", { eval_id: evaluation.id })).items;
    await expect.poll(judges).toMatchObject([{ open_to_agents: true }]);
    await review(page, "panel-judges");
    await button(page, "Edit").click();
    await field(group(page, "Words"), "Version").fill("2");
    await button(page, "Save as a new judge").click();
    await closed(page);
    const [before, after] = await judges();
    const [faithful, words, latency] = before.judge.judges;
    const edited = { ...words, judge: { ...words.judge, version: "2", file_hash: undefined } };
    expect(after.judge.judges).toEqual([faithful, edited, latency]);
    expect(after.open_to_agents).toBe(true);
  });

  test("a file of preferences is compared side by side, and a person's choices calibrate the judge", async () => {
    const model = await startModel(({ lastText }) => {
      const isNewFirst = lastText.includes("<output_a>\nSure");
      if (lastText.includes("Question 1")) return verdict({ winner: "A" }, "Both are close, and A is the clearer.");
      return verdict({ winner: isNewFirst ? "A" : "B" }, `${isNewFirst ? "A" : "B"} says how, and the other does not.`);
    });
    const app = await startApp({ model });
    const task = await makeTask(app);
    const rows = Array.from(
      { length: 8 },
      (_, n) => `Question ${n},Yes.,Sure: open Settings and choose Export.,${n === 2 ? "" : "B"}`,
    );
    const file = `question,output_a,output_b,winner\n${rows.join("\n")}\n`;
    const upload = await app.call("upload_file", { name: "pairs.csv" }, { file });
    await app.call("import_items", { upload_id: upload.id, task_id: task.id });
    await app.call("create_run_config", { task_id: task.id, kind: "logged", output_column: "output_a" });

    const page = await openPage(app, `/tasks/${task.id}/run-configs`, { expectedErrors: /status of 404/ });
    await button(page, "New run config").first().click();
    await page.getByText("Use the logged outputs").click();
    await field(page, "Column of the outputs").selectOption("output_b");
    await button(page, "Create run config").click();
    await closed(page);
    await link(page, "Evals").click();
    await button(page, "New eval").first().click();
    await field(page, "Name").fill("Helpful");
    await field(page, "Kind of judge").selectOption("pairwise");
    await field(page, "Judging model").fill("custom/judge");
    await field(page, "Rubric").fill("The more helpful one.");
    await button(page, "Create eval").click();
    await closed(page);
    await runAll(app, task, (await app.call("list_evals", { task_id: task.id })).items[0]);
    await page.reload();
    await expectText(row(page, "output_b").first()).toMatch(/93\.8%.*Better/);
    await review(page, "pairs-leaderboard");

    await link(page, "Side by side").click();
    await page.getByText("The order decided 1 of 8 pairs (12.5%), which count as ties.").waitFor();
    await page.getByText(/^The longer output tends to win: the longer won 7 of 7/).waitFor();
    const card = (question: string) => page.getByRole("article", { name: `Pair for ${question}` });
    await expectText(card("Question 0")).toMatch(/Yes\..*B says how.*Wins.*Sure.*A says how/);
    await review(page, "pairs");
    await button(card("Question 2"), "output_a (baseline)").click();
    await card("Question 2").getByRole("button", { pressed: true }).waitFor();
    const secondTab = await page.context().newPage();
    await secondTab.goto(page.url());
    const sameCard = secondTab.getByRole("article", { name: "Pair for Question 2" });
    await expectText(sameCard.getByRole("button", { pressed: true })).toBe("output_a (baseline)");
    await secondTab.close();
    await page.getByText("The order decided", { exact: true }).click();
    await expect.poll(() => page.getByRole("article").count()).toBe(1);

    await link(page, "Judges").click();
    await button(page, "Calibrate").click();
    await button(page.getByRole("dialog"), "Calibrate").click();
    await expectText(page.getByRole("table", { name: "Judges" })).toMatch(/81\.3%.*87\.5%2 of 8/);
    await expectText(card("Question 2")).toContain("The person chose: First output");
    await review(page, "pairs-calibration");
    expect(model.requests).toHaveLength(16);

    await link(page, "Side by side").first().click();
    const chooseNeither = button(card("Question 0"), "Neither");
    await chooseNeither.waitFor();
    const [first] = (await app.call("list_items", { task_id: task.id })).items;
    await app.call("delete_items", { task_id: task.id, ids: [first.id] });
    await chooseNeither.click();
    await page.getByText("There is no item with the id").waitFor();
  });
});
