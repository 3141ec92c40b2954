import { openAsBlob } from "node:fs";
import { basename } from "node:path";
import type { Client } from "../../core/client.ts";
import { conflict, invalid } from "../../core/errors.ts";
import { plural } from "../../core/format.ts";
import { allOf } from "../../core/paging.ts";
import { exporterScript } from "../../core/traces/exporter.ts";
import type { LeftOut, TraceFilter, TracesImported } from "../../core/traces/traces.ts";
import { clientOf, withClient } from "../connect.ts";
import { dataDirOf, findServer } from "../data-folder.ts";
import { type DataFlags, type ReadFlags, readOptionsOf } from "../flags.ts";
import { allTasks, findNamed, getNamed } from "../names.ts";
import { plain, plainJson } from "../terminal.ts";
import { itemsIn } from "../transfer/import.ts";
import { checkFile } from "../upload.ts";

interface TraceFlags extends DataFlags {
  project?: string;
  json?: boolean;
}

type AddFlags = TraceFlags &
  Pick<TraceFilter, "search" | "name" | "service" | "model" | "failed"> & {
    task: string;
    since?: string;
    tag?: string[];
  };

async function projectIdOf(client: Client, { project }: TraceFlags): Promise<string | undefined> {
  if (project === undefined) return undefined;
  return getNamed("project", await allOf((cursor) => client.call("list_projects", { cursor })), project).id;
}

const skippedLines = (skipped: LeftOut[], noun: string): string[] =>
  skipped.map(({ message, count }) => `Skipped ${plural(count, noun)}. ${message}`);

/** Standard output is only the variables, so that a shell can `eval` it. */
export async function runKey(flags: TraceFlags & { name?: string }): Promise<void> {
  const server = await findServer(dataDirOf(flags));
  if (!server) throw conflict('No server is running to send traces to. Start one with "whetstone serve".');
  const client = clientOf(server);
  const { key } = await client.call("create_trace_key", {
    name: flags.name,
    project_id: await projectIdOf(client, flags),
  });
  console.log(exporterScript(server.url, key));
}

export async function runImport(paths: string[], flags: TraceFlags & ReadFlags): Promise<void> {
  for (const path of paths) await checkFile(path);
  await withClient(flags, async (client) => {
    const request = { project_id: await projectIdOf(client, flags), ...readOptionsOf(flags) };
    const files: Array<TracesImported & { file: string }> = [];
    for (const file of paths) {
      const result = await client.call(
        "import_traces",
        { name: basename(file), ...request },
        { file: await openAsBlob(file) },
      );
      files.push({ file, ...result });
      const summary = `${file} has ${plural(result.traces, "trace")}. Stored ${plural(result.spans, "new span")}.`;
      if (result.warning) console.error(`warning: ${result.warning}`);
      if (!flags.json) console.log(plain([summary, ...skippedLines(result.skipped, "span")].join("\n")));
    }
    if (flags.json) console.log(plainJson({ files }));
  });
}

export async function runAdd(flags: AddFlags): Promise<void> {
  const { search, name, service, model, failed } = flags;
  const since = flags.since === undefined ? undefined : Date.parse(flags.since);
  if (flags.since !== undefined && (Number.isNaN(since) || !/^\d{4}-\d\d-\d\d/.test(flags.since))) {
    throw invalid(`--since can't be "${flags.since}". Write it like 2026-01-31 or 2026-01-31T09:00Z.`);
  }
  await withClient(flags, async (client) => {
    const project_id = await projectIdOf(client, flags);
    const tasks = (await allTasks(client)).filter((task) => task.project_id === (project_id ?? task.project_id));
    const task = findNamed("task", tasks, flags.task);
    const target = task ? { task_id: task.id } : { new_task: { name: flags.task, project_id } };
    const filter = { search, name, service, model, failed, since };
    const result = await client.call("add_items_from_traces", { ...target, filter, tags: flags.tag });
    const lines = [
      `Added ${itemsIn(result.counts)} to the ${task ? "" : "new "}task "${task?.name ?? flags.task}".`,
      ...(result.already_present > 0 ? [`It had ${plural(result.already_present, "trace")} already.`] : []),
      ...skippedLines(result.skipped, "trace"),
    ];
    console.log(flags.json ? plainJson(result) : plain(lines.join("\n")));
  });
}
