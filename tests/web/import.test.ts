// @module-tag slow
import { describe, expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { button, noBrowser, openPage, review } from "../support/browser.ts";
import { makeTask } from "../support/workspace.ts";
import { workbook } from "../transfer/support.ts";
import { field } from "./locators.ts";

async function chooseFile(app, name: string, content) {
  const task = await makeTask(app);
  const page = await openPage(app, `/tasks/${task.id}/dataset`, { expectedErrors: /400/ });
  await button(page, "Import").click();
  await field(page, "File to import").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
  return { task, page };
}

describe.skipIf(noBrowser)("the import dialog", () => {
  test("a workbook's tables are offered to choose from", async () => {
    const table = [
      ["text", "label"],
      ["Late", "cards"],
      ["Twice", "billing"],
    ];
    const { page } = await chooseFile(
      await startApp(),
      "log.xlsx",
      await workbook(["May", table], ["June", table.slice(0, 2)]),
    );
    await field(page, "Table to import").waitFor();
    await review(page, "import-tables");
    await field(page, "Table to import").selectOption("May");
    await button(page, "Import 2 items").waitFor();
    await field(page, "Table to import").selectOption("June");
    await button(page, "Import 1 item").click();
    await page.getByText("Added 1 item").waitFor();
  });

  test("Cancel stops an import that is under way, and nothing is added", async () => {
    const app = await startApp();
    const { task, page } = await chooseFile(app, "a.csv", "text,label\nLate,cards\n");
    await button(page, "Import 1 item").waitFor();
    // Holds the import after its last row has been read, just before it would commit.
    const { dispatcher } = app.wired();
    const operation = dispatcher.operations.import_items;
    const { run } = operation;
    let [held, ended] = [false, undefined];
    operation.run = (input, context) => {
      const commit = async (work) => {
        held = true;
        await expect.poll(() => context.signal.aborted).toBe(true);
        return context.commit(work);
      };
      ended = run(input, { ...context, commit });
      return ended;
    };

    await button(page, "Import 1 item").click();
    await expect.poll(() => held).toBe(true);
    await button(page, "Cancel").click();
    await page.getByText("Cancelled the import").waitFor();
    await expect(ended).rejects.toBeDefined();
    expect(await app.call("count_items", { task_id: task.id })).toEqual({ count: 0 });
  });
});
