// @module-tag slow
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { button, chooseFromMenu, expectText, noBrowser, openPage, review } from "../support/browser.ts";
import { startModel } from "../support/model.ts";
import { makeItems, makeProject, makePrompt, makeRunConfig, makeTask, makeWorkspace } from "../support/workspace.ts";
import { closed, field, link } from "./locators.ts";

describe.skipIf(noBrowser)("the frame", () => {
  test("a browser without the token is told how to get in", async () => {
    const page = await openPage(await startApp(), "/tasks", { signedIn: false, expectedErrors: /401/ });
    await expectText(page.getByRole("main")).toContain("whetstone open");
    await review(page, "signed-out");
  });

  test("a project is made, renamed and deleted, and the chosen theme outlasts a reload", async () => {
    const app = await startApp();
    const page = await openPage(app, "/tasks");
    await page.getByText("No tasks yet").waitFor();
    await review(page, "tasks-empty");

    await page.getByRole("button", { name: /^Project:/ }).press("Enter");
    await page.getByRole("menu").waitFor();
    await review(page, "project-menu");
    await page.getByRole("menuitem", { name: "New project" }).press("Enter");
    await review(page, "project-dialog");
    await page.keyboard.type("Suport");
    await page.keyboard.press("Enter");
    await button(page, "Project: Suport").waitFor();

    await chooseFromMenu(page, "Project actions", "Edit project");
    await field(page, "Name").fill("Support");
    await page.keyboard.press("Enter");
    await button(page, "Project: Support").waitFor();

    await chooseFromMenu(page, "Project actions", "Delete project");
    await review(page, "project-delete");
    await button(page, "Delete project").click();
    await button(page, "Project: Whetstone").waitFor();
    expect((await app.call("list_projects")).items).toEqual([]);

    await chooseFromMenu(page, "Theme", "Dark");
    await page.reload();
    await page.getByText("No tasks yet").waitFor();
    expect(await page.evaluate(() => getComputedStyle(document.documentElement).colorScheme)).toBe("dark");
  });

  test("a link to a task selects its project, and a wrong address or a failed read says so", async () => {
    const app = await startApp();
    await makeTask(app, { project_id: (await makeProject(app)).id });
    const { id: project_id } = await makeProject(app, { name: "Search" });
    const [ranking, spelling] = [
      await makeTask(app, { project_id, name: "Ranking" }),
      await makeTask(app, { project_id, name: "Spelling" }),
    ];
    const page = await openPage(app, `/tasks/${spelling.id}/dataset`, { expectedErrors: /404|ERR_FAILED/ });
    await button(page, "Project: Search").waitFor();
    await chooseFromMenu(page, "Task: Spelling", "Ranking");
    await page.waitForURL(`/tasks/${ranking.id}/dataset`);

    await page.goto("/tasks/task_gone");
    await expectText(page.getByRole("alert")).toContain("There is no task");
    await page.goto("/nowhere");
    await page.getByText("There is no page at this address").waitFor();

    await page.route("**/api/jobs?*", (route) => route.abort());
    await page.route("**/api/jobs", (route) => route.abort());
    await page.getByRole("link", { name: "Jobs" }).click();
    await expectText(page.getByRole("alert")).toContain("can't be reached");
    await review(page, "failed-read");
    await page.unrouteAll();
    await button(page, "Try again").click();
    await page.getByText("No jobs yet").waitFor();

    await page.route("**/api/tasks?*", (route) => route.abort());
    await page.reload();
    await page.getByText(/^Part of this page could not be loaded\. .*can't be reached/).waitFor();
    await page.unrouteAll();

    for (const listing of ["projects", "tasks"]) {
      await page.route(`**/api/${listing}?*`, (route) => route.abort());
      await page.goto("/tasks");
      await expectText(page.getByRole("alert")).toContain("can't be reached");
      if (listing === "tasks") await button(page, "Project: Search").waitFor();
      // Its dialog would say that there are no tasks to lose.
      expect(await button(page, "Project actions").count()).toBe(0);
      await page.unrouteAll();
    }
  });

  test("a read gives up after ten seconds", async () => {
    const page = await openPage(await startApp(), "/tasks");
    await page.clock.install();
    await page.route("**/api/jobs", () => {});
    const asked = page.waitForRequest("**/api/jobs");
    await page.getByRole("link", { name: "Jobs" }).click();
    await page.clock.runFor(1_000);
    await asked;
    await page.clock.fastForward(10_000);
    await expectText(page.getByRole("alert")).toContain("did not answer within 10 seconds");
  });
});

describe.skipIf(noBrowser)("tasks", () => {
  test("a schema is built from fields, and editing it keeps the keywords that have no control", async () => {
    const app = await startApp();
    const page = await openPage(app, "/tasks");
    await button(page, "New task").click();
    await field(page, "Name").fill("Triage");
    await field(page, "Instruction").fill("Sort the ticket.");
    const output = page.getByRole("group", { name: "Output", exact: true });
    await output.getByRole("radio", { name: "Fields" }).check();
    await button(page, "Create task").click();
    await expectText(output).toContain("Give every field a name.");

    await field(output, "Field name").fill("queue");
    await field(output, "Type").selectOption("Choice");
    await output.getByLabel("Choices").fill("billing\n cards \n");
    await button(output, "Add field").click();
    const second = output.getByRole("group", { name: "Field 2" });
    await field(second, "Field name").fill("amounts");
    await field(second, "Type").selectOption("Number");
    await field(second, "List").check();
    await field(second, "Required").uncheck();
    await review(page, "task-dialog");
    await button(page, "Create task").click();
    await expectText(page.getByRole("main")).toContain("list of number, optional");

    const [{ id, output_schema }] = (await app.call("list_tasks")).items;
    expect(output_schema).toEqual({
      type: "object",
      properties: {
        queue: { type: "string", enum: ["billing", "cards"] },
        amounts: { type: "array", items: { type: "number" } },
      },
      required: ["queue"],
      additionalProperties: false,
    });

    const properties = {
      amounts: { type: "array", items: { type: "number", minimum: 0 }, maxItems: 3 },
      either: { anyOf: [{ type: "string" }, { type: "number" }], description: "Text or a number" },
    };
    await app.call("update_task", { id, output_schema: { type: "object", title: "Verdict", properties } });
    await page.reload();
    await button(page, "Edit").click();
    await field(output, "Required").first().check();
    await button(page, "Save").click();
    await closed(page);
    expect((await app.call("get_task", { id })).output_schema).toEqual({
      type: "object",
      title: "Verdict",
      properties,
      required: ["amounts"],
    });

    await chooseFromMenu(page, "Task actions", "Delete task");
    await review(page, "task-delete");
    await button(page, "Delete task").click();
    await page.getByText("No tasks yet").waitFor();
  });

  test("a run config is tried on one input, and its answer saved as an example", async () => {
    const model = await startModel(({ lastText }) => ({
      text: `<b>${lastText.length}</b> letters`,
      reasoning: "Counting.",
    }));
    const app = await startApp({ model });
    const { task } = await makeWorkspace(app, { items: [] });
    const page = await openPage(app, `/tasks/${task.id}`);
    await button(page, "Enter an input").click();
    await page.keyboard.type("My card is late");
    await page.keyboard.press("ControlOrMeta+Enter");
    await page.getByText("<b>15</b> letters").waitFor();
    await review(page, "task-try");

    await button(page, "Save as an example").click();
    await button(page, "Add").click();
    await page.getByText("Added the example").waitFor();
    expect((await app.call("list_items", { task_id: task.id })).items).toMatchObject([
      { input: "My card is late", expected: "<b>15</b> letters" },
    ]);
  });
});

/** Coming back to the tab reads the page again, which then lists what was made elsewhere. */
const expectAfterRefocus = (page, name: string) =>
  expect
    .poll(async () => {
      await page.evaluate(() => dispatchEvent(new Event("visibilitychange")));
      return page.locator("main").textContent();
    })
    .toContain(name);

describe.skipIf(noBrowser)("prompts and run configs", () => {
  test("an edit is a new version, shown with its lineage, its changed words and its maker", async () => {
    const app = await startApp();
    const task = await makeTask(app);
    const quoted = "I was charged twice for the same coffee at the airport this morning, please help";
    await makeItems(app, task, [{ input: { text: quoted }, split: "test" }]);
    await makePrompt(app, task, { name: "Baseline", system: "Name the category of the ticket." });
    const page = await openPage(app, `/tasks/${task.id}/prompts`, { expectedErrors: /400/ });

    await button(page, "Edit").click();
    await field(page, "System").fill("Name the queue of the ticket.");
    await makePrompt(app, task, { name: "Made meanwhile", system: "Sort it." });
    await expectAfterRefocus(page, "Made meanwhile");
    await field(page, "User message").fill("{{body}}");
    await field(page, "Name").fill("Queues");
    await button(page, "Save as a new version").click();
    await expectText(page.getByRole("alert")).toContain("Their columns are: text");
    await review(page, "prompt-dialog");
    await field(page, "User message").fill("Ticket: ");
    await button(page, "{{text}}").click();
    await button(page, "Save as a new version").click();

    await expectText(page.locator("del")).toBe("category");
    await expectText(page.locator("ins")).toBe("queue\nTicket: {{text}}");
    await expectText(page.getByRole("navigation", { name: "Lineage" })).toMatch(/#1 Baseline.*#3 Queues/);
    await expectText(page.getByRole("main")).toContain("#3 · You");

    const conversation = await app.call("create_conversation");
    await app.call("update_conversation", { id: conversation.id, title: "Tune the triage" });
    const edit = {
      task_id: task.id,
      parent_id: page.url().split("/").at(-1),
      name: "With an example",
      system: `Name the queue. "${quoted}" is billing.`,
    };
    const tuned = await app.asAgent("create_prompt", edit, { conversation_id: conversation.id });
    await page.goto(`/tasks/${task.id}/prompts/${tuned.id}`);
    await page.getByRole("link", { name: "Tune the triage" }).waitFor();
    await page.getByRole("link", { name: "Test item 1" }).waitFor();
    await review(page, "prompts");
  });

  test("a run config is made with a skill, edited, made the default and exported", async () => {
    const app = await startApp({ model: await startModel() });
    const task = await makeTask(app);
    await app.call("create_skill", {
      document: "---\nname: refunds\ndescription: The rules for refunds\n---\nBe fair.",
    });
    const page = await openPage(app, `/tasks/${task.id}/run-configs`);
    await button(page, "New run config").click();
    await field(page, "Model").fill("custom/task");
    await field(page, "Temperature").fill("0.7");
    await field(page, "Top p").fill("0.9");
    await page.getByRole("checkbox", { name: "refunds" }).check();
    await review(page, "run-config-dialog");
    await makePrompt(app, task, { name: "Another prompt", system: "Sort it." });
    await expectAfterRefocus(page, "Another prompt");
    await button(page, "Create run config").click();

    await button(page, "Edit").waitFor();
    await link(page, "Run configs").click();
    await button(page, "Edit").click();
    await field(page, "Temperature").fill("0");
    await field(page, "Top p").clear();
    await makeRunConfig(app, task, { name: "Made meanwhile" });
    await expectAfterRefocus(page, "Made meanwhile");
    await field(page, "Name").fill("Cold");
    await button(page, "Save as a new version").click();
    await page.getByText("was: 0.7").waitFor();
    await button(page, "Make default").click();
    await expectText(page.getByRole("list", { name: "Versions" })).toContain("ColdDefault");
    await review(page, "run-configs");

    const { default_run_config_id: id } = await app.call("get_task", { id: task.id });
    const edited = await app.call("get_run_config", { id });
    expect(edited).toMatchObject({ name: "Cold", skills: [{ name: "refunds" }] });
    expect(edited.parameters).toEqual({ temperature: 0 });
    const [file] = await Promise.all([page.waitForEvent("download"), button(page, "Export as JSON").click()]);
    expect(readFileSync(await file.path(), "utf8")).toContain(task.instruction);
  });
});
