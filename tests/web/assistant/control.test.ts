// @module-tag slow
import type { Route } from "playwright-core";
import { describe, expect, test } from "vitest";
import { button, noBrowser, review, screenshot } from "../../support/browser.ts";
import { calling, operation } from "../../support/chat.ts";
import { fakeClock } from "../../support/clock.ts";
import { answerRightly, makeEval } from "../../support/evals.ts";
import { holdRequests, NETWORK_ERRORS, occurrences, startWorkbench, textOf } from "./support.ts";

describe.skipIf(noBrowser)("steering the assistant", () => {
  test("messages sent mid-turn wait as queued, can each be edited or discarded, and appear once in every tab", async () => {
    const { model, open } = await startWorkbench();
    const chat = await open();
    await chat.send("Evaluate the baseline");
    const first = await model.nextRequest();
    first.stream("Let me look at");
    await textOf(chat.transcript).toContain("Let me look at");
    for (const text of ["Use the train split", "Never mind this", "And be brief"]) await chat.send(text);
    const other = await chat.anotherTab();
    await expect.poll(other.queued).toEqual(["Use the train split", "Never mind this", "And be brief"]);

    const rows = chat.queue.getByRole("listitem");
    await button(rows.filter({ hasText: "Never mind" }), "Discard").click();
    await button(rows.first(), "Edit").click();
    const editor = chat.queue.getByRole("textbox");
    await editor.fill("Use the val split");
    await chat.composer.fill("にほん");
    // An input method's keys, as Chromium and as Safari report them.
    for (const composing of [{ isComposing: true }, { keyCode: 229 }]) {
      await chat.composer.dispatchEvent("keydown", { key: "Enter", ...composing });
      await editor.dispatchEvent("keydown", { key: "Escape", ...composing });
    }
    expect(await chat.composer.inputValue()).toBe("にほん");
    expect(await button(chat.queue, "Send now").isDisabled()).toBe(true);
    expect(await button(chat.queue, "Edit").count()).toBe(0);
    await editor.press("Enter");
    await expect.poll(chat.queued).toEqual(["Use the val split", "And be brief"]);
    await review(chat.page, "assistant-queue");

    await button(chat.queue, "Send now").click();
    expect(await first.abandoned).toBe(true);
    const second = await model.nextRequest();
    expect(second.userTexts.join("|")).toMatch(/baseline.*\|Use the val split\W+And be brief$/s);
    second.reply("Will do.");
    for (const { transcript, page } of [chat, other]) {
      await textOf(transcript).toMatch(/Let me look at\s+Interrupted[\s\S]*val split[\s\S]*be brief\s+Will do\./);
      expect(await occurrences(page.locator("main"), "Use the val split")).toBe(1);
    }
  });

  test("messages queued before Stop still show after a reload, and the next send delivers each once", async () => {
    const { model, open } = await startWorkbench();
    const chat = await open();
    await chat.send("Start");
    const first = await model.nextRequest();
    await textOf(chat.activity).toBe("Working…");
    await chat.send("One");
    await chat.send("Two");
    await expect.poll(() => button(chat.queue, "Discard").count()).toBe(2);
    await button(chat.page, "Stop").click();
    expect(await first.abandoned).toBe(true);
    await chat.composer.fill("Three");

    await chat.page.reload();
    await textOf(chat.queue).toContain("goes out with your next message");
    expect(await chat.queued()).toEqual(["One", "Two"]);
    await chat.composer.press("Enter");
    expect((await model.nextRequest()).userTexts.join(" ").match(/One|Two|Three/g)).toEqual(["One", "Two", "Three"]);
    await chat.queue.waitFor({ state: "detached" });
  });

  test("an edit that the model overtakes is kept in the composer, unless it is unchanged or was saved in time", async () => {
    const { model, open } = await startWorkbench();
    const chat = await open("/", { expectedErrors: NETWORK_ERRORS });
    const editor = chat.queue.getByRole("textbox");
    await chat.send("Start");
    let request = await model.nextRequest();
    async function overtake(edit: () => Promise<unknown>) {
      await chat.send("Use val");
      await button(chat.queue, "Edit").click();
      await edit();
      request.reply("Started.");
      request = await model.nextRequest();
      await editor.waitFor({ state: "detached" });
    }
    /** Saves an edit, and returns its request, which has yet to reach the server. */
    async function save(content: string) {
      let hold: (route: Route) => void;
      const held = new Promise<Route>((resolve) => {
        hold = resolve;
      });
      await chat.page.route("**/messages/*", (route) => hold(route), { times: 1 });
      await editor.fill(content);
      await editor.press("Enter");
      return held;
    }

    await overtake(async () => {});
    expect(await chat.composer.inputValue()).toBe("");
    let answerLate: () => Promise<void>;
    await overtake(async () => {
      const route = await save("Use train");
      const response = await route.fetch();
      answerLate = () => route.fulfill({ response });
    });
    await answerLate();
    expect([request.lastText, await chat.composer.inputValue()]).toEqual(["Use train", ""]);

    await overtake(() => editor.fill("Use val, with five repeats"));
    await expect.poll(() => chat.composer.inputValue()).toBe("Use val, with five repeats");
    let late: Route;
    await overtake(async () => {
      late = await save("Use val, twice");
    });
    await late.continue();
    await expect.poll(() => chat.composer.inputValue()).toBe("Use val, twice");
  });

  test("auto mode takes a budget, shows spend against it, asks for more at the ceiling, and Stop ends it", async () => {
    const { app, model, open } = await startWorkbench();
    const chat = await open();
    const { page, dialog } = chat;
    await chat.composer.fill("Keep going");
    await chat.autoSwitch.press("Space");
    await dialog.getByLabel("Budget in dollars").fill("1,5");
    await button(dialog, "Turn on auto mode").click();
    await textOf(dialog).toContain("Enter an amount above zero");
    await review(page, "assistant-auto-consent");
    await dialog.getByLabel("Budget in dollars").fill("$0.50");
    await dialog.getByLabel("Budget in dollars").press("Enter");
    await textOf(chat.activity).toContain("Idle");
    expect(model.requests).toEqual([]);
    expect((await app.call("get_conversation", { id: chat.id() })).budget.usd).toBe(0.5);

    await chat.composer.press("Enter");
    const request = await model.nextRequest();
    await chat.send("How far are you?");
    await textOf(chat.queue).toContain("How far are you?");
    request.reply({ ...calling("get_overview"), usage: { prompt_tokens: 1000, completion_tokens: 498_000 } });
    await textOf(dialog).toContain("Add to the budget?");
    await review(page, "assistant-more-budget");
    await page.keyboard.press("Escape");
    await button(page, /\$0\.499 of \$0\.50/).waitFor();
    await button(page, "Review").click();
    await textOf(dialog).toContain("on top of the present $0.50 or 5M tokens");
    await dialog.getByPlaceholder("Add none").last().clear();
    await dialog.getByLabel("Dollars to add").fill("2");
    await button(dialog, "Add and continue").click();

    const resumed = await model.nextRequest();
    expect(resumed.lastText).toContain("<system-reminder>");
    expect((await app.call("get_conversation", { id: chat.id() })).budget).toMatchObject({ usd: 2.5, tokens: 5e6 });
    await button(page, /\$0\.499 of \$2\.50/).waitFor();
    await textOf(chat.transcript).toContain("How far are you?");
    expect(await chat.transcript.innerText()).not.toContain("system-reminder");

    await button(page, "Stop").click();
    await textOf(dialog).toMatch(/sub-agents will stop\. Jobs that have already started keep running/);
    await review(page, "assistant-stop");
    await button(dialog, "Stop").click();
    expect(await resumed.abandoned).toBe(true);
    await expect.poll(() => chat.autoSwitch.isChecked()).toBe(false);
    await button(page, /unconfirmed/).waitFor();
    await app.call("set_auto_mode", { id: chat.id(), enabled: true, budget: { usd: 1 } });
    await page.setViewportSize({ width: 400, height: 700 });
    // The stopped call counts at its worst case, which allows for twice what the first billed beyond its limit.
    await button(page, /≤ \$1\.[45]\d of \$2\.[45]\d$/).waitFor();
  });

  test("Stop stays while a job would wake auto mode, and offers to pause the jobs started or resumed", async () => {
    const { app, model, open } = await startWorkbench((request) =>
      request.model === "task" ? new Promise(() => {}) : undefined,
    );
    const suite = await makeEval(app, { items: 50 });
    const paused = await app.call("pause_job", { id: await suite.start({ split: "train" }) });
    const chat = await open();
    await chat.send("Run it by yourself");
    (await model.nextRequest()).reply(calling("enable_auto_mode", { reason: "This takes many steps." }));
    await textOf(chat.dialog).toContain("This takes many steps.");
    await button(chat.dialog, "Turn on auto mode").click();
    (await model.nextRequest()).reply(calling("run_eval", suite.ids));
    (await model.nextRequest()).reply(operation("resume_job", { id: paused.id }));
    (await model.nextRequest()).reply("Both are running.");
    await textOf(chat.activity).toBe("Idle until a job ends · 2 jobs running");
    await textOf(chat.history.getByRole("region", { name: "Working" })).toContain("Run it by yourself");
    await button(chat.page, "Stop").click();
    await textOf(chat.dialog).toContain("2 are running");
    await chat.dialog.getByLabel("Pause those jobs too").check();
    await screenshot(chat.page, "assistant-stop-jobs");
    await button(chat.dialog, "Stop").click();
    await textOf(chat.transcript.getByRole("list", { name: "Jobs" })).toMatch(/Paused[\s\S]*Paused/);
    await button(chat.page, "Stop").waitFor({ state: "detached" });
  });

  test("while accepting consent is slow or fails, the dialog stays and no turn starts", async () => {
    const { model, open } = await startWorkbench();
    const chat = await open("/", { expectedErrors: NETWORK_ERRORS });
    await chat.send("Keep going");
    (await model.nextRequest()).reply(calling("enable_auto_mode"));
    await chat.dialog.waitFor();
    // Meant for the composer, which had the focus a moment ago.
    await chat.page.keyboard.press("Enter");

    await chat.page.route("**/consent", (route) => route.abort());
    const release = await holdRequests(chat.page, "**/consent");
    const accept = button(chat.dialog, "Turn on auto mode");
    await accept.click();
    await expect.poll(() => accept.getAttribute("aria-busy")).toBe("true");
    release();
    await textOf(chat.dialog.getByRole("alert")).toContain("can't be reached");
    expect(model.requests).toHaveLength(1);

    await chat.page.unrouteAll();
    await button(chat.dialog, "Decline").click();
    expect((await model.nextRequest()).lastText).toMatch(/declined/i);
    await textOf(chat.transcript).toContain("Was not allowed to turn on auto mode");
    expect(await chat.autoSwitch.isChecked()).toBe(false);
  });

  test("each call of a batch is approved or declined alone, a message waits meanwhile, and other tabs follow", async () => {
    const { app, model, open } = await startWorkbench((request) =>
      request.model === "task" ? answerRightly(request) : undefined,
    );
    const suite = await makeEval(app, { items: 50 });
    const chat = await open();
    await chat.send("Score both splits");
    (await model.nextRequest()).reply({
      calls: ["train", "val"].map((split) => ({ name: "run_eval", arguments: { ...suite.ids, split } })),
    });
    await chat.approval.getByRole("checkbox").first().uncheck();
    await textOf(chat.approval).toMatch(/items · about \$0\.\d+ · at most \$/);
    await chat.send("Only val");
    await textOf(chat.queue).toContain("waits for your decision");
    const other = await chat.anotherTab();
    await other.approval.waitFor();
    await screenshot(chat.page, "assistant-approval-batch");

    await button(chat.approval, "Approve 1 of 2").click();
    await other.approval.waitFor({ state: "detached" });
    await textOf(other.transcript).toContain("Was not allowed to run");
    expect((await app.call("list_jobs")).items.map((job) => job.properties.split)).toEqual(["val"]);
    // Nothing waited for the job, so its ending is news.
    model.script = (request) => (request.model === "task" ? answerRightly(request) : "Noted.");
    (await model.nextRequest()).reply("It has started.");
    await textOf(chat.transcript).toMatch(/The job .* has finished/);
  });

  test("a retry shows its count and doubles no text, and a final error shows the provider's words with Retry", async () => {
    const clock = fakeClock(Date.now());
    const { model, open } = await startWorkbench(undefined, { clock });
    const chat = await open();
    await chat.send("Hello");
    const first = await model.nextRequest();
    first.stream("Half an answer");
    await textOf(chat.transcript).toContain("Half an answer");
    first.drop();
    await textOf(chat.activity).toContain("Retrying, try 2 of 11");
    expect(await chat.transcript.innerText()).not.toContain("Half an answer");
    await screenshot(chat.page, "assistant-retrying");

    clock.advance(2000);
    (await model.nextRequest()).fail(401, `Incorrect API key provided${"\n<p>A proxy's page</p>".repeat(80)}`);
    const failure = chat.transcript.getByRole("alert");
    await textOf(failure).toContain("Incorrect API key provided");
    expect((await failure.boundingBox()).height).toBeLessThan(chat.page.viewportSize().height / 2);
    await review(chat.page, "assistant-error");
    await button(failure, "Retry").click();
    (await model.nextRequest()).reply("A whole answer.");
    await textOf(chat.transcript).toContain("A whole answer.");
    expect(await failure.count()).toBe(0);
  });

  test("an auto run that failed while the user was away needs them, until they turn auto mode off", async () => {
    const { app, converse, open } = await startWorkbench((request) => void request.fail(401, "Incorrect API key"));
    await converse("By hand");
    const id = await converse("Overnight");
    await app.call("set_auto_mode", { id, enabled: true });
    const { page, history, autoSwitch } = await open(`/conversations/${id}`);
    await textOf(history.getByRole("region", { name: "Needs you" })).toMatch(/^Needs you\s+Overnight$/);
    await history.getByRole("region", { name: "Today" }).getByRole("img", { name: "Failed" }).waitFor();
    await expect.poll(() => page.title()).toMatch(/^\(1\) Needs you/);
    await screenshot(page, "assistant-stalled");
    await autoSwitch.click();
    await expect.poll(() => page.title()).not.toContain("Needs you");
  });

  test("the gauge gives its counts on focus, and summarising shows until the answer starts", async () => {
    const env = { WHETSTONE_CHAT_DEBUG_LOG: "1" };
    const { app, model, open } = await startWorkbench(undefined, { window: 100_000, env });
    const chat = await open();
    const gauge = button(chat.page, /Context used/);
    await chat.composer.waitFor();
    expect(await gauge.count()).toBe(0);
    for (const prompt_tokens of [30_000, 60_000, 95_000]) {
      await chat.send(`Tell me more, up to ${prompt_tokens}`);
      const text = `${"Some words. ".repeat(4000)}End of ${prompt_tokens}.`;
      (await model.nextRequest()).reply({ text, usage: { prompt_tokens, completion_tokens: 100 } });
      await textOf(chat.transcript).toContain(`End of ${prompt_tokens}.`);
    }

    await chat.page.reload();
    const { context_tokens, context_percent } = (await app.call("get_conversation", { id: chat.id() })).context_usage;
    await textOf(gauge).toContain(`${Math.ceil(context_percent)}%`);
    await button(chat.page, "Copy the conversation's id").press("Enter");
    await expect.poll(() => chat.page.evaluate(() => navigator.clipboard.readText())).toBe(chat.id());
    await chat.page.keyboard.press("Tab");
    const tip = chat.page.getByRole("tooltip").filter({ hasText: "≈" });
    await textOf(tip).toContain(`≈ ${context_tokens.toLocaleString("en-US")} of 100,000 tokens`);
    await screenshot(chat.page, "assistant-gauge");
    const { x, width } = await tip.boundingBox();
    expect(x + width).toBeLessThanOrEqual(chat.page.viewportSize().width);

    await chat.send("And now?");
    (await model.nextRequest()).reply("The user asked for more, three times.");
    const answer = await model.nextRequest();
    await textOf(chat.transcript).toContain("Earlier messages were summarised");
    await textOf(chat.activity).toBe("Summarising earlier messages…");
    await screenshot(chat.page, "assistant-summarising");
    answer.stream("Now");
    await textOf(chat.activity).toBe("Writing…");
    await textOf(chat.transcript).toContain("End of 30000.");
  });
});
