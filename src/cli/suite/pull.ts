import { createPatch } from "diff";
import type { Client } from "../../core/client.ts";
import { invalid } from "../../core/errors.ts";
import { allOf } from "../../core/paging.ts";
import { withClient } from "../connect.ts";
import { allTasks, getNamed } from "../names.ts";
import { note, plain } from "../terminal.ts";
import { findSuites } from "./find.ts";
import type { PullFlags } from "./flags.ts";
import { loadSuite } from "./load.ts";
import { type LoadedSuite, shownPath, suiteName } from "./source.ts";
import { writePrompts } from "./write-prompts.ts";

export async function runPull(file: string | undefined, flags: PullFlags): Promise<void> {
  const files = await findSuites(file === undefined ? [] : [file]);
  if (files.length > 1) throw invalid(`Name the suite to write to: ${files.join(", ")}.`);
  const source = await loadSuite(files[0] ?? "");
  await withClient(
    flags,
    async (client) => {
      const winner = await findWinner(client, await taskOf(client, source), flags);
      const { changes, warnings } = await writePrompts(client, source, winner.id, flags);
      for (const { path, before, after } of changes) {
        console.log(plain(createPatch(shownPath(path), before, after).replace(/^Index.*\n=+\n/, "")));
        note(`${flags.dryRun ? "Would write" : "Wrote"} ${shownPath(path)}, from "${winner.name}".`);
      }
      if (changes.length === 0)
        note(`The suite has the prompts of "${winner.name}" already. To write another's, use --run-config.`);
      for (const warning of warnings) note(warning);
    },
    { mustExist: true, wait: true },
  );
}

async function taskOf(client: Client, source: LoadedSuite): Promise<string> {
  const { data } = source.suite;
  if (typeof data !== "string" && "task" in data) return getNamed("task", await allTasks(client), data.task).id;
  const suites = await allOf((cursor) => client.call("list_suites", { cursor }));
  const own = suites.find((suite) => suite.source === source.path && suite.name === suiteName(source));
  if (!own)
    throw invalid(`${shownPath(source.path)} has not been run in this workspace. Run it, or name another with --data.`);
  return own.task_id;
}

async function findWinner(
  client: Client,
  task_id: string,
  { runConfig, label }: PullFlags,
): Promise<{ id: string; name: string }> {
  const wanted =
    label === undefined
      ? (runConfig ?? (await client.call("get_task", { id: task_id })).default_run_config_id)
      : (await client.call("get_label_prompts", { label, task: task_id })).items[0]?.run_config_id;
  if (!wanted) throw invalid("The suite's task has no default run config. Name the winner with --run-config.");
  return getNamed("run config", await allOf((cursor) => client.call("list_run_configs", { task_id, cursor })), wanted);
}
