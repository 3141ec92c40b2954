// @module-tag slow
import { describe, expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { button, expectText, noBrowser, openPage, review } from "../support/browser.ts";
import { startModel } from "../support/model.ts";
import { makeItems, makePrompt, makeTask, makeWorkspace } from "../support/workspace.ts";
import { closed, field } from "./locators.ts";

const closedObject = (properties, required = Object.keys(properties)) => ({
  type: "object",
  properties,
  required,
  additionalProperties: false,
});
const ENTITIES = closedObject({ entities: { type: "array", items: { type: "string" } } });
const itemsOf = async (app, task) => (await app.call("list_items", { task_id: task.id })).items;

async function openEdit(app, task, id) {
  const page = await openPage(app, `/tasks/${task.id}/dataset?item=${id}`);
  await button(page, "Edit").click();
  return page;
}

async function save(page) {
  await button(page, "Save").click();
  await page.getByRole("dialog", { name: "Edit example" }).waitFor({ state: "detached" });
}

describe.skipIf(noBrowser)("the example form", () => {
  test("a task with no items gets a field for each of its prompt's variables", async () => {
    const model = await startModel(() => "Bonjour");
    const app = await startApp({ model });
    const template = "Translate into {{language}}: {{text}}";
    const { task } = await makeWorkspace(app, { items: [], config: { template } });
    const page = await openPage(app, `/tasks/${task.id}`);
    await button(page, "Enter an input").click();
    await field(page, "Text").fill("Hello");
    await button(page, "Run").click();
    await page.getByText("Fill this in.").waitFor();
    await review(page, "try-variables");
    await field(page, "Language").fill("French");
    await button(page, "Run").click();
    await page.getByText("Bonjour").waitFor();
    expect(model.requests.map(({ lastText }) => lastText)).toEqual(["Translate into French: Hello"]);

    await page.goto(`/tasks/${task.id}/dataset`);
    await button(page, "Add example").click();
    await field(page, "Language").waitFor();
  });

  test("a blank item is refused, and an empty list is told apart from no expected output", async () => {
    const app = await startApp();
    const task = await makeTask(app, { output_schema: ENTITIES });
    await makeItems(app, task, [{ input: { text: "Ann", source: "mail" } }]);
    const page = await openPage(app, `/tasks/${task.id}/dataset`);
    await button(page, "Add example").click();
    await field(page, "Text").fill("  ");
    await button(page, "Add").click();
    await page.getByText("Fill in at least one field.").waitFor();
    await field(page, "None: save an empty list").check();
    await review(page, "example-empty-list");
    await field(page, "Text").fill("Nobody here");
    await button(page, "Add").click();
    await closed(page);

    await button(page, "Add example").click();
    await field(page, "Text").fill("Not labelled");
    await button(page, "Add").click();
    await closed(page);
    expect((await itemsOf(app, task)).map(({ expected }) => expected)).toEqual([null, '{"entities":[]}', null]);
  });

  test("a key that the schema doesn't allow is shown, and must be removed before saving", async () => {
    const app = await startApp({ model: await startModel(() => '{"entities": ["Ann"], "mood": "glad"}') });
    const expected = '{"names":["Bo"]}';
    const { task, items } = await makeWorkspace(app, {
      task: { output_schema: ENTITIES },
      items: [{ input: "Bo", expected }],
    });
    const page = await openEdit(app, task, items[0].id);
    await button(page, "Add to Entities").click();
    await field(page, "Entities 1").fill("Bo");
    await button(page, "Save").click();
    await page.getByText("Remove “names”, which the task's schema doesn't allow.").waitFor();
    await review(page, "example-unlisted");
    await button(page, "Remove names").click();
    await save(page);

    await page.goto(`/tasks/${task.id}`);
    await button(page, "Enter an input").click();
    await field(page, "Input").fill("Ann");
    await button(page, "Run").click();
    await button(page, "Save as an example").click();
    await button(page, "Add").click();
    await button(page, "Remove mood").click();
    await button(page, "Add").click();
    await closed(page);
    expect((await itemsOf(app, task)).map(({ expected }) => expected)).toEqual([
      '{"entities":["Bo"]}',
      '{"entities":["Ann"]}',
    ]);
  });

  test("an imported item can be edited, and what was added to it elsewhere meanwhile stays", async () => {
    const app = await startApp();
    const properties = { text: { type: "string" }, urgent: { type: "boolean" }, age: { type: "integer" } };
    const task = await makeTask(app, { input_schema: closedObject(properties, ["text", "urgent"]) });
    const file = "text,Urgent,age,tags,desk\nLate,TRUE,,old,cards\n";
    const upload = await app.call("upload_file", { name: "a.csv" }, { file });
    await app.call("import_items", { task_id: task.id, upload_id: upload.id, mapping: { expected: null } });
    const [{ id }] = await itemsOf(app, task);

    const page = await openEdit(app, task, id);
    await field(page, "Text").fill("Very late");
    await button(page, "Remove old").click();
    await field(page, "Tags").fill("mine");
    await field(page, "Value 1").fill("billing");
    await app.call("update_item", { id, tags: ["old", "theirs"], metadata: { desk: "cards", seen: "yes" } });
    await save(page);
    const { input, tags, metadata } = await app.call("get_item", { id });
    expect({ input, tags, metadata }).toEqual({
      input: { text: "Very late", urgent: true },
      tags: ["theirs", "mine"],
      metadata: { desk: "billing", seen: "yes" },
    });
  });
});

describe.skipIf(noBrowser)("the prompt form", () => {
  test("an edit back to an earlier text says so, and makes a new version once it is named", async () => {
    const app = await startApp();
    const task = await makeTask(app);
    const first = await makePrompt(app, task, { name: "Baseline", system: "Sort it." });
    const second = await makePrompt(app, task, { parent_id: first.id, system: "Sort it well." });
    const page = await openPage(app, `/tasks/${task.id}/prompts/${second.id}`);
    await button(page, "Edit").click();
    expect(await button(page, "Save as a new version").isDisabled()).toBe(true);
    await field(page, "System").fill("Sort it.");
    await expectText(page.getByRole("dialog")).toContain("#1 Baseline has this text already");
    await button(page, "Open that version").waitFor();
    await review(page, "prompt-same-text");
    await field(page, "Name").fill("Back again");
    await button(page, "Save as a new version").click();
    await expectText(page.getByRole("navigation", { name: "Lineage" })).toContain("#3 Back again");
  });
});
