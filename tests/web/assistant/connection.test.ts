// @module-tag slow
import { describe, expect, test } from "vitest";
import { button, noBrowser, screenshot } from "../../support/browser.ts";
import { calling, spawning, subagentOf } from "../../support/chat.ts";
import { holdRequests, NETWORK_ERRORS, occurrences, startWorkbench, textOf } from "./support.ts";

const STREAM = /\/api\/events/;
const reconnecting = (page) => page.getByText("Reconnecting to the server");

const setHidden = (page, value: boolean) =>
  page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, value);

describe.skipIf(noBrowser)("a tab's connection", () => {
  test("a reload in the middle of an answer loses and doubles nothing", async () => {
    const { model, open } = await startWorkbench();
    const chat = await open();
    await chat.send("Count");
    const request = await model.nextRequest();
    request.stream("One, two, ");
    await textOf(chat.transcript).toContain("One, two,");
    const reloaded = chat.page.reload();
    request.stream("three, ");
    await reloaded;
    request.stream("four, ");
    await textOf(chat.transcript).toContain("One, two, three, four,");
    request.reply("five.");
    await textOf(chat.transcript).toMatch(/Count\s+One, two, three, four, five\.\s*$/);
  });

  test("when the stream drops it says so, auto mode and the tabs stay, and it catches up", async () => {
    const { app, open } = await startWorkbench((request) => {
      if (subagentOf(request)) return undefined;
      if (request.toolResults.length === 0) return spawning(["Helper"]);
      return request.lastText.includes("Missed") ? "Here is what you missed." : "Delegated.";
    });
    const { id } = await app.call("create_conversation");
    await app.call("set_auto_mode", { id, enabled: true, budget: { usd: 5 } });
    await app.call("send_message", { id, content: "Delegate" });
    const chat = await open(`/conversations/${id}`, { expectedErrors: NETWORK_ERRORS });
    await textOf(chat.transcript).toContain("Delegated.");
    await chat.tab("Helper").waitFor();

    await app.stop();
    await reconnecting(chat.page).waitFor();
    expect(await chat.autoSwitch.isChecked()).toBe(true);
    expect(await chat.tabNames()).toEqual(["Main", "Helper"]);
    const release = await holdRequests(chat.page, STREAM);
    await app.start();
    await app.call("send_message", { id, content: "Missed this?" });
    release();
    await textOf(chat.transcript).toContain("Here is what you missed.");
    expect(await occurrences(chat.transcript, "Delegated.")).toBe(1);
    expect(await reconnecting(chat.page).count()).toBe(0);
  });

  test("a watchdog reconnects a stream that sends no headers or no keepalives, and a silent read is given up", async () => {
    const { open, converse } = await startWorkbench(() => "An answer.");
    const id = await converse("A question");
    const chat = await open();
    const { page } = chat;
    const warnings = [];
    page.on("console", (message) => warnings.push(message.text()));
    const passes = async (ms: number) => {
      await page.clock.fastForward(ms);
      return warnings.join("\n");
    };
    await page.clock.install();
    const release = await holdRequests(page, /\/api\/(events|conversations)/);
    const asked = Promise.all([page.waitForRequest(/watch=/), page.waitForRequest(/api\/conversations/)]);
    await page.goto(`/conversations/${id}`);
    await asked;

    await passes(10_000);
    await textOf(chat.history).toContain("did not answer within 10 seconds");
    expect(warnings.join("\n")).toContain("Reading list_conversations failed");
    await passes(5_000);
    await reconnecting(page).waitFor();
    expect(warnings.join("\n")).toContain("silent for 15 seconds");
    release();
    await textOf(chat.transcript).toContain("An answer.");

    const reopened = page.waitForRequest(STREAM);
    await passes(25_000);
    await reopened;
    expect(warnings.join("\n")).toContain("silent for 25 seconds");
  });

  test("the late answer for a conversation that the user has left is ignored", async () => {
    const { open, converse } = await startWorkbench((request) => `About ${request.lastText}.`);
    await converse("apples");
    await converse("pears");
    const chat = await open();
    const release = await holdRequests(chat.page, STREAM);
    await chat.history.getByRole("link", { name: "apples" }).click();
    await chat.history.getByRole("link", { name: "pears" }).click();
    release();
    await textOf(chat.transcript).toContain("About pears.");
    expect(await chat.transcript.innerText()).not.toContain("apples");
  });

  test("a send that fails is kept across a reload and goes out once, and nothing shows as working meanwhile", async () => {
    const { app, model, open } = await startWorkbench();
    const chat = await open("/", { expectedErrors: NETWORK_ERRORS });
    await chat.page.route("**/api/conversations", (route) => route.abort());
    await chat.send("Are you there?");
    await chat.send("Hello?");
    await textOf(chat.queue).toMatch(/Are you there\?\s+Not sent yet[\s\S]*Hello\?\s+Not sent yet/);
    await chat.page.reload();
    await textOf(chat.queue).toContain("Are you there?");
    expect(await chat.activity.innerText()).toBe("");
    expect(await button(chat.page, "Stop").count()).toBe(0);
    await screenshot(chat.page, "assistant-unsent");

    // The first message arrives, but its answer is lost on the way back.
    await chat.page.route("**/messages", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await chat.page.unroute("**/api/conversations");
    model.script = (request) => (request.lastText.includes("Hello?") ? "Here I am." : "Yes.");
    await textOf(chat.transcript).toContain("Here I am.");
    expect(model.requests.at(-1).userTexts.join(" ")).toBe("Are you there? Hello?");
    expect((await app.call("list_conversations")).items).toHaveLength(1);
    await chat.queue.waitFor({ state: "detached" });
  });

  test("a hidden tab lets go of its stream, yet its title still says when the user is needed", async () => {
    const { open, converse } = await startWorkbench(() => calling("enable_auto_mode"));
    const { page, history } = await open();
    await page.clock.install();
    await page.reload();
    await textOf(history).toContain("No conversations yet");
    const streams = new Set();
    page.on("request", (request) => STREAM.test(request.url()) && streams.add(request));
    page.on("requestfailed", (request) => streams.delete(request));
    const glanced = page.waitForResponse(STREAM);
    await setHidden(page, true);
    await glanced;
    await expect.poll(() => streams.size).toBe(0);

    await converse("Keep going");
    await expect.poll(() => page.clock.fastForward(5_000).then(() => page.title())).toContain("Needs you");
    await setHidden(page, false);
    await textOf(history).toContain("Keep going");
  });

  test("eight open tabs each still work", async () => {
    const { open, converse } = await startWorkbench((request) => `Heard ${request.lastText}.`);
    const tabs = [await open(`/conversations/${await converse("the start")}`)];
    while (tabs.length < 8) tabs.push(await tabs[0].anotherTab());
    for (const [index, tab] of tabs.entries()) {
      await tab.send(`tab ${index}`);
      await textOf(tab.transcript).toContain(`Heard tab ${index}.`);
    }
    for (const tab of tabs) await textOf(tab.transcript).toContain("Heard tab 7.");
  });
});
