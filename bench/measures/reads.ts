import { SPAWN, SUBAGENTS } from "../support/assistant-script.ts";
import type { Measure } from "../support/bench.ts";
import { assistantFlags, newConversation, untilIdle } from "../support/conversations.ts";
import { FULL_CONCURRENCY, largeWorkspace } from "../support/evals.ts";
import { under } from "../support/figures.ts";
import { onlyEval, runJob } from "../support/jobs.ts";
import { startModel } from "../support/model.ts";
import { readDuring } from "../support/readers.ts";
import { expectCount, percentile } from "../support/samples.ts";
import { TEMPLATE } from "../support/tickets.ts";
import { serve } from "../support/whetstone.ts";

/** A workspace has 100,000 scored items, and a second run config goes through them all as fast as it can. */
export const reads: Measure = async function* (bench) {
  const model = await startModel(bench);
  const server = await serve(bench, { dataDir: await largeWorkspace(bench), flags: assistantFlags(model) });
  const { task_id, eval_id } = await onlyEval(server);
  const config = { task_id, model: "custom/instant", base_url: model.url, system: "Be exact.", template: TEMPLATE };
  const run = { eval_id, run_config_id: (await server.call("create_run_config", config)).id };

  const parent = await newConversation(server);
  await server.call("set_auto_mode", { id: parent, enabled: true });
  await server.call("send_message", { id: parent, content: SPAWN });
  await untilIdle(server, parent);
  const children = () => server.call("list_conversations", { parent });
  expectCount("sub-agents", (await children()).items.length, SUBAGENTS);

  await server.usage();
  const times = await readDuring(runJob(server, { ...run, concurrency: FULL_CONCURRENCY }), {
    overview: () => server.call("get_overview", {}),
    tags: () => server.call("list_tags", { task_id }),
    children,
    jobs: () => server.call("list_jobs", {}),
    "a page of results": () => server.call("list_item_results", { eval_id }),
  });
  for (const [name, samples] of times) {
    yield under(`100,000 items and a job: p99 of ${name}`, percentile(samples, 0.99), 50, "ms");
  }
  yield under("100,000 items and a job: longest stall", (await server.usage()).stallMs, 100, "ms");

  // These have to look at every item, and may take their time so long as they let others in.
  const search = "no ticket says this";
  await server.call("list_items", { task_id, search });
  await server.call("list_item_results", { eval_id, search });
  await server.call("list_item_results", { eval_id, only: "differs" });
  await server.call("get_results", { eval_id, by: "tag" });
  await server.call("get_leaderboard", { eval_id });
  await server.call("get_failure_digest", run);
  await server.call("estimate_eval", run);
  await (await server.open("export_results", { eval_id })).body?.pipeTo(new WritableStream());
  yield under("Searching, ranking and exporting them: longest stall", (await server.usage()).stallMs, 100, "ms");
};
