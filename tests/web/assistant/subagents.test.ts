// @module-tag slow
import { describe, expect, test } from "vitest";
import { button, noBrowser, review, screenshot } from "../../support/browser.ts";
import { calling, chatOf, lastResult, newChat, spawning, subagentOf } from "../../support/chat.ts";
import { hasFocus, holdRequests, NETWORK_ERRORS, occurrences, startWorkbench, textOf } from "./support.ts";

const costing = (usd: number) => ({ prompt_tokens: 1, completion_tokens: usd * 1e6 });

/** A parent that spawns these sub-agents and then only acknowledges. Their requests are left to the test. */
async function startFamily(names: string[]) {
  const latest = {};
  const workbench = await startWorkbench((request) => {
    const name = subagentOf(request);
    if (name) latest[name] = request;
    else if (request.lastText.includes("Try rewrites")) return spawning(names, { usage: costing(0.1) });
    else return { text: request.lastText.includes("subagent_report") ? "Noted." : "On it.", usage: costing(0) };
  });
  await workbench.app.call("update_settings", { max_subagents: 20 });
  return {
    ...workbench,
    async requestOf(name: string, holding = "") {
      await expect.poll(() => latest[name]?.lastText).toContain(holding);
      return latest[name];
    },
    consent: (id: string) => chatOf(workbench.app, id).consent(true, { usd: 5 }),
  };
}

describe.skipIf(noBrowser)("sub-agents in the browser", () => {
  test("three are consented to, watched, steered and stopped across a reload, and each reports once", async () => {
    const { open, requestOf } = await startFamily(["Shorter", "With examples", "Stricter"]);
    const chat = await open();
    const { page, dialog, transcript } = chat;
    await chat.send("Try rewrites of my prompt");
    await textOf(dialog).toMatch(/Start 3 sub-agents\?[\s\S]*Your angle: Shorter[\s\S]*With examples[\s\S]*Stricter/);
    await review(page, "subagents-consent");
    await button(dialog, "Start").click();
    await expect.poll(chat.tabNames).toEqual(["Main", "Shorter", "With examples", "Stricter"]);
    expect(await chat.autoSwitch.isChecked()).toBe(false);
    await textOf(chat.history.getByRole("region", { name: "Working" }).getByRole("list").nth(1)).toContain("Stricter");
    (await requestOf("Stricter")).streamReasoning("Hm.");
    await transcript.getByRole("link", { name: /Stricter.*Thinking/ }).waitFor();
    await chat.composer.fill("A draft for Main");
    await screenshot(page, "subagents-main");

    await transcript.getByRole("link", { name: /Shorter.*Working/ }).click();
    await textOf(transcript).toMatch(/Briefing from Main\s+Rewrite the prompt/);
    await textOf(chat.activity).toBe("Working…");
    (await requestOf("Shorter")).stream("I would cut the preamble");
    await textOf(transcript).toContain("I would cut the preamble");
    await chat.send("Keep the label list");
    await textOf(chat.queue).toContain("Keep the label list");
    await review(page, "subagents-child");

    await page.reload();
    await textOf(transcript).toContain("I would cut the preamble");
    expect(await occurrences(transcript, "I would cut")).toBe(1);
    await button(chat.queue, "Send now").click();
    (await requestOf("Shorter", "Keep the label list")).reply({
      text: "## A shorter prompt\n\nIt keeps the **labels**.",
      usage: costing(0.25),
    });
    await page.getByText("This sub-agent has finished").waitFor();
    await screenshot(page, "subagents-ended");

    await chat.tab("Stricter").click();
    await chat.composer.fill("Too late");
    await button(page, "Stop").click();
    await page.getByText("This sub-agent was stopped").waitFor();
    await chat.tab("With examples Working").waitFor();
    await button(page, "Continue in Main").click();
    await expect.poll(() => chat.composer.inputValue()).toBe("Too late\n\nA draft for Main");
    (await requestOf("With examples")).reply({ text: "Three examples help.", usage: costing(0.15) });

    const reports = button(transcript, /^Report from/);
    await textOf(reports).toMatch(/Shorter\s+Completed · \$0\.25[\s\S]*Stricter\s+Stopped[\s\S]*examples\s+Completed/);
    expect(await reports.count()).toBe(3);
    await button(page, /\$0\.40 of \$5\.00/).hover();
    await textOf(page.getByRole("tooltip")).toMatch(/Assistant.*\$0\.10.*Sub-agents.*\$0\.40.*Total.*\$0\.50/s);
    await screenshot(page, "subagents-reports");
    await reports.first().click();
    await dialog.getByRole("heading", { name: "A shorter prompt" }).waitFor();
    await review(page, "subagents-report");
  });

  test("twelve tabs fit a narrow window, answer to the arrow keys, and keep their scroll position", async () => {
    const names = Array.from({ length: 12 }, (_, n) => `Candidate ${n + 1}`);
    const { open, converse, consent, requestOf } = await startFamily(names);
    const id = await converse("Try rewrites");
    await consent(id);
    (await requestOf("Candidate 1")).stream("A line.\n\n".repeat(100));
    const chat = await open(`/conversations/${id}`);
    const { page, transcript } = chat;
    await page.setViewportSize({ width: 768, height: 800 });
    await button(page, "8 more").waitFor();

    await chat.tab("Main").press("ArrowRight");
    await textOf(transcript).toContain("A line.");
    await transcript.evaluate((box) => box.scrollTo({ top: 700 }));
    await button(page, "Latest").waitFor();
    const firstUrl = page.url();
    await page.keyboard.press("End");
    await textOf(transcript).toContain("Your angle: Candidate 12.");
    expect(await hasFocus(chat.tab("Candidate 12"))).toBe(true);
    await button(page, "8 more").click();
    await review(page, "subagents-twelve");
    await page.getByRole("menuitem", { name: "Candidate 7 · Working" }).click();
    await textOf(transcript).toContain("Your angle: Candidate 7.");

    await page.goBack();
    await page.goBack();
    expect(page.url()).toBe(firstUrl);
    await expect.poll(() => transcript.evaluate((box) => box.scrollTop)).toBe(700);

    await chat.tab("Main").click();
    await button(page, "Stop").click();
    await textOf(chat.dialog).toContain("12 sub-agents will stop");
    await button(chat.dialog, "Stop").click();
    await chat.tab("Candidate 1 Stopped").waitFor();
  });

  test("a sub-agent's own sub-agents get tabs too, also when one is opened by its address", async () => {
    const general = (name: string, parent: string) =>
      calling("spawn_subagent", { name, prompt: `Your angle: ${name}. Answer to ${parent}.` });
    const { app, model, open } = await startWorkbench((request) => {
      const name = subagentOf(request);
      if (name === "Inner") return undefined;
      if (request.toolResults.length === 0) return general(name ? "Inner" : "Outer", request.conversationId);
      return name ? calling("wait_for_subagents", { subagent_ids: [lastResult(request).subagent_id] }) : "Delegated.";
    });
    await app.call("update_settings", { subagent_depth: 2 });
    const main = await newChat(app);
    await main.auto();
    await main.send("Delegate");
    const { conversationId } = await model.nextRequest();

    const chat = await open(`/conversations/${conversationId}`);
    await textOf(chat.transcript).toMatch(/Briefing from Outer\s+Your angle: Inner\. Answer to “Outer”/);
    await expect.poll(chat.tabNames).toEqual(["Main", "Outer", "Inner"]);
    await chat.tab("Main").click();
    await chat.page.reload();
    await expect.poll(chat.tabNames).toEqual(["Main", "Outer", "Inner"]);
    await textOf(chat.history).toMatch(/Delegate\s+Outer\s+Inner/);
  });

  test("a sub-agent that is spawned while the tab is connecting gets its tab", async () => {
    const { open, converse, consent, requestOf } = await startFamily(["Late"]);
    const id = await converse("Try rewrites");
    const chat = await open();
    const release = await holdRequests(chat.page, "**/api/events*");
    const listed = chat.page.waitForResponse(/parent=/);
    await chat.history.getByRole("link").click();
    await listed;
    await consent(id);
    await requestOf("Late");
    release();
    await expect.poll(chat.tabNames).toEqual(["Main", "Late"]);
  });

  test("when the list of children fails the tabs stay, but never under another conversation", async () => {
    const { app, open, converse, consent } = await startFamily(["One", "Two"]);
    const id = await converse("Try rewrites");
    await consent(id);
    await converse("Something else");
    const chat = await open(`/conversations/${id}`, { expectedErrors: NETWORK_ERRORS });
    await expect.poll(chat.tabNames).toEqual(["Main", "One", "Two"]);
    const tab = await chat.tab("One").elementHandle();

    await chat.page.route(/parent=/, (route) => route.abort());
    const logged = chat.page.waitForEvent("console", (message) =>
      /Reading list_conversations failed/.test(message.text()),
    );
    await app.restart();
    await logged;
    expect(await tab.evaluate((element) => element.isConnected)).toBe(true);

    await chat.history.getByRole("link", { name: "Something else" }).click();
    await textOf(chat.transcript).toContain("Something else");
    expect(await chat.tabNames()).toEqual([]);
  });
});
