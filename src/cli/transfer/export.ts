import { createWriteStream } from "node:fs";
import { rename, rm, stat } from "node:fs/promises";
import { dirname, extname, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Client } from "../../core/client.ts";
import { codeOf, invalid, messageOf } from "../../core/errors.ts";
import { type GridFilters, isFiltered } from "../../core/evals/grid-filters.ts";
import { allOf } from "../../core/paging.ts";
import type { Split } from "../../core/schemas.ts";
import { withClient } from "../connect.ts";
import type { DataFlags } from "../flags.ts";
import { allTasks, getNamed, listOf } from "../names.ts";
import { plain } from "../terminal.ts";

type Format = "csv" | "jsonl" | "xlsx" | "junit" | "suite";

export interface ExportFlags extends DataFlags, GridFilters {
  task?: string;
  eval?: string;
  runConfig?: string;
  conversation?: string;
  format?: Format;
  split?: Split;
  out?: string;
}

const FORMATS: Record<string, Format> = {
  ".csv": "csv",
  ".jsonl": "jsonl",
  ".ndjson": "jsonl",
  ".xlsx": "xlsx",
  ".xml": "junit",
  ".yaml": "suite",
  ".yml": "suite",
};

export async function runExport(flags: ExportFlags): Promise<void> {
  await withClient(
    flags,
    async (client) => {
      const body = (await open(client, flags)).body ?? new Blob().stream();
      await (flags.out ? save(body, flags.out) : print(body));
    },
    { mustExist: true },
  );
}

async function open(client: Client, flags: ExportFlags): Promise<Response> {
  if (flags.conversation) return client.open("export_conversation", { id: flags.conversation });
  const { split, tag, search, label, only } = flags;
  if (!flags.eval && isFiltered(flags.runConfig ? flags : { label, only })) {
    const what = flags.runConfig ? "A run config can't be filtered" : "--only and --label filter results";
    throw invalid(`${what}. To export results, name an eval with --eval.`);
  }
  const everyTask = await allTasks(client);
  const tasks = flags.task ? [getNamed("task", everyTask, flags.task)] : everyTask;
  const ofTasks = async <T>(list: (task_id: string) => Promise<T[]>): Promise<Array<T & { within: string }>> =>
    (
      await Promise.all(tasks.map(async ({ id, name }) => (await list(id)).map((it) => ({ ...it, within: name }))))
    ).flat();
  const runConfigs = (task_id: string) => allOf((cursor) => client.call("list_run_configs", { task_id, cursor }));

  if (flags.eval) {
    const evals = await ofTasks((task_id) => allOf((cursor) => client.call("list_evals", { task_id, cursor })));
    const { id: eval_id, task_id } = getNamed("eval", evals, flags.eval);
    const ids = flags.runConfig ? [getNamed("run config", await runConfigs(task_id), flags.runConfig).id] : undefined;
    const format = formatOf(flags);
    if (format === "suite") {
      if (split || isFiltered(flags)) throw invalid("A suite has all of its eval's rows. Leave out the filters.");
      return client.open("export_suite", { eval_id, run_config_ids: ids, folder: dirname(resolve(flags.out ?? "-")) });
    }
    return client.open("export_results", {
      eval_id,
      run_config_ids: ids,
      split,
      tag,
      search,
      label,
      only,
      format,
    });
  }
  if (flags.runConfig) {
    return client.open("export_run_config", {
      id: getNamed("run config", await ofTasks(runConfigs), flags.runConfig).id,
    });
  }
  const [task, other] = tasks;
  if (!task || other)
    throw invalid(
      `Say what to export, with --task, --eval, --run-config or --conversation. The tasks are: ${listOf(tasks)}.`,
    );
  const format = formatOf(flags);
  if (format === "junit") throw invalid("JUnit XML is for results. Name an eval with --eval.");
  if (format === "suite") throw invalid("A suite is made of an eval. Name one with --eval.");
  return client.open("export_items", { task_id: task.id, split, tag, search, format });
}

function formatOf({ format, out = "" }: ExportFlags): Format {
  const extension = extname(out).toLowerCase();
  if (!format && [".json", ".xls", ".tsv", ".parquet"].includes(extension)) {
    throw invalid(`There is no ${extension} export. Name the file .csv, .jsonl, .xlsx or .xml, or set --format.`);
  }
  if (format === "xlsx" && !out && process.stdout.isTTY)
    throw invalid("An xlsx file can't be printed. Name a file with --out.");
  return format ?? FORMATS[extension] ?? "csv";
}

async function print(body: ReadableStream<Uint8Array<ArrayBuffer>>): Promise<void> {
  if (process.stdout.isTTY) {
    for await (const text of body.pipeThrough(new TextDecoderStream())) process.stdout.write(plain(text));
    return;
  }
  await pipeline(body, process.stdout, { end: false }).catch((error: unknown) => {
    // A reader such as `head` has had enough.
    if (codeOf(error) !== "EPIPE") throw error;
  });
}

/** Writes beside the file and renames, so that a failure leaves no half of an export in place of an earlier one. */
async function save(body: ReadableStream<Uint8Array>, path: string): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  if (existing && !existing.isFile()) throw invalid(`${path} is not a file. Give a file's name, or leave --out out.`);
  const partial = `${path}.${process.pid}.partial`;
  try {
    await pipeline(body, createWriteStream(partial));
    await rename(partial, path);
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {});
    const cause = codeOf(error) === "ENOENT" ? `there is no folder ${dirname(path)}.` : messageOf(error);
    throw invalid(`${path} could not be written: ${cause}`);
  }
  console.error(`Wrote ${path}.`);
}
