// @module-tag slow
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { button, chooseFromMenu, noBrowser, openPage, review } from "../support/browser.ts";
import { makeItems, makeTask, numberedItems } from "../support/workspace.ts";
import { closed, field } from "./locators.ts";

async function openDataset(count: number, query = "") {
  const app = await startApp();
  const task = await makeTask(app);
  const items = await makeItems(
    app,
    task,
    numberedItems(count, (index) => ({ metadata: { ticket: `T-${index % 2}-${index}` } })),
  );
  return { app, task, items, page: await openPage(app, `/tasks/${task.id}/dataset${query}`) };
}

async function exported(page, menu: string | RegExp) {
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    chooseFromMenu(page, menu, "Export the selected items as CSV"),
  ]);
  expect(file.suggestedFilename()).toBe("Triage.csv");
  return readFileSync(await file.path(), "utf8").match(/Question \d+/g);
}

describe.skipIf(noBrowser)("selecting items", () => {
  test("all matches of a search in metadata, less one, are counted, exported and deleted", async () => {
    const { app, task, page } = await openDataset(176, "?search=t-1-");
    await field(page, "Select row 3").check();
    await field(page, "Select row 1").check();
    expect(await exported(page, "Dataset actions")).toEqual(["Question 1", "Question 5"]);

    await button(page, "Select all matches").click();
    await page.getByText("88 selected").waitFor();
    await field(page, "Select row 2").uncheck();
    await page.getByText("87 selected").waitFor();
    await review(page, "dataset-all-but-one");
    const questions = await exported(page, /^Export$/);
    expect([questions.length, ...questions.slice(0, 2)]).toEqual([87, "Question 1", "Question 5"]);

    await button(page, "Delete").click();
    await button(page.getByRole("dialog", { name: "Delete 87 items?" }), "Delete").click();
    await page.getByText("1–1 of 1").waitFor();
    await button(page, "Question 3").waitFor();
    expect(await app.call("count_items", { task_id: task.id })).toEqual({ count: 89 });
  });

  test("an unticked item that stops matching is not taken off the count twice", async () => {
    const { app, items, page } = await openDataset(8, "?search=t-1-");
    await field(page, "Select row 1").check();
    await button(page, /^Select all/).click();
    await field(page, "Select row 2").uncheck();
    await page.getByText("3 selected").waitFor();

    await app.call("update_item", { id: items[3].id, metadata: {} });
    // Coming back to the tab reads the page again.
    const comeBack = () => page.evaluate(() => dispatchEvent(new Event("visibilitychange")));
    await expect.poll(() => comeBack().then(() => page.getByText("1–3 of 3").count())).toBe(1);
    await button(page, "Delete").click();
    await page.getByRole("dialog", { name: "Delete 3 items?" }).waitFor();
  });

  test("the pager counts right after items on an earlier page have gone", async () => {
    const { page } = await openDataset(120);
    await field(page, "Select row 1").check();
    await field(page, "Select row 2").check();
    await button(page, "Next page").click();
    await page.getByText("51–100 of 120").waitFor();
    await button(page, "Delete").click();
    await button(page.getByRole("dialog"), "Delete").click();
    await closed(page);
    await page.getByText("49–98 of 118").waitFor();
  });
});
