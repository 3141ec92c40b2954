// @module-tag slow
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import {
  button,
  chooseFromMenu,
  expectNoOverflow,
  expectText,
  noBrowser,
  openPage,
  review,
  screenshot,
} from "../support/browser.ts";
import { tempDir } from "../support/files.ts";
import { publicData } from "../support/requirements.ts";
import { makeItems, makeTask, numberedItems } from "../support/workspace.ts";
import { closed, field, holdNext } from "./locators.ts";

const kiln = publicData("kiln-demo");
const banking = publicData("banking77");

const rowsOf = (page) => page.getByRole("table", { name: "Items" }).locator("tbody tr");

async function openDataset(items: object[], fields = {}, options = {}) {
  const app = await startApp();
  const task = await makeTask(app, fields);
  await makeItems(app, task, items);
  const page = await openPage(app, `/tasks/${task.id}/dataset`, options);
  const stored = async (filter = {}) =>
    (await app.call("list_items", { task_id: task.id, limit: 500, ...filter })).items;
  return { app, task, page, stored };
}

const TICKET = {
  type: "object",
  required: ["subject", "amount", "urgent", "customer"],
  properties: {
    subject: { type: "string", minLength: 3, description: "The first line of the ticket." },
    amount: { type: "integer", minimum: 0 },
    urgent: { type: "boolean" },
    references: { type: "array", items: { type: "string", title: "Reference", pattern: "^R\\d+$" } },
    customer: { $ref: "#/$defs/person" },
    agent: { $ref: "#/$defs/person" },
  },
  $defs: {
    person: {
      type: "object",
      required: ["name", "age"],
      properties: { name: { type: "string" }, age: { anyOf: [{ type: "number" }, { type: "null" }] } },
    },
  },
};
const VERDICT = { type: "object", required: ["queue"], properties: { queue: { enum: ["billing", "cards"] } } };

describe.skipIf(noBrowser)("the example dialog", () => {
  test("a structured example is entered field by field, with each problem shown beside its field", async () => {
    const { page, stored } = await openDataset([], { input_schema: TICKET, output_schema: VERDICT });
    await page.getByText("No items yet").waitFor();
    await review(page, "dataset-empty");
    await button(page, "Add example").click();
    const dialog = page.getByRole("dialog");

    await field(dialog, "Amount").fill("12.5");
    await page.keyboard.press("Tab");
    await expectText(dialog).toContain("Enter a whole number.");
    await button(dialog, "Add to References").click();
    await field(dialog, "Reference 1").fill("17");
    await button(dialog, "Add").click();
    await expectText(dialog.locator("p.text-error")).toBe(
      ["Fill this in.", "Enter a whole number.", "Choose one.", "Must match the pattern ^R\\d+$", "Fill this in."].join(
        "\n",
      ),
    );
    await review(page, "example-dialog");

    // The first field with a problem has the focus.
    await page.keyboard.type("Charged twice");
    await field(dialog, "Amount").fill("12");
    await field(dialog, "Urgent").selectOption("No");
    await field(dialog, "Reference 1").fill("R17");
    await field(dialog.getByRole("group", { name: "Customer" }), "Name").fill("007");
    await field(dialog, "Queue").selectOption("billing");
    await field(dialog, "Tags").fill("hard, refund");
    await page.keyboard.press("ControlOrMeta+Enter");
    await closed(page);

    const [item] = await stored();
    expect(item.input).toEqual({
      subject: "Charged twice",
      amount: 12,
      urgent: false,
      references: ["R17"],
      customer: { name: "007", age: null },
    });
    expect(item).toMatchObject({ expected: '{"queue":"billing"}', tags: ["hard", "refund"] });
    await expectText(rowsOf(page)).toContain("Queue: billing");
  });

  test("an edit changes only what was touched", async () => {
    const input = {
      subject: "Late card",
      amount: 3,
      urgent: true,
      references: [],
      customer: { name: "Ann", age: 40 },
      extra: [1],
    };
    const expected = '{ "queue": "cards", "id": 9007199254740993 }';
    const metadata = { tone: "dry", old: "x", id: "007", tries: 2, none: null, trace: { ms: 3 } };
    const { page, stored } = await openDataset([{ input, expected, metadata }], {
      input_schema: TICKET,
      output_schema: VERDICT,
    });
    await rowsOf(page).getByRole("button").press("Enter");
    await button(page, "Edit").waitFor();
    await review(page, "item-drawer");
    await button(page, "Edit").click();
    await field(page, "Amount").fill("4");
    await field(page, "Value 1").fill("warm");
    await button(page, "Remove metadata 2").click();
    await button(page, "Add metadata").click();
    await field(page, "Name 6").fill("tone");
    await button(page, "Save").click();
    await page.getByText("This name is taken.").waitFor();
    await review(page, "item-metadata");
    await field(page, "Name 6").fill("hint");
    await button(page, "Save").click();
    await expect.poll(async () => (await stored())[0].input).toEqual({ ...input, amount: 4 });
    expect((await stored())[0].expected).toBe(expected);
    expect((await stored())[0].metadata).toEqual({ ...metadata, tone: "warm", old: undefined, hint: "" });
  });

  test("a plain task takes a text or a chat, and a dialog with unsaved work survives one Escape", async () => {
    const { page, stored } = await openDataset([]);
    await button(page, "Add example").click();
    await field(page, "Input").fill("Where is my card?");
    await page.keyboard.press("Escape");
    await page.getByText("Press Escape again to discard").waitFor();
    await button(page, "Add").click();
    await closed(page);

    await button(page, "Add example").click();
    await page.getByRole("radio", { name: "Chat" }).check();
    await field(page, "Content").fill("Hello");
    await button(page, "Add").click();
    await closed(page);
    expect((await stored()).map(({ input }) => input)).toEqual([
      "Where is my card?",
      [{ role: "user", content: "Hello" }],
    ]);
    expect(await page.evaluate(() => document.activeElement.textContent)).toBe("Add example");
  });
});

describe.skipIf(noBrowser)("the dataset", () => {
  test("a file is previewed, remapped and imported, and a wrong encoding can be put right", async () => {
    const { page, stored } = await openDataset([], {}, { expectedErrors: /400/ });
    await button(page, "Import").click();
    await review(page, "import-choose");
    const buffer = Buffer.from("question;desk;note\nCafé charge;billing;007\nLost card;cards;x\n;cards;y\n", "latin1");
    await field(page, "File to import").setInputFiles({ name: "tickets.csv", mimeType: "text/csv", buffer });
    await expectText(page.getByRole("alert")).toContain("UTF-8");
    await field(page, "Encoding").selectOption("windows-1252");

    await field(page, "Use of the column desk").selectOption("Expected output");
    await field(page, "Use of the column note").selectOption("Keep as metadata");
    await button(page, "Import 2 items").waitFor();
    await expectText(page.getByRole("dialog")).toMatch(/1 row skipped.*Line 4/);
    await review(page, "import-preview");
    expect(await stored()).toEqual([]);
    await button(page, "Import 2 items").click();
    await page.getByText("Added 2 items").waitFor();
    await review(page, "import-done");
    expect(await stored()).toMatchObject([
      { input: "Café charge", expected: "billing", metadata: { note: "007" } },
      { input: "Lost card" },
    ]);
  });

  test("a preview of chats shows how each ends, and what its last turn becomes", async () => {
    const { page, stored } = await openDataset([]);
    const messages = [
      { role: "system", content: "You are ShopBot." },
      { role: "user", content: "Where is my refund?" },
      { role: "assistant", content: "I do not know." },
    ];
    const buffer = Buffer.from(JSON.stringify({ messages, rating: "fail", topic: "refund" }));
    await button(page, "Import").click();
    await field(page, "File to import").setInputFiles({ name: "log.jsonl", mimeType: "text/plain", buffer });
    await expectText(page.getByRole("dialog")).toMatch(/Where is my refund\?\s*I do not know\./);
    const use = field(page, "Use of each chat's last turn");
    await expectText(use.locator("option:checked")).toBe("Logged output");
    await review(page, "import-chats");
    await use.selectOption("Expected output");
    await button(page, "Import 1 item").click();
    await page.getByText("Added 1 item").waitFor();
    expect(await stored()).toMatchObject([{ input: messages.slice(0, 2), expected: "I do not know.", output: null }]);
  });

  test("items are paged, filtered, tagged, moved, exported, split again and deleted", async () => {
    const items = numberedItems(120, () => ({ split: "train", output: "Reply" }));
    const { page, stored } = await openDataset(items, {}, { expectedErrors: /ERR_FAILED/ });
    await button(page, "Rate outputs").click();
    await page.getByText("1 of 50+").waitFor();
    const more = await holdNext(page, "**/api/items?*cursor=*");
    for (let skipped = 0; skipped < 50; skipped++) await page.keyboard.press("ArrowRight");
    await (await more.held).abort();
    await button(page, "Try again").click();
    await page.getByText("51 of 100+").waitFor();
    await button(page, "Close").click();

    await button(page, "Next page").click();
    await expectText(rowsOf(page).first()).toContain("Question 50");
    await page.getByText("51–100 of 120").waitFor();

    await field(page, "Search items").fill("question 11");
    await page.getByText("1–11 of 11").waitFor();
    await field(page, "Select row 1").check();
    await button(page, "Select all 11").click();
    await review(page, "dataset-selected");
    await button(page, "Tag").click();
    await page.keyboard.type("11%cash");
    await review(page, "bulk-tag");
    await page.keyboard.press("Enter");
    await closed(page);
    expect(await stored({ tag: "11%cash" })).toHaveLength(11);

    await field(page, "Search items").fill("");
    await page.getByText("1–50 of 120").waitFor();
    await field(page, "Tag").selectOption("11%cash (11)");
    await page.getByText("1–11 of 11").waitFor();
    await field(page, "Select row 1").check();
    await field(page, "Select row 3").check();
    await button(page, "Move").click();
    await page.getByRole("dialog").getByRole("radio", { name: "Test" }).check();
    await review(page, "bulk-move");
    await button(page, "Move to test").click();
    await page.getByRole("radio", { name: "Test 2" }).check();
    await page.reload();
    await page.getByText("1–2 of 2").waitFor();

    const download = page.waitForEvent("download");
    await chooseFromMenu(page, "Dataset actions", "Export the matching items as CSV");
    expect(readFileSync(await (await download).path(), "utf8").match(/Question \d+/g)).toEqual([
      "Question 11",
      "Question 111",
    ]);

    await field(page, "Select this page").check();
    await button(page, "Question 11").click();
    await button(page.getByRole("dialog"), "Delete").click();
    await button(page.getByRole("dialog", { name: "Delete 1 item?" }), "Delete").click();
    await page.getByText("1 selected").waitFor();
    await button(page, "Delete").click();
    await review(page, "items-delete");
    await button(page.getByRole("dialog"), "Delete").click();
    await page.getByText("No item matches").waitFor();

    await chooseFromMenu(page, "Dataset actions", "Change the split");
    await field(page, "Train %").fill("0");
    await page.getByText("Adds up to 60%").waitFor();
    await review(page, "resplit");
    await field(page, "Val %").fill("100");
    await field(page, "Test %").fill("0");
    await button(page, "Split again").click();
    await page.getByRole("radio", { name: "Val 118" }).check();

    await field(page, "Tag").selectOption("Any tag");
    for (const shown of ["1–50 of 118", "51–100 of 118"]) {
      await page.getByText(shown).waitFor();
      await page.locator("[inert]").waitFor({ state: "detached" });
      await button(page, "Next page").click();
    }
    await page.getByText("Question 119").waitFor();
    await field(page, "Select this page").check();
    await button(page, "Delete").click();
    await button(page.getByRole("dialog"), "Delete").click();
    await page.getByText("51–100 of 100").waitFor();
  });

  test("outputs are rated from the keyboard, and going back changes a rating", async () => {
    const logged = (index) => ({ output: `Reply ${index}`, metadata: { policy: "Be kind" } });
    const items = numberedItems(3, (index) => ({ ...logged(index), ...(index > 0 && { expected: null }) }));
    const { app, page, stored } = await openDataset(items);
    await button(page, "Rate outputs").click();
    const dialog = page.getByRole("dialog");
    const press = async (key: string, on: string) => {
      await dialog.getByText(on).waitFor();
      await page.keyboard.press(key);
    };
    await press("p", "Reply 0");
    await press("ArrowLeft", "Reply 1");
    await dialog.getByRole("button", { name: "Pass", pressed: true }).waitFor();
    await review(page, "rate");
    await press("f", "Reply 0");
    await press("ArrowRight", "Reply 1");
    await dialog.getByText("Reply 2").waitFor();
    await field(page, "Reason").pressSequentially("fair, polite");
    await press("Enter", "Be kind");
    await press("p", "Reply 2");
    await press("Escape", "That was the last one");
    await expect
      .poll(async () => (await stored()).map(({ rating }) => rating?.scores))
      .toEqual([{ overall: 0 }, undefined, { overall: 1 }]);
    expect((await app.call("get_item", { id: (await stored())[2].id })).ratings[0].note).toBe("fair, polite");
    await field(page, "Ratings").selectOption("Outputs to rate");
    await expectText(rowsOf(page)).toMatch(/^Question 1[^\n]*$/);
    await page.setViewportSize({ width: 768, height: 900 });
    await page.getByRole("columnheader", { name: "Expected output" }).waitFor({ state: "hidden" });
    await page.getByRole("cell", { name: "Reply 1" }).waitFor();
    await screenshot(page, "dataset-narrow");
  });

  test.skipIf(!banking)("Banking77's test file imports with the proposed mapping", async () => {
    const { page } = await openDataset([], { name: "Banking77" });
    await button(page, "Import").click();
    await field(page, "File to import").setInputFiles(join(banking, "test.csv"));
    await button(page, "Import 3,080 items").waitFor();
    await screenshot(page, "banking-preview");
    await button(page, "Import 3,080 items").click();
    await button(page, "Done").click();
    await page.getByText("1–50 of 3,080").waitFor();
    await screenshot(page, "banking-dataset");
  });

  test.skipIf(!kiln)("a Kiln project is imported from its folder, and its pages hold together", async () => {
    const page = await openPage(await startApp(), "/tasks");
    await button(page, "Import a Kiln project").click();
    await review(page, "kiln-dialog");
    const folder = tempDir();
    execFileSync("tar", ["xzf", join(kiln, "project.tar.gz"), "-C", folder]);
    await field(page, "Folder").fill(join(folder, "end_to_end_project_demo"));
    await page.keyboard.press("Enter");
    await button(page, "Done").waitFor({ timeout: 90_000 });
    await review(page, "kiln-imported");
    await button(page, "Done").click();
    await expectText(page.getByRole("table", { name: "Tasks" })).toContain("1,272");

    const visit = async (link: string, shown: string | RegExp) => {
      await page.getByRole("link", { name: link, exact: true }).click();
      await page.getByText(shown).first().waitFor();
      await expectNoOverflow(page);
    };
    await visit("Overview", "Try it");
    await visit("Evals", "31 run configs");
    await page.getByRole("link", { name: "Issue - Correctness" }).click();
    await expectText(page.getByRole("row", { name: "Jolly Dolphin" })).toContain("76.7%");
    await visit("Prompts", "Run configs that use it");
    await visit("Run configs", "Output limit");
    await visit("Dataset", "1–50 of 1,272");
    await field(page, "Ratings").selectOption("Rated");
    await page.getByText("1–34 of 34").waitFor();
    await rowsOf(page).getByRole("button").first().click();
    await page.getByText("Rating of the logged output").waitFor();
    await review(page, "kiln-item");
  });
});
