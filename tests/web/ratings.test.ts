// @module-tag slow
import { describe, expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { button, expectText, noBrowser, openPage, review } from "../support/browser.ts";
import { makeItems, makeTask, numberedItems } from "../support/workspace.ts";
import { holdRequests } from "./assistant/support.ts";
import { field } from "./locators.ts";

const rowsOf = (page) => page.getByRole("table", { name: "Items" }).locator("tbody tr");

async function openOutputs(count: number, prepare = async (_app, _task, _items) => {}) {
  const app = await startApp();
  const task = await makeTask(app);
  await makeItems(
    app,
    task,
    numberedItems(count, (index) => ({ output: `Reply ${index}` })),
  );
  const stored = async () => (await app.call("list_items", { task_id: task.id, limit: 500 })).items;
  await prepare(app, task, await stored());
  const page = await openPage(app, `/tasks/${task.id}/dataset`);
  const values = async () => (await stored()).map(({ rating }) => rating?.values[0].value);
  return { app, page, dialog: page.getByRole("dialog"), stored, values };
}

describe.skipIf(noBrowser)("rating outputs", () => {
  test("no key is lost while items load or the select has the focus, and stars leave passes as they are", async () => {
    const { page, dialog, values } = await openOutputs(8);
    await button(page, "Rate outputs").click();
    await dialog.getByText("Reply 0").waitFor();
    const release = await holdRequests(page, /\/api\/items\/item/);
    await page.keyboard.type("pfppf");
    release();
    await field(page, "Score").focus();
    await field(page, "Score").selectOption("Overall, in stars");
    await page.keyboard.type("41");
    await expect.poll(values).toEqual([1, 0, 1, 1, 0, 4, 1, undefined]);
    await page.keyboard.press("Escape");
    await expectText(rowsOf(page).nth(0)).toContain("Pass");
    await expect.poll(() => rowsOf(page).getByLabel("stars").count()).toBe(2);

    await page.reload();
    await button(page, "Rate outputs").click();
    await expectText(dialog).toContain("Press 1 to 5");
  });

  test("a skipped output's reason waits, and its drawer rates it for each eval apart", async () => {
    const { app, page, dialog, stored } = await openOutputs(2, async (app, { id: task_id }) => {
      for (const name of ["Accuracy", "Politeness"]) await app.call("create_eval", { task_id, name });
    });
    await button(page, "Rate outputs").click();
    await dialog.getByText("Reply 0").waitFor();
    await field(page, "Reason").fill("Ask legal");
    await button(page, "Skip this output").click();
    await dialog.getByText("Reply 1").waitFor();
    await page.reload();

    await rowsOf(page).getByText("Question 0").click();
    expect(await field(page, "Reason").inputValue()).toBe("Ask legal");
    await button(dialog.getByRole("group", { name: "Accuracy: Correct" }), "Pass").click();
    await button(dialog.getByRole("group", { name: "Politeness: Correct" }), "Fail").click();
    await expect
      .poll(async () => (await app.call("get_item", { id: (await stored())[0].id })).ratings)
      .toMatchObject([{ scores: { correct: 1, "correct (Politeness)": 0 }, note: "Ask legal" }]);
    await expectText(dialog.getByRole("status")).toBe("Saved");
    await review(page, "rating-drawer");
  });

  test("bare numbers show as neither a pass nor stars, until the person says which they are", async () => {
    const { page, dialog } = await openOutputs(2, async (app, _task, items) => {
      for (const [index, overall] of [1, 4].entries())
        await app.call("rate_output", { item_id: items[index].id, scores: { overall } });
    });
    await expect.poll(() => rowsOf(page).getByLabel("no scale").count()).toBe(2);
    await button(page, "Set the scale").click();
    await field(page, "Scale").selectOption("Stars");
    await review(page, "rating-scale");
    await button(dialog, "Set the scale").click();
    await expect.poll(() => rowsOf(page).getByLabel("stars").count()).toBe(2);
    await button(page, "Set the scale").waitFor({ state: "detached" });
  });
});
