// @module-tag slow
import { describe, expect, test } from "vitest";
import { PRACTICE_ASSISTANT } from "../../../src/core/models/practice.ts";
import { startOffline } from "../../practice/support.ts";
import { startApp } from "../../support/app.ts";
import { button, noBrowser, openPage, review, screenshot } from "../../support/browser.ts";
import { calling, lastResult, newChat, operation } from "../../support/chat.ts";
import { answerRightly, indexOf, makeEval } from "../../support/evals.ts";
import { startModel } from "../../support/model.ts";
import { chatIn, hasFocus, startWorkbench, textOf } from "./support.ts";

const TICKETS = Array.from({ length: 200 }, (_, n) =>
  n % 2 ? `I was charged twice for order ${n},billing` : `Parcel ${n} has not arrived,shipping`,
);

async function dropFile(page, name: string, content: string) {
  const dataTransfer = await page.evaluateHandle(
    ([name, content]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([content], name));
      return transfer;
    },
    [name, content],
  );
  const target = page.getByRole("textbox", { name: "Message" });
  await target.dispatchEvent("dragover", { dataTransfer });
  await page.getByText("Drop to attach").waitFor();
  await target.dispatchEvent("drop", { dataTransfer });
}

describe.skipIf(noBrowser)("the assistant's main job", () => {
  test("from connecting a provider and dropping a file to a score, which is still there after a restart", {
    tags: "smoke",
  }, async () => {
    let openGate: () => void;
    const gate = new Promise<void>((resolve) => {
      openGate = resolve;
    });
    let classified = 0;
    const model = await startModel(async (request) => {
      if (request.model !== "task") return undefined;
      if (++classified > 16) await gate;
      return /charged|Parcel \d*0 /.test(request.lastText) ? "billing" : "shipping";
    });
    const app = await startApp();
    const page = await openPage(app, "/", { expectedErrors: /net::ERR_/ });
    const chat = chatIn(page);

    await page.getByLabel("Provider").selectOption("custom");
    await chat.send("Hello");
    await page.getByText("Connect a model first").waitFor();
    await review(page, "assistant-first-run");
    await page.getByLabel("Address").fill(model.url);
    await button(page, "Connect").click();
    await page.getByLabel("Model", { exact: true }).selectOption("assistant");
    await button(page, "Use this model").click();
    await page.getByText("What would you like to find out?").waitFor();
    expect(await chat.composer.inputValue()).toBe("Hello");

    await dropFile(page, "tickets.csv", `text,category\n${TICKETS.join("\n")}\n`);
    await chat.composer.fill('How accurate is this prompt on my data? "Is this about billing or shipping? {{text}}"');
    await review(page, "assistant-welcome");
    await chat.composer.press("Enter");

    let request = await model.nextRequest();
    const [upload] = (await app.call("list_uploads")).items;
    expect(request.lastText).toContain(upload.id);
    request.streamReasoning("A file and a prompt. I need a task, its items, a run config and an eval.");
    await textOf(chat.transcript).toContain("I need a task");
    expect(await hasFocus(chat.composer)).toBe(true);
    const step = async (reply) => {
      request.reply(reply);
      request = await model.nextRequest();
      return lastResult(request);
    };
    const task = await step(
      operation("create_task", { name: "Tickets", instruction: "Classify." }, { text: "I'll set up an eval first." }),
    );
    const mapping = { input: ["text"], input_as: "columns", expected: "category" };
    await step(operation("import_items", { task_id: task.id, upload_id: upload.id, mapping }));
    const template = "Is this about billing or shipping? {{text}}";
    const config = await step(
      operation("create_run_config", { task_id: task.id, name: "Baseline", model: "custom/task", template }),
    );
    const evaluation = await step(
      operation("create_eval", { task_id: task.id, name: "Accuracy", judge: { type: "exact" } }),
    );
    request.reply(calling("run_eval", { eval_id: evaluation.id, run_config_id: config.id }));

    await textOf(chat.approval).toMatch(/Accuracy[\s\S]*\d+ items · about .* tokens, price unknown/);
    await expect.poll(() => page.title()).toMatch(/^\(1\) Needs you/);
    await textOf(chat.history.getByRole("region", { name: "Needs you" })).toContain("How accurate");
    await button(chat.transcript, /5 steps/).click();
    await button(chat.transcript, "Imported 200 items from “tickets.csv”").waitFor();
    await button(chat.transcript, "Created the run config “Baseline”").click();
    await textOf(chat.transcript).toMatch(/Template\s+Is this about/);
    expect(await page.locator("main").innerText()).not.toMatch(/\b[a-z]+_[a-z\d]{12}\b|\{"/);
    await review(page, "assistant-approval");
    await button(chat.transcript, /5 steps/).click();
    expect(classified).toBe(0);

    await button(chat.approval, "Approve").press("Enter");
    request = await model.nextRequest();
    await expect.poll(() => hasFocus(chat.composer)).toBe(true);
    const { job_id } = lastResult(request);
    request.reply(calling("wait_for_jobs", { ids: [job_id] }));
    const card = chat.transcript.getByRole("list", { name: "Jobs" }).getByRole("link");
    await textOf(card).toMatch(/Baseline\s+Val split · Accuracy\s+Running · 16 of \d+/);
    await textOf(chat.activity).toBe("Waiting for 1 job…");
    expect(await page.title()).not.toContain("Needs you");
    await screenshot(page, "assistant-job");

    openGate();
    request = await model.nextRequest();
    const { summary } = await app.call("get_job_result", { id: job_id });
    const [mean, low, high] = [summary.mean, ...summary.ci95].map((share) => `${(share * 100).toFixed(1)}%`);
    request.reply(
      `The prompt scores **${mean}** (95% interval ${low} to ${high}).\n\n| Expected | Answered | Example |\n|---|---|---|\n| shipping | billing | Parcel 10 has not arrived |`,
    );
    await chat.transcript.getByRole("cell", { name: "Parcel 10 has not arrived" }).waitFor();
    await textOf(card).toContain("Succeeded");
    expect(await chat.transcript.innerText()).not.toMatch(/Waited for|has finished/);
    await review(page, "assistant-answer");

    const before = await chat.transcript.innerText();
    await app.restart();
    await page.reload();
    await textOf(chat.transcript).toBe(before);
    await card.click();
    expect(page.url()).toContain(`/jobs/${job_id}`);
  });

  test("a comparison is drawn from stored data, whatever the model says about it", async () => {
    const { app, model, open } = await startWorkbench((request) => {
      if (request.model !== "task") return undefined;
      return indexOf(request) % (request.system ? 10 : 2) === 0 ? "Wrong" : answerRightly(request);
    });
    const suite = await makeEval(app, { items: 300, config: { name: "Baseline" } });
    const candidate = await suite.addRunConfig({ name: "With rules", system: "Answer with the number only." });
    const compare = async (split) => {
      const job_ids = [];
      for (const run_config_id of [suite.config.id, candidate.id]) {
        job_ids.push((await suite.run({ split, run_config_id })).job.id);
      }
      return operation("compare_run_configs", { job_ids });
    };
    const chat = await open();
    await chat.send("Is the new prompt better?");
    (await model.nextRequest()).reply(await compare("val"));
    (await model.nextRequest()).reply({ ...(await compare("test")), text: "It leads on val. Now the test split." });
    const request = await model.nextRequest();
    const [stored] = lastResult(request).comparisons;
    request.reply("It is 99 points better!");

    const cards = chat.transcript.getByRole("region", { name: "Comparison" });
    await textOf(cards.first()).toContain("Exploratory");
    await textOf(cards.last()).toContain("First look at test");
    await textOf(cards.last()).toMatch(
      new RegExp(`Better\\s+With rules\\s+\\+${(stored.difference * 100).toFixed(1)} points`),
    );
    await textOf(cards.last()).toContain(`prompt +${stored.prompt_token_growth} tokens`);
    await textOf(cards.last()).toMatch(/p [=<] .* wins .* cost \$/);
    expect(
      await cards
        .last()
        .getByRole("img", { name: /95% interval/ })
        .count(),
    ).toBe(2);
    await button(cards.last(), "What changed").click();
    await textOf(cards.last().getByRole("insertion")).toBe("Answer with the number only.");
    await review(chat.page, "assistant-comparison");

    // A lead on val is no reason to change the default.
    await button(cards.first(), /With rules/).click();
    await textOf(cards.first()).toContain("only test can confirm");
    await button(chat.transcript, "Make default").click();
    await textOf(cards.last()).toContain("The task's default");
    expect((await app.call("get_task", { id: suite.task.id })).default_run_config_id).toBe(candidate.id);
    await cards.last().getByRole("link", { name: "Accuracy" }).click();
    expect(chat.page.url()).toContain(`/evals/${suite.evaluation.id}`);
  });

  test("the dock tells the model what the user is looking at, and carries on as a page", async () => {
    const { app, model, open } = await startWorkbench();
    const { task } = await makeEval(app, { items: 20 });
    const chat = await open(`/tasks/${task.id}/dataset`);
    await button(chat.page, "Ask about this page").click();
    await chat.page.getByRole("img", { name: "Looking at" }).waitFor();
    await screenshot(chat.page, "assistant-dock-new");
    await chat.send("What is in here?");
    const request = await model.nextRequest();
    expect(request.userTexts.join("\n")).toContain(task.id);
    request.reply("Twenty numbered questions.");
    await textOf(chat.transcript).toContain("Twenty numbered questions.");
    expect(await chat.transcript.innerText()).not.toContain(task.id);
    await review(chat.page, "assistant-dock");

    await button(chat.page, "Open as a page").click();
    await chat.page.getByRole("heading", { level: 1, name: "What is in here?" }).waitFor();
    await textOf(chat.transcript).toContain("Twenty numbered questions.");
  });

  test("a model's text stays text, and its code can be copied", async () => {
    const answer = [
      '<img src="/x" onerror="alert(1)"> <b>bold</b>',
      "[script](javascript:alert(1)) [api](/api/health) [jobs](/jobs) ![chart](/chart.png)",
      "```\nClassify\n\n{{text}}\n```",
    ].join("\n\n");
    const { model, open } = await startWorkbench();
    const { page, transcript, composer, activity } = await open();
    await expect.poll(() => hasFocus(composer)).toBe(true);
    await page.keyboard.type("<i>One</i>");
    await page.keyboard.press("Shift+Enter");
    await page.keyboard.type("two");
    await page.keyboard.press("Enter");
    const request = await model.nextRequest();
    request.stream(answer.slice(0, -4));
    await textOf(transcript.locator("pre")).toMatch(/^Classify\n\n{{text}}\s*$/);
    request.reply(answer.slice(-4));
    await textOf(activity).toBe("");

    const copy = button(transcript, "Copy code");
    await copy.focus();
    expect(await copy.evaluate((element) => getComputedStyle(element).opacity)).toBe("1");
    await page.keyboard.press("Enter");
    await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe("Classify\n\n{{text}}");
    await textOf(transcript).toMatch(/<i>One<\/i>\ntwo[\s\S]*<b>bold<\/b>/);
    expect(await transcript.locator("img, b, i").count()).toBe(0);
    expect(await transcript.getByRole("link").allInnerTexts()).toEqual(["jobs"]);

    await composer.fill("שלום abc!");
    await composer.press("Enter");
    (await model.nextRequest()).reply("مرحبا (abc).");
    await expect.poll(() => transcript.locator("p:dir(rtl)").allInnerTexts()).toEqual(["שלום abc!", "مرحبا (abc)."]);
  });

  test("a conversation that keeps to a model shows it, and takes messages while the settings name none", async () => {
    const app = await startOffline();
    const own = await newChat(app, { model: PRACTICE_ASSISTANT });
    const chat = chatIn(await openPage(app, `/conversations/${own.id}`));
    await chat.page.getByText("Simulation", { exact: true }).waitFor();
    await chat.send("Hello");
    await expect.poll(own.delivered).toHaveLength(1);

    await chat.page.goto(`/conversations/${(await newChat(app)).id}`);
    await chat.autoSwitch.waitFor();
    await chat.send("Hello");
    await chat.page.getByRole("alert").getByRole("link", { name: "Connect a model" }).waitFor();
    expect(await chat.composer.inputValue()).toBe("Hello");
  });

  test("history keeps working conversations on top, and renames and deletes them", async () => {
    const { app, open, converse } = await startWorkbench((request) =>
      /Slow/.test(request.lastText) ? undefined : "Done.",
    );
    await converse("Slow question");
    const id = await converse("Quick question");
    const { page, history, dialog, anotherTab } = await open(`/conversations/${id}`);
    await textOf(history).toMatch(/Working\s+Slow question\s+\w+\s+Quick question/);

    await button(history, "Actions for Quick question").press("Enter");
    await page.getByRole("menuitem", { name: "Rename" }).press("Enter");
    await dialog.getByLabel("Title").fill("Refund rules");
    await review(page, "assistant-rename");
    await dialog.getByLabel("Title").press("Enter");
    await page.getByRole("heading", { level: 1, name: "Refund rules" }).waitFor();

    const other = await anotherTab();
    await textOf(other.transcript).toContain("Done.");
    await button(history, "Actions for Refund rules").click();
    await page.getByRole("menuitem", { name: "Delete" }).click();
    await review(page, "assistant-delete");
    await page.setViewportSize({ width: 768, height: 900 });
    await button(dialog, "Delete").click();
    await button(page, "Show conversations").click();
    await page.getByText("What would you like to find out?").waitFor();
    await other.page.getByText("This conversation is gone").waitFor();
    await expect.poll(() => history.getByRole("link").allInnerTexts()).toEqual(["Slow question"]);
    await other.page.goto("/conversations/mis.typed");
    await other.page.getByText("This conversation is gone").waitFor();
    expect((await app.call("list_conversations")).items.map(({ title }) => title)).toEqual(["Slow question"]);
  });

  test("a long conversation opens at its end, follows the stream until the user scrolls up, and shows more there", async () => {
    const { app, model, open, converse } = await startWorkbench(({ number }) =>
      number <= 60 ? operation("list_tasks", { limit: number }, { text: `Round ${number}.` }) : undefined,
    );
    const id = await converse("Take your time");
    const request = await model.nextRequest();
    const { page, transcript } = await open(`/conversations/${id}`);
    const gap = () => transcript.evaluate((box) => Math.round(box.scrollHeight - box.scrollTop - box.clientHeight));
    await textOf(transcript).toContain("Round 60.");
    expect(await transcript.innerText()).not.toContain("Round 30.");
    request.stream("First.\n\nSecond.\n\n");
    await textOf(transcript).toContain("Second.");
    await expect.poll(gap).toBe(0);

    await transcript.press("Home");
    await textOf(transcript).toContain("Round 30.");
    request.reply("Third.");
    await expect.poll(async () => (await app.call("get_conversation", { id })).state).toBe("idle");
    await textOf(transcript).toContain("Third.");
    expect(await gap()).toBeGreaterThan(100);
    await button(page, "Latest").click();
    await expect.poll(gap).toBe(0);
  });
});
