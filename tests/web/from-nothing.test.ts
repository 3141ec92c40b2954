// @module-tag slow
import { describe, expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { button, expectText, noBrowser, openPage, review } from "../support/browser.ts";
import { makeEval } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { DESCRIPTION, writer } from "../synthesis/support.ts";
import { jsonLines } from "../transfer/support.ts";

describe.skipIf(noBrowser)("getting a dataset", () => {
  test("a new user with no file gets from a paragraph to a scored eval", async () => {
    const app = await startApp({ model: await startModel(writer()) });
    const page = await openPage(app, "/tasks");
    const dialog = page.getByRole("dialog");
    await button(page, "Start from a description").click();
    await dialog.getByLabel("Name of the task").fill("Triage");
    await dialog.getByLabel("Description").fill(DESCRIPTION);
    await dialog.getByLabel("Model that writes").fill("custom/task");
    await expectText(dialog.getByRole("status")).toContain("About");
    await review(page, "describe");
    await button(dialog, "Plan and write samples").click();
    await expect.poll(() => page.getByRole("list", { name: "Samples" }).getByRole("listitem").count()).toBe(10);
    await review(page, "item-plan");

    await button(page, "Edit the plan").click();
    await dialog.getByLabel("Out of scope").fill("a job application\nspam");
    await review(page, "edit-plan");
    await button(dialog, "Save").click();
    await expectText(page.getByRole("list", { name: "Out of scope" })).toContain("spam");
    await button(page, "Write the items").click();
    await dialog.getByLabel("Items", { exact: true }).fill("40");
    await button(dialog, "Write 40 items").click();
    await page.getByText("The task has 40 items").waitFor();
    await page.getByRole("link", { name: "2 items for spam" }).waitFor();
    await review(page, "coverage");

    await button(page, "Score a prompt").click();
    await button(dialog, "Estimate the cost").click();
    await expectText(dialog.getByRole("status")).toContain("About");
    await review(page, "score");
    await button(dialog, "Run the eval").click();
    await page.waitForURL(/evals\/eval_/);
    await expectText(page.getByRole("main")).toMatch(/100(\.0)?%/);

    await page.goto(`${page.url().split("/evals/")[0]}/dataset?labels=model`);
    await page
      .getByRole("button", { name: /^About / })
      .first()
      .click();
    await dialog.getByText("Model-labelled").waitFor();
    await review(page, "synthetic-item");
    await button(dialog, "Confirm").click();
    await dialog.getByText("Confirmed by a person").waitFor();
  });

  test("one key keeps, corrects or widens a suspect label, and another takes it back", async () => {
    const app = await startApp({ model: await startModel(() => "cat") });
    const items = ["One", "Two", "Three", "Four"].map((text) => ({ input: { text }, expected: "dog", split: "train" }));
    const suite = await makeEval(app, { items });
    await suite.run();
    await suite.run({ run_config_id: (await suite.addRunConfig({ system: "Again" })).id });
    const path = `/tasks/${suite.task.id}/evals/${suite.ids.eval_id}/wrong-labels`;
    const page = await openPage(app, path);
    const card = page.getByRole("region", { name: "Item to check" });
    await expectText(card).toContain("One");
    await review(page, "wrong-labels");
    for (const [key, next] of [
      ["k", "Two"],
      ["a", "Three"],
      ["u", "Two"],
      ["c", "Three"],
      ["a", "Four"],
    ]) {
      await page.keyboard.press(key);
      await expectText(card).toContain(next);
    }
    const { items: stored } = await app.call("list_items", { task_id: suite.task.id });
    expect(stored).toMatchObject([
      { expected: "dog", confirmed: true },
      { expected: "cat", also_accepted: [], confirmed: true },
      { expected: "dog", also_accepted: ["cat"], confirmed: true },
      { confirmed: false },
    ]);
  });

  test("the import's preview takes a path, and warns until the answer is out of the input", async () => {
    const app = await startApp();
    const { id } = await app.call("create_task", { name: "Nested" });
    const page = await openPage(app, `/tasks/${id}/dataset`);
    const dialog = page.getByRole("dialog");
    await button(page, "Choose a file").click();
    const rows = [1, 2].map((n) => ({ data: { question: `Question ${n}`, answers: [`A${n}`, `B${n}`] } }));
    await dialog
      .getByLabel("File to import")
      .setInputFiles({ name: "a.jsonl", mimeType: "", buffer: Buffer.from(jsonLines(rows)) });
    async function use(path: string, role: string) {
      await dialog.getByLabel("Field inside a column").fill(path);
      await dialog.getByLabel("Use that field as").selectOption(role);
    }
    await use("data.answers", "expected");
    await expectText(dialog).toContain("in the field answers");
    await review(page, "import-paths");
    await use("data.question", "input");
    await expectText(dialog).not.toContain("in the field answers");
    await button(dialog, "Import 2 items").click();
    await button(dialog, "Done").click();
    const { items } = await app.call("list_items", { task_id: id });
    expect(items[0]).toMatchObject({ input: "Question 1", expected: "A1", also_accepted: ["B1"] });
  });
});
