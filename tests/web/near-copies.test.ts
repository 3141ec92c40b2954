// @module-tag slow
import { expect, test } from "vitest";
import { button, noBrowser, openPage, review } from "../support/browser.ts";
import { csvOf, startTransfer } from "../transfer/support.ts";
import { closed, field, link } from "./locators.ts";

test.skipIf(noBrowser)("a person names a group column, is warned of the old splits, and splits again", async () => {
  const app = await startTransfer();
  const file = csvOf("text,label,customer", 120, (at) => `Ticket ${at},billing,Customer ${at % 40}`);
  const { task_id } = await app.importFile("tickets.csv", file);
  const page = await openPage(app, `/tasks/${task_id}/dataset`);
  await button(page, "Import").click();
  const buffer = Buffer.from(`${file}TICKET 0!,billing,Customer 0\n`);
  await field(page, "File to import").setInputFiles({ name: "tickets.csv", mimeType: "text/csv", buffer });
  await field(page, "Use of the column customer").selectOption("Group");
  await page.getByText("1 row repeats an earlier row").waitFor();
  await review(page, "import-group");
  await button(page, "Import 121 items").click();
  await page.getByText("It is now in the file's group").waitFor();

  await page.goto(new URL(`/tasks/${task_id}`, page.url()).href);
  const warning = page.getByText(/items have a near copy, or an item of the same group, in another split/);
  await warning.waitFor();
  await review(page, "task-split-overlap");
  await link(page, "See one").click();
  await page.getByText(/^Group: Customer \d+$/).waitFor();
  await review(page, "item-group");
  await page.goBack();
  await button(page, "Split again").click();
  await button(page.getByRole("dialog"), "Split again").click();
  await closed(page);
  await warning.waitFor({ state: "detached" });
  expect(await app.call("get_split_overlap", { task_id })).toMatchObject({ items: 0 });
});
