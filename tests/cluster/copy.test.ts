import { randomBytes } from "node:crypto";
import { describe, expect, test } from "vitest";
import { answerWithUsage, jobBecomes } from "../jobs/support.ts";
import { indexOf, makeEval, waitForJob } from "../support/evals.ts";
import { tempDir } from "../support/files.ts";
import { startModel } from "../support/model.ts";
import { runCli } from "../support/process.ts";
import { makeTask } from "../support/workspace.ts";
import { exchanges, modelCall, send, span, storedIn, traceId } from "../traces/support.ts";
import { csvOf, startTransfer } from "../transfer/support.ts";
import { deploy, initdb, ownPostgres } from "./support.ts";

describe.runIf(initdb)("copy-to-postgres", () => {
  const postgres = ownPostgres();

  test("moves a workspace whole, and the job that was running goes on there", async () => {
    const model = await startModel((request) => (indexOf(request) < 30 ? answerWithUsage(request) : undefined));
    const app = await startTransfer({ model });
    const suite = await makeEval(app, { items: 50 });
    const odd = await makeTask(app, { name: "Nul \u0000, é and 🙂" });
    const file = csvOf("text", 100, () => randomBytes(25_000).toString("hex"));
    const upload_id = await app.upload("large.csv", file);
    await app.call("import_items", { upload_id, task_id: odd.id });
    const authorization = `Bearer ${(await app.call("create_trace_key")).key}`;
    await send(app, [...exchanges(3), span(0, 1, modelCall("Nul \u0000", "🙂"))], { authorization });
    await app.call("add_items_from_traces", { task_id: odd.id, filter: {} });
    const id = await suite.start();
    await jobBecomes(app, id, { progress: { success: 30 } });
    const look = async (server) => ({
      tasks: await server.call("list_tasks"),
      items: await (await server.open("export_items", { task_id: odd.id, format: "jsonl" })).text(),
      trace: await server.call("get_trace", { id: traceId(0) }),
      upload: await server.call("preview_import", { upload_id }),
      results: await server.call("get_results", { eval_id: suite.evaluation.id }),
    });
    const before = await look(app);

    const site = await deploy(postgres, model);
    const copy = (folder = app.dataDir) => runCli(["copy-to-postgres", "--data", folder], site.env);
    expect(await copy()).toMatchObject({ code: 2, stderr: expect.stringContaining("Another Whetstone process") });
    await app.kill();
    expect(await copy(tempDir())).toMatchObject({ code: 2, stderr: expect.stringContaining("holds no workspace") });
    expect(await copy()).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Copied [\d,]+ rows/) });
    expect(await copy()).toMatchObject({ code: 2, stderr: expect.stringContaining("already holds a workspace") });

    const server = await site.server();
    expect(await look(server)).toEqual(before);
    await send(server, exchanges(4), { authorization });
    expect(await storedIn(server)).toMatchObject({ trace_count: 4, span_count: 5 });
    const asked = model.requests.length;
    model.script = answerWithUsage;
    await site.worker();
    expect(await waitForJob(server, id)).toMatchObject({ status: "succeeded", progress: { success: 50 } });
    expect(model.requests.length - asked).toBe(20);
  });
});
