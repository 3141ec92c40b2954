// @module-tag slow
import { describe, expect, test } from "vitest";
import { formatPercent } from "../../src/core/format.ts";
import { button, expectText, noBrowser, openPage, review, screenshot } from "../support/browser.ts";
import { lastResult, operation } from "../support/chat.ts";
import { startModel } from "../support/model.ts";
import { chatIn } from "../web/assistant/support.ts";
import { startOffline } from "./support.ts";

describe.skipIf(noBrowser)("the welcome page", () => {
  test("with no key, one press and one consent end in a verdict, and the user's own work then has its place", async () => {
    const app = await startOffline();
    const { page, dialog, transcript, tabNames, send } = chatIn(await openPage(app));
    await page.getByLabel("Provider").waitFor();
    await expectText(page.getByRole("region", { name: "Offline example" })).toContain("Simulation");
    await review(page, "example-welcome");

    await button(page, "Run the example").click();
    await expectText(dialog).toContain("simulated models cost nothing");
    await screenshot(page, "example-consent");
    await button(dialog, "Turn on auto mode").click();
    await transcript.getByText("The gain is confirmed.").waitFor({ timeout: 90_000 });

    const [task] = (await app.call("list_tasks")).items;
    const [comparison] = (await app.call("list_comparisons", { task_id: task.id })).items;
    expect(comparison.split).toBe("test");
    const card = transcript.getByRole("region", { name: "Comparison" }).last();
    for (const { mean } of comparison.results) await expectText(card).toContain(formatPercent(mean));
    expect(await tabNames()).toHaveLength(4);
    await page.getByText("Simulation", { exact: true }).waitFor();
    await review(page, "example-verdict");

    const model = await startModel();
    await app.call("save_provider", { name: "custom", base_url: model.url });
    await app.call("update_settings", { assistant_model: "custom/assistant" });
    await page.goto("/");
    await button(page, "Watch a simulation").waitFor();
    expect(await page.getByText("Simulation", { exact: true }).count()).toBe(0);
    await screenshot(page, "example-starter");

    // The user's own work stays out of the example's project, and the sidebar follows it.
    await app.call("create_task", { name: "An earlier task" });
    await send("Set up my feedback");
    (await model.nextRequest()).reply(operation("create_task", { name: "Feedback" }));
    const request = await model.nextRequest();
    const own = lastResult(request);
    expect(own.project_id).not.toBe(task.project_id);
    request.reply(operation("create_eval", { task_id: own.id, name: "Tone" }));
    await expect.poll(() => page.getByRole("link", { name: "Evals" }).getAttribute("href")).toContain(own.id);
  });
});
