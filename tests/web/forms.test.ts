// @module-tag slow
import { describe, expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { button, expectText, noBrowser, openPage, screenshot } from "../support/browser.ts";
import { answerRightly, makeEval } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { makeItems, makeTask } from "../support/workspace.ts";
import { addressOf, closed, field } from "./locators.ts";

describe.skipIf(noBrowser)("every form", () => {
  test("a form that is submitted twice before the page can update writes once", async () => {
    const app = await startApp();
    const page = await openPage(app, "/tasks");
    await button(page, /^Project:/).click();
    await page.getByRole("menuitem", { name: "New project" }).click();
    await field(page, "Name").fill("Support");
    await page.locator("dialog form").evaluate((form: HTMLFormElement) => {
      form.requestSubmit();
      form.requestSubmit();
    });
    await button(page, "Project: Support").waitFor();
    expect((await app.call("list_projects")).items).toHaveLength(1);
  });

  test("the second half of a double click does nothing to what took the button's place, but a pager counts both", async () => {
    const app = await startApp();
    const task = await makeTask(app);
    await makeItems(app, task, 160);
    const page = await openPage(app, `/tasks/${task.id}/dataset`);
    const secondHalf = async (control) => {
      await control.hover();
      await page.mouse.down({ clickCount: 2 });
      await page.mouse.up({ clickCount: 2 });
    };
    await button(page, "Next page").click();
    await page.getByText("51–100 of 160").waitFor();
    await secondHalf(button(page, "Next page"));
    await page.getByText("101–150 of 160").waitFor();

    await button(page, "Add example").click();
    await secondHalf(button(page, "Cancel"));
    await button(page, "Cancel").focus();
    expect(await page.getByRole("dialog").count()).toBe(1);
    // Enter closes the dialog, which hands the focus back to the button that opens it. Holding the key must not press that.
    await page.keyboard.down("Enter");
    await closed(page);
    await page.keyboard.down("Enter");
    await page.keyboard.up("Enter");
    expect(await page.getByRole("dialog").count()).toBe(0);
  });

  test("a problem that shows on leaving a field waits for the click that left it", async () => {
    const app = await startApp();
    const task = await makeTask(app, { input_schema: { type: "object", properties: { age: { type: "integer" } } } });
    const page = await openPage(app, `/tasks/${task.id}/dataset`);
    await button(page, "Add example").first().click();
    await field(page, "Age").fill("old");
    await field(page, "Tags").click();
    await page.locator("[aria-invalid=true]").waitFor();
    await button(page, "Cancel").click();

    await button(page, "Add example").first().click();
    await field(page, "Age").fill("old");
    await button(page, "Cancel").hover({ position: { x: 10, y: 3 } });
    const before = await button(page, "Add").boundingBox();
    await page.mouse.down();
    expect(await button(page, "Add").boundingBox()).toEqual(before);
    await page.mouse.up();
    await closed(page);
  });

  test("a double click on Start starts one job", async () => {
    const model = await startModel(answerRightly);
    const app = await startApp({ model });
    const suite = await makeEval(app, { items: 3 });
    const page = await openPage(app, addressOf(suite));
    await button(page, "Run").first().click();
    await button(page, "Start job").dblclick();
    await page.getByText("100.0%").first().waitFor();
    expect([(await app.call("list_jobs")).items.length, model.requests.length]).toEqual([1, 3]);
  });

  test("saving a task's new name keeps the instruction that was changed elsewhere meanwhile", async () => {
    const app = await startApp();
    const { id } = await makeTask(app);
    const page = await openPage(app, `/tasks/${id}`);
    await button(page, "Edit").click();
    await field(page, "Name").fill("Queues");
    await app.call("update_task", { id, instruction: "Name the queue." });
    await button(page, "Save").click();
    await closed(page);
    expect(await app.call("get_task", { id })).toMatchObject({ name: "Queues", instruction: "Name the queue." });
  });

  test("a field that the server refuses is named as the form names it", async () => {
    const page = await openPage(await startApp(), "/settings/limits", { expectedErrors: /400/ });
    await field(page, "US dollars").fill("0");
    await page.keyboard.press("Enter");
    await expectText(page.getByRole("alert")).toBe("The default budget in US dollars must be more than 0.");
    await screenshot(page, "refused-field");
  });
});
