// @module-tag slow
import { spawn } from "node:child_process";
import { describe, expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { button, chooseFromMenu, expectText, noBrowser, openPage, review, screenshot } from "../support/browser.ts";
import { startModel } from "../support/model.ts";
import { watchProcess } from "../support/process.ts";
import { allTraces, exchange, exchanges, exportOf, send, span, supportModel } from "../traces/support.ts";
import { closed, field, link } from "./locators.ts";

const rowsOf = (page) => page.getByRole("table", { name: "Traces" }).locator("tbody tr");

describe.skipIf(noBrowser)("traces", () => {
  test("a new user goes from the instrumented example app to a scored eval, with no file", async () => {
    const [app, model] = [await startApp(), await startModel(supportModel)];
    const page = await openPage(app);
    await link(page.getByRole("navigation", { name: "Main" }), "Traces").click();
    await page.getByText("No traces yet").waitFor();
    await screenshot(page, "traces-empty");
    await button(page, "Connect an app").click();
    await button(page, "Make a key").click();
    await page.getByText("The key is not shown again").waitFor();
    await button(page, "Copy the variables").click();
    const script = await page.evaluate(() => navigator.clipboard.readText());
    const variables = Object.fromEntries(Array.from(script.matchAll(/^export (\w+)="(.*)"$/gm), ([, ...pair]) => pair));
    const env = { ...variables, OPENAI_BASE_URL: model.url, OPENAI_API_KEY: "none" };
    await watchProcess(spawn(process.execPath, ["examples/traced-node/app.mjs"], { env })).ended;
    await page.getByText("8 traces arrived").waitFor();
    await review(page, "traces-connect");
    await button(page, "Done").click();
    await review(page, "traces");

    await link(page, "Where is order 1042?").click();
    const detail = page.getByRole("region", { name: "Span" });
    await expectText(detail).toMatch(/Tokens.*Cost\$0\.0.*Called findOrder.*shipped.*ReplyAssistantIt has shipped/s);
    await review(page, "trace");
    await page.getByRole("treeitem", { name: /Tool call findOrder/ }).click();
    await expectText(detail).toMatch(/ArgumentsNumber1042Result/);
    await link(page, "chat-1").click();
    await expect.poll(() => rowsOf(page).count()).toBe(2);
    await link(page, "How long do returns stay open?").click();
    await page.getByRole("treeitem").first().click();
    await page.keyboard.press("ArrowDown");
    await expectText(detail).toMatch(/Passages.*within 30 days/);

    await button(page, "Add to a task").click();
    await field(page, "Name of the new task").fill("Support");
    await button(page, "Add 1 trace").click();
    await link(page, "See the items").click();
    await button(page, "How long do returns stay open?").click();
    await link(page, "Open its trace").click();
    await link(page, /^Support, \w+ split$/).waitFor();

    await link(page.getByRole("main"), "Traces").click();
    await button(page, "Add all to a task").click();
    await screenshot(page, "traces-add");
    await button(page, "Add 8 traces").click();
    await page.getByText("Added 7 items").waitFor();
    await link(page, "Evaluate them").click();
    await button(page, "New eval").click();
    await field(page, "Name").fill("Looks orders up");
    await page.getByRole("dialog").getByRole("combobox").first().selectOption({ label: "Tool called" });
    await button(page, "Create eval").click();
    await page.getByText("No results yet").waitFor();
    await button(page, "Run").click();
    await field(page.getByRole("dialog"), "Split").selectOption("all");
    await button(page, "Start job").click();
    await expectText(page.getByRole("main")).toMatch(/Logged outputs.*25\.0%/);
    await screenshot(page, "traces-scored");
  });

  test("a person masks, imports, filters and deletes traces, and sees new ones come", async () => {
    const app = await startApp();
    const page = await openPage(app, "/traces", { expectedErrors: /status of 40[04]/ });
    await chooseFromMenu(page, "Trace actions", "Retention and masks");
    await chooseFromMenu(page, "Add a mask", "Any email");
    await field(page, "Try them on a text").fill("I am ana@private.example");
    await page.getByText("I am [email]").waitFor();
    await field(page, "Days to keep").fill("7");
    await review(page, "traces-settings");
    await button(page, "Save").click();
    await closed(page);

    await button(page, "Import a file").click();
    const spans = [
      ...exchanges(60).slice(1),
      exchange(0, { "input.value": "<b>I am ana@private.example</b>" }),
      span(0, 1, {}, { parent: 2, status: { code: 2, message: "Timed out" } }),
      span(0, 2, {}, { parent: 1 }),
    ];
    const choose = (text: string) =>
      field(page, "File to import").setInputFiles({
        name: "a.json",
        mimeType: "text/plain",
        buffer: Buffer.from(text),
      });
    await choose('[{"question": "Why?"}]');
    await expectText(page.getByRole("alert")).toContain("is not an OTLP");
    await choose(JSON.stringify(exportOf(spans)));
    await page.getByText("a.json has 60 traces").waitFor();
    await button(page, "Done").click();
    await expect.poll(() => rowsOf(page).count()).toBe(50);
    await send(app, [exchange(60)]);
    await button(page, "Show the latest").click();
    await link(page, "Question 60").waitFor();

    await field(page, "Show").selectOption({ label: "With an error" });
    await link(page, "<b>I am [email]</b>").click();
    await expect.poll(() => page.getByRole("treeitem").count()).toBe(3);
    const address = page.url();
    await page.goBack();
    await chooseFromMenu(page, "Trace actions", "Delete matching traces");
    await page.getByText("Delete 1 trace?").waitFor();
    await button(page, "Delete").click();
    await page.getByText("No trace matches").waitFor();
    expect(await allTraces(app)).toHaveLength(60);
    await page.goto(address);
    await page.getByText("This trace is not here").waitFor();
  });

  test("the simulated app fills a project of its own, once", async () => {
    const app = await startApp();
    const page = await openPage(app, "/traces");
    await button(page, "Run a simulated app").click();
    await field(page, "Search traces").fill("DISPATCHED yet");
    await expect.poll(() => rowsOf(page).count()).toBe(1);
    const { project_id } = await app.call("send_example_traces");
    expect([(await allTraces(app, { project_id })).length, await allTraces(app)]).toEqual([60, []]);
  });
});
