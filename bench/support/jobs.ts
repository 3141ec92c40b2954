import { openAsBlob } from "node:fs";
import type { Client, InputOf } from "../../src/core/client.ts";
import type { Bench } from "./bench.ts";
import { ticketsFile } from "./evals.ts";
import { expectCount } from "./samples.ts";

/** Uploads and imports so many tickets, and returns the new task's id. */
export async function importTickets(bench: Bench, server: Client, items: number): Promise<string> {
  const file = await openAsBlob(ticketsFile(bench, items));
  const upload = await server.call("upload_file", { name: "tickets.csv" }, { file });
  const { task_id, added } = await server.call("import_items", {
    upload_id: upload.id,
    new_task: { name: "Tickets" },
    mapping: { input: ["text"], input_as: "columns", expected: "category" },
  });
  expectCount("imported items", added, items);
  return task_id;
}

/** Runs an eval job to its end, at which all its items must be scored. */
export async function runJob(server: Client, run: InputOf<"run_eval">): Promise<void> {
  const { job_id } = await server.call("run_eval", run);
  for (;;) {
    const { jobs, timed_out } = await server.call("wait_for_jobs", { ids: [job_id], timeout: 60 });
    if (timed_out) continue;
    for (const { progress } of jobs) expectCount("scored items", progress.success, progress.total);
    return;
  }
}

/** The task and the eval that `whetstone eval` left in a workspace. */
export async function onlyEval(server: Client): Promise<{ task_id: string; eval_id: string }> {
  const [task] = (await server.call("list_tasks", {})).items;
  const [evaluation] = task ? (await server.call("list_evals", { task_id: task.id })).items : [];
  if (!task || !evaluation) throw new Error("The workspace has no eval.");
  return { task_id: task.id, eval_id: evaluation.id };
}
