import { expect, test } from "vitest";
import { calling, expectValidHistory, lastResult, operation, startChat } from "../support/chat.ts";

const TICKETS = Array.from({ length: 100 }, (_, n) =>
  n % 2 ? `Charged twice for ${n},billing` : `Parcel ${n},shipping`,
);
const classify = (request) =>
  request.model === "task" ? (/Charged|0$/.test(request.lastText) ? "billing" : "shipping") : undefined;

test("the assistant sets up an eval from a file, runs it with approval, and answers, and a restart keeps it all", async () => {
  const { app, model, chat } = await startChat(classify);
  const body = `text,category\n${TICKETS.join("\n")}\n`;
  const upload = await (await app.request("/api/uploads?name=tickets.csv", { method: "POST", body })).json();
  await chat.send("How accurate is this prompt on my data? Billing or shipping: {{text}}", {
    attachments: [upload.id],
  });

  let request = await model.nextRequest();
  expect(request.lastText).toContain(`<attachment upload_id="${upload.id}" name="tickets.csv"/>`);
  const step = async (reply, meanwhile?) => {
    request.reply(reply);
    await meanwhile?.();
    request = await model.nextRequest();
    expect(lastResult(request).message).toBeUndefined();
    return lastResult(request);
  };
  const { id: task_id } = await step(operation("create_task", { name: "Tickets", instruction: "Classify." }));
  await step(
    operation("import_items", {
      task_id,
      upload_id: upload.id,
      mapping: { input: ["text"], input_as: "columns", expected: "category" },
    }),
  );
  const config = await step(
    operation("create_run_config", { task_id, model: "custom/task", template: "Billing or shipping: {{text}}" }),
  );
  const evaluation = await step(operation("create_eval", { task_id, name: "Accuracy", judge: { type: "exact" } }));

  const { job_id } = await step(calling("run_eval", { eval_id: evaluation.id, run_config_id: config.id }), async () => {
    await chat.becomes("awaiting_approval");
    expect(model.requests.filter((it) => it.model === "task")).toEqual([]);
    const [{ proposal }] = (await chat.approve()).calls;
    expect(proposal.summary).toMatch(/Run the eval "Accuracy" on \d+ val items/);
    expect(proposal.spend.estimated_usd).toBeGreaterThan(0);
  });
  expect(await step(calling("wait_for_jobs", { ids: [job_id] }))).toMatchObject({
    jobs: [{ status: "succeeded" }],
    timed_out: false,
  });
  const { summary } = await app.call("get_job_result", { id: job_id });
  expect(JSON.stringify(await step(calling("get_results", { job_ids: [job_id] })))).toContain(`"mean":${summary.mean}`);
  request.reply("It scores well.");

  const before = await chat.becomes("idle");
  expect(before.title).toBe("How accurate is this prompt on my data? Billing or…");
  expect(before.spent.jobs.usd).toBeGreaterThan(0);
  expect(before.spent.usd).toBeCloseTo(before.spent.own.usd + before.spent.jobs.usd, 12);
  const log = await chat.events();
  const notices = log.filter(({ type, message }) => type === "message_queued" && message.kind === "job");
  expect(notices).toMatchObject([{ message: { job: { id: job_id, status: "succeeded" } } }]);
  await app.restart();
  expect([await chat.summary(), await chat.events()]).toEqual([before, log]);

  const rounds = model.requests.filter((it) => it.model === "assistant");
  for (const [index, round] of rounds.entries()) {
    expectValidHistory(round);
    expect(round.conversationId).toBe(chat.id);
    const earlier = rounds[Math.max(0, index - 1)].body;
    expect(round.body.messages.slice(0, earlier.messages.length)).toEqual(earlier.messages);
    expect(round.body.tools).toEqual(earlier.tools);
  }
});
