// @module-tag slow
import { resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { functionAt, makeAppEval, startEndpoint, startWorkbench } from "../apps/support.ts";
import { button, expectText, noBrowser, openPage, review } from "../support/browser.ts";
import { makeItems, makeTask } from "../support/workspace.ts";
import { addressOf, closed, field, link, row } from "./locators.ts";

describe.skipIf(noBrowser)("apps", () => {
  test("an endpoint is set up, tried, mended, opened to agents and deleted", async () => {
    const endpoint = await startEndpoint(({ json }) => ({
      reply: `<b>${json().system}</b> ${json().q}`,
      sources: [{ text: "Returns take 45 days." }],
    }));
    const workbench = await startWorkbench();
    const page = await openPage(workbench, "/apps", { expectedErrors: /status of (400|424)/ });
    await button(page, "Set up an app").click();
    await field(page, "Name").fill("Support bot");
    await field(page, "Address").fill(`${endpoint.url}/ask`);
    await field(page, "Headers").fill("Authorization: Bearer very-secret");
    await field(page, "Body").fill('{"q": {{input}}, "system": "{{prompts.answer}}"}');
    await button(page, "Save").click();
    await expectText(page.getByRole("alert")).toContain('no prompt named "answer"');
    await button(page, "Add a prompt").click();
    await field(page, "Name of prompt 1").fill("answer");
    await field(page, "Text of prompt 1").fill("Be brief.");
    await review(page, "app-dialog");
    await button(page, "Save").click();
    await closed(page);

    await field(page, "Input").fill("Hello?");
    await button(page, "Run").click();
    await expectText(page.getByRole("alert")).toContain("Its fields are: reply, sources.");
    const [{ id }] = (await workbench.call("list_apps")).items;
    await button(page, "Edit").click();
    expect(await field(page, "Headers").inputValue()).toBe("Authorization: {{secrets.Authorization}}");
    await workbench.call("update_app", { id, version: "from another tab" });
    await page.getByText("Paths into its answer").click();
    await field(page, "Path to the output").fill("reply");
    await field(page, "Path to the passages").fill("sources[*].text");
    await button(page, "Save").click();
    await closed(page);
    await button(page, "Run").click();
    await expectText(page.locator("form")).toMatch(/<b>Be brief.<\/b> Hello\?.*Returns take 45 days/);
    expect(endpoint.requests.at(-1).headers.authorization).toBe("Bearer very-secret");

    await button(page, "Open to agents").click();
    await button(page, "Close to agents").waitFor();
    expect(await workbench.asAgent("get_app", { id })).toMatchObject({ version: "from another tab", program: null });
    await expectText(page.getByRole("main")).toMatch(
      /can reveal the test split.*In dollarsCovers only the cost that the app/,
    );
    await review(page, "app");
    await button(page, "Delete Support bot").click();
    await button(page, "Delete").click();
    await page.getByText("No apps yet").waitFor();
  });

  test("an app is run from the run dialog, an item shows its passages, and its prompt gets a new version", async () => {
    const workbench = await startWorkbench();
    const task = await makeTask(workbench);
    await makeItems(workbench, task, [{ input: "How much is a tune-up?", expected: "$65", split: "val" }]);
    const program = functionAt(resolve("examples/rag-typescript/bot.ts"), { name: "answer" });
    await workbench.call("create_app", { name: "Bike bot", program, prompts: { answer: "Use the passages." } });
    const evaluation = await workbench.call("create_eval", {
      task_id: task.id,
      name: "Right",
      judge: { type: "contains" },
    });
    const page = await openPage(workbench, addressOf({ task, evaluation }));
    await button(page, "Run").first().click();
    await button(page, "New run config").click();
    await field(page, "Call your app").check();
    await button(page, "Create run config").click();
    await page.getByText("The app declares no cost").waitFor();
    await review(page, "app-run-dialog");
    await button(page, "Start job").click();
    await expectText(row(page, "#1")).toContain("#1 · App: Bike bot");

    await page.goto(addressOf({ task, evaluation }, "/items"));
    await page.getByText("A basic tune-up costs $40.").click();
    await page.getByText("Called search").click();
    await expectText(page.getByRole("dialog")).toMatch(/Retrieved passages.*Tune-ups \(archived\).*costs \$65/);
    await review(page, "app-item");

    await page.goto(`/tasks/${task.id}/run-configs`);
    await button(page, "Edit").click();
    await field(page, "Prompt “answer”").fill("Use the passages. Skip archived ones.");
    await button(page, "Save as a new version").click();
    await expectText(page.locator("ins")).toContain("Skip archived ones.");
    await review(page, "app-run-config");
    await link(page, "answer 2").click();
    await expectText(page.getByRole("navigation", { name: "Lineage" })).toContain("answer 1");
    await expectText(page.locator("ins")).toContain("Skip archived ones.");
    await link(page, "Bike bot with answer 2").waitFor();
  });

  test("a label is set, moved with the changes in view, and restored from its history", async () => {
    const workbench = await startWorkbench();
    const program = { type: "http", url: workbench.url() };
    const { task, config } = await makeAppEval(workbench, { program, prompts: { answer: "Be brief." } });
    await workbench.call("derive_run_config", { id: config.id, name: "Kind", prompts: { answer: "Be kind." } });
    const served = async () => (await workbench.call("get_label_prompts", { label: "production" })).items[0].text;
    const page = await openPage(workbench, `/tasks/${task.id}/run-configs/${config.id}`);
    await button(page, "Set a label").click();
    await button(page, "Set the label").click();
    await button(page, "Labelled production").waitFor();

    await link(page, "Labels").click();
    await button(page, "Move production").click();
    await field(page, "Note").fill("Confirmed on test");
    await expectText(page.locator("ins")).toContain("kind");
    await review(page, "label-dialog");
    await button(page, "Move the label").click();
    await closed(page);
    expect(await served()).toBe("Be kind.");

    await button(page, "Restore production to Bot").click();
    await button(page, "Move the label").click();
    await closed(page);
    expect(await served()).toBe("Be brief.");
    await expectText(page.getByRole("table", { name: "History" })).toMatch(/Bot.*KindConfirmed on test.*Bot/);
    await review(page, "labels");
  });
});
