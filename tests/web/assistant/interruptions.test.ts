// @module-tag slow
import { describe, expect, test } from "vitest";
import { startApp } from "../../support/app.ts";
import { button, chooseFromMenu, noBrowser, openPage, review, screenshot } from "../../support/browser.ts";
import { calling, chatOf, operation, spawning, subagentOf } from "../../support/chat.ts";
import { fakeClock } from "../../support/clock.ts";
import { makeEval } from "../../support/evals.ts";
import { chatIn, hasFocus, holdRequests, NETWORK_ERRORS, startWorkbench, textOf } from "./support.ts";

const hangingTask = (request) => (request.model === "task" ? new Promise(() => {}) : undefined);

/** A chat in manual mode whose model has asked to run an eval on each of these splits. The jobs never end. */
async function askToRun(...splits: string[]) {
  const workbench = await startWorkbench(hangingTask);
  const { ids } = await makeEval(workbench.app, { items: 50 });
  const chat = await workbench.open();
  await chat.send("Run it");
  const calls = splits.map((split) => ({ name: "run_eval", arguments: { ...ids, split } }));
  (await workbench.model.nextRequest()).reply({ calls });
  const jobs = async () => (await workbench.app.call("list_jobs")).items;
  return { ...workbench, chat, jobs };
}

/** The first click of a double click, then `between`, then the second click at the same place. */
async function doubleClick(locator, between: () => Promise<unknown>) {
  const { mouse } = locator.page();
  await locator.click();
  await between();
  await mouse.down({ clickCount: 2 });
  await mouse.up({ clickCount: 2 });
}

describe.skipIf(noBrowser)("jobs that outlive a turn", () => {
  test("Stop offers to pause an approved job, its dialog closes in other tabs, and the job can be paused later", async () => {
    const { chat, model, jobs } = await askToRun("train", "val");
    await button(chat.approval, "Approve 2 of 2").click();
    await model.nextRequest();
    const other = await chat.anotherTab();
    for (const { page, dialog, transcript } of [other, chat]) {
      await expect.poll(() => button(transcript, "Pause the job").count()).toBe(2);
      await button(page, "Stop").click();
      await textOf(dialog).toMatch(/Pause those jobs too\s+2 are running/);
    }
    await button(chat.dialog, "Stop").click();
    await other.dialog.waitFor({ state: "detached" });
    await textOf(chat.activity).toContain("2 jobs are still running");
    await review(chat.page, "assistant-still-running");
    await button(chat.transcript, "Pause the job").first().click();
    await button(chat.activity, "Pause it").click();
    await expect.poll(jobs).toMatchObject([{ status: "paused" }, { status: "paused" }]);
  });

  test("so do a sub-agent's Stop and deleting the conversation, and a report shows while Main is stopped", async () => {
    const { app, model, open } = await startWorkbench();
    const { ids } = await makeEval(app, { items: 50 });
    model.script = (request) => {
      if (subagentOf(request) === "Quick") return "My findings";
      if (request.model === "task" || request.toolResults.length > 0) return new Promise(() => {});
      return subagentOf(request) ? calling("run_eval", ids) : spawning(["Quick", "Runner"]);
    };
    const main = chatOf(app, (await app.call("create_conversation")).id);
    await main.auto();
    await main.send("Delegate");
    const chat = await open(`/conversations/${main.id}`);
    const { page, dialog } = chat;
    await chat.tab("Runner").click();
    await button(chat.transcript, "Pause the job").waitFor();
    await button(page, "Stop").click();
    await textOf(dialog).toMatch(/Stop Runner\?[\s\S]*1 is running/);
    await button(dialog, "Stop").click();
    await textOf(chat.activity).toContain("1 job is still running");

    await chat.tab("Main").click();
    await main.stop();
    await textOf(chat.transcript).toMatch(/Stopped[\s\S]*Report from Runner/);
    await button(chat.transcript, /Report from Quick/).click();
    await textOf(dialog).toContain("My findings");
    await page.keyboard.press("Escape");
    await screenshot(page, "assistant-unread-report");

    await chat.history.getByRole("link", { name: "Delegate" }).hover();
    await chooseFromMenu(page, "Actions for Delegate", "Delete");
    await dialog.getByLabel("Pause those jobs too").check();
    await screenshot(page, "assistant-delete-with-jobs");
    await button(dialog, "Delete").click();
    await expect.poll(() => app.call("list_jobs")).toMatchObject({ items: [{ status: "paused" }] });
  });
});

describe.skipIf(noBrowser)("what the user has said or written", () => {
  test("a call that was unticked doesn't run when auto mode is turned on", async () => {
    const { chat, model, jobs } = await askToRun("train", "val");
    await chat.approval.getByRole("checkbox").first().uncheck();
    await chat.autoSwitch.click();
    await textOf(chat.dialog).toContain("approves 1 waiting call, and declines the 1 that you unticked");
    await button(chat.dialog, "Turn on auto mode").click();
    await model.nextRequest();
    expect(await jobs()).toMatchObject([{ properties: { split: "val" } }]);
  });

  test("a message that is edited while the server is stalled is not delivered when the server gets to it", async () => {
    const clock = fakeClock(Date.now() - 3_600_000);
    const { app, model, open } = await startWorkbench(() => "Noted.", { clock });
    const chat = await open("/", { expectedErrors: NETWORK_ERRORS });
    const { page } = chat;
    await page.clock.install();
    await chat.send("Start");
    await textOf(chat.transcript).toContain("Noted.");
    const release = await holdRequests(page, /\/api\/(assistant|conversations)/);
    const posted = page.waitForRequest("**/messages");
    await chat.send("Use tain");
    const stalled = (await posted).postDataJSON();
    await page.clock.fastForward(10_000);
    clock.advance(600_000);
    await textOf(chat.queue).toContain("Not sent yet");
    await button(chat.queue, "Edit").click();
    await chat.send("Use train");

    // The server wakes, and finds the first request still waiting at its socket.
    expect((await app.refusal("send_message", { id: chat.id(), ...stalled })).code).toBe("expired");
    release();
    await expect.poll(() => model.requests.at(-1).userTexts).toEqual(["Start", "Use train"]);
  });

  test("a consent doesn't take the focus from a sentence, and an unsaved edit outlasts a reload", async () => {
    const { app, model, open } = await startWorkbench();
    const chat = await open();
    const { page } = chat;
    await chat.send("Start");
    const request = await model.nextRequest();
    await page.keyboard.type("Use the ");
    request.reply(calling("enable_auto_mode"));
    await button(page, "Review").waitFor();
    await page.keyboard.type("val split\n");
    await expect.poll(chat.queued).toEqual(["Use the val split"]);
    expect([await chat.dialog.count(), await hasFocus(chat.composer)]).toEqual([0, true]);

    const editor = chat.queue.getByRole("textbox");
    await button(chat.queue, "Edit").click();
    await editor.fill("Use the train split");
    await page.reload();
    expect(await editor.inputValue()).toBe("Use the train split");

    // It is delivered while the page is closed.
    const id = chat.id();
    await page.goto("/settings");
    await chatOf(app, id).consent(false);
    await model.nextRequest();
    await page.goto(`/conversations/${id}`);
    await expect.poll(() => chat.composer.inputValue()).toBe("Use the train split");
  });

  test("a starter replaces another starter, and keeps the user's own words", async () => {
    const { composer, page } = await (await startWorkbench()).open();
    await composer.fill("My own words");
    for (const name of ["Score a prompt", "Improve a prompt", "Score a prompt"]) await button(page, name).click();
    expect(await composer.inputValue()).toBe("How accurate is this prompt on my data?\n\nMy own words");
  });

  test("a double click discards one message, and approves nothing that appears under it", async () => {
    const { app, model, open } = await startWorkbench();
    const { config } = await makeEval(app);
    const chat = await open();
    await chat.send("Start");
    const request = await model.nextRequest();
    for (const text of ["Keep this", "Drop this"]) await chat.send(text);
    await expect.poll(() => button(chat.queue, "Discard").count()).toBe(2);
    await doubleClick(button(chat.queue, "Discard").last(), () => expect.poll(chat.queued).toEqual(["Keep this"]));

    const trial = operation("try_run_config", { id: config.id, input: { text: "Hi" } });
    request.reply(trial);
    await doubleClick(button(chat.approval, "Approve"), async () => {
      (await model.nextRequest()).reply("An output");
      const next = await model.nextRequest();
      expect(next.lastText).toBe("Keep this");
      await chat.approval.waitFor({ state: "detached" });
      next.reply(trial);
      await chat.approval.waitFor();
    });
    await button(chat.approval, "Decline").click();
    expect((await model.nextRequest()).lastText).toContain("declined");
  });

  test("with no model auto mode stays off, and a double click starts one example", async () => {
    const app = await startApp({ env: { WHETSTONE_PRACTICE_PACE: "0" } });
    const chat = chatIn(await openPage(app));
    const example = button(chat.page, "Run the example");
    await example.waitFor();
    await chat.autoSwitch.click();
    await chat.page.getByText("Connect a model before you turn on auto mode.").waitFor();
    await example.dblclick();
    await chat.dialog.waitFor();
    expect((await app.call("list_conversations")).items).toHaveLength(1);
  });

  test("Needs you lists a conversation that 100 newer ones have pushed off the first page", async () => {
    const { app, converse, open } = await startWorkbench(() => calling("enable_auto_mode"));
    await chatOf(app, await converse("The old one")).becomes("awaiting_consent");
    for (let count = 0; count < 101; count++) await app.call("create_conversation");
    const { page, history } = await open();
    await textOf(history.getByRole("region", { name: "Needs you" })).toContain("The old one");
    await expect.poll(() => page.title()).toMatch(/^\(1\) Needs you/);
  });
});
