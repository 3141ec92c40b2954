// @module-tag slow
import { resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { button, expectText, noBrowser, openPage, review } from "../support/browser.ts";
import { makeEval } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { addressOf, closed, field } from "./locators.ts";

const connection = {
  transport: "stdio",
  command: process.execPath,
  args: [resolve("tests/generate/tool-server.js"), "--stdio"],
};

describe.skipIf(noBrowser)("tools and skills that change under a run config", () => {
  test("a new version says that a skill was edited, and takes its new text unless told to keep the old", async () => {
    const app = await startApp({ model: await startModel() });
    const document = (text) => `---\nname: refunds\ndescription: Rules\n---\n${text}`;
    const skill = await app.call("create_skill", { document: document("Within 30 days.") });
    const { task, config } = await makeEval(app, { items: 1, config: { skill_ids: [skill.id] } });
    await app.call("update_skill", { id: skill.id, document: document("Never.") });
    const page = await openPage(app, `/tasks/${task.id}/run-configs/${config.id}`);

    await button(page, "Edit").click();
    await field(page, "Keep the old text of its skills").check();
    await button(page, "Save as a new version").click();
    await page.getByText("Nothing new was made").waitFor();

    await button(page, "Edit").click();
    await expectText(page.getByRole("dialog")).toContain(
      "“refunds” has been changed. The new version gets it as it is now.",
    );
    await review(page, "run-config-outdated");
    await button(page, "Save as a new version").click();
    await closed(page);
    const [, made] = (await app.call("list_run_configs", { task_id: task.id })).items;
    expect(await (await app.open("export_run_config", { id: made.id })).text()).toContain("Never.");
  });

  test("a server's secrets can be removed, and once it is deleted its run config is not offered to run", async () => {
    const app = await startApp({ model: await startModel() });
    const { id } = await app.call("create_tool_server", { name: "Shop", connection, secrets: { KEY: "1" } });
    const page = await openPage(app, "/settings/tool-servers");
    await button(page, "Edit Shop").click();
    await field(page, "Remove the saved variables").check();
    await review(page, "tool-server-secrets");
    await button(page, "Save and test").click();
    await closed(page);
    const [server] = (await app.call("list_tool_servers")).items;
    expect(server.secret_names).toEqual([]);

    const suite = await makeEval(app, { items: 1, config: { name: "Plain" } });
    const broken = await suite.addRunConfig({
      name: "With tools",
      tools: [{ server_id: id, name: server.tools[0].name }],
    });
    await app.call("delete_tool_server", { id });
    await page.goto(addressOf(suite));
    await button(page, "Run").first().click();
    await page
      .getByRole("checkbox", { name: "With tools Its tool server was deleted", disabled: true, checked: false })
      .waitFor();
    await page.getByRole("checkbox", { name: "Plain", checked: true }).waitFor();
    await review(page, "run-dialog-lost-tools");

    await page.goto(`/tasks/${suite.task.id}/run-configs/${broken.id}`);
    await button(page, "Edit").click();
    await page.getByText("The new version goes without it.").waitFor();
    await field(page, "Name").fill("Mended");
    await button(page, "Save as a new version").click();
    await closed(page);
    expect((await app.call("list_run_configs", { task_id: suite.task.id })).items.at(-1)).toMatchObject({
      name: "Mended",
      tools: [],
    });
  });
});
