import { readdir, readFile, stat } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative } from "node:path";
import type { z } from "zod";
import { chunksOf } from "../../core/chunks.ts";
import { codeOf, invalid, tooLarge } from "../../core/errors.ts";
import { parseJson } from "../../core/json.ts";
import { inMib, MAX_KILN_BYTES } from "../../core/transfer/limits.ts";
import * as records from "./records.ts";

export type KilnTaskFolder = Awaited<ReturnType<typeof readKilnFolder>>["tasks"][number];
export type Note = (message: string) => void;

const FILES_AT_ONCE = 32;
const TASK_FOLDERS = ["runs", "prompts", "run_configs", "evals", "finetunes"];

/** Reads a whole project, so that a broken file is met before anything is stored. */
export async function readKilnFolder(path: string, note: Note, signal: AbortSignal) {
  if (!isAbsolute(path) || path.includes("\0")) throw invalid("Give the full path of the Kiln project's folder.");
  const root = basename(path) === "project.kiln" ? dirname(path) : path;
  let bytesRead = 0;

  async function read<T>(file: string, schema: z.ZodType<T>): Promise<T | undefined> {
    signal.throwIfAborted();
    const info = await stat(file).catch(orMissing);
    if (!info?.isFile()) return undefined;
    bytesRead += info.size;
    if (bytesRead > MAX_KILN_BYTES)
      throw tooLarge(`${root} holds over ${inMib(MAX_KILN_BYTES)}, the limit for a Kiln project.`);
    const text = await readFile(file, "utf8").catch(orMissing);
    const json = parseJson(text?.trim() ?? "");
    if (json === undefined) {
      throw invalid(`${relative(root, file)} is not valid JSON. Look for a merge conflict in it, or remove it.`);
    }
    const record = schema.safeParse(json);
    if (!record.success)
      note(
        `A ${basename(file)} file was left out: its ${record.error.issues[0]?.path.join(".") || "content"} is of an unknown form.`,
      );
    return record.data;
  }

  /** Each record of `parent/folder/ANY/name.kiln`, oldest first. Folder names go stale, so they are not read. */
  async function children<T extends { id: string; created_at?: string | null }>(
    parent: string,
    folder: string,
    name: string,
    schema: z.ZodType<T>,
  ): Promise<Array<T & { folder: string }>> {
    const folders = (await foldersIn(join(parent, folder))).map((child) => join(parent, folder, child));
    const found: Array<T & { folder: string }> = [];
    for (const chunk of chunksOf(folders, FILES_AT_ONCE)) {
      const reads = chunk.map(async (folder) => {
        const record = await read(join(folder, `${name}.kiln`), schema);
        return record ? [{ ...record, folder }] : [];
      });
      found.push(...(await Promise.all(reads)).flat());
    }
    const order = ({ created_at, id }: T): string => `${created_at} ${id}`;
    return found.sort((a, b) => (order(a) < order(b) ? -1 : 1));
  }

  async function readEval(evaluation: records.KilnEval & { folder: string }) {
    const judges = [];
    for (const judge of await children(evaluation.folder, "configs", "eval_config", records.KilnJudge)) {
      judges.push({ ...judge, verdicts: await children(judge.folder, "runs", "eval_run", records.KilnVerdict) });
    }
    return { ...evaluation, judges };
  }

  async function noteOthers(parent: string, known: string[]): Promise<void> {
    for (const folder of await foldersIn(parent)) {
      if (known.includes(folder) || folder.startsWith(".")) continue;
      for (const _ of await foldersIn(join(parent, folder)))
        note(`An entry of ${folder} was left out: Whetstone has no such thing.`);
    }
  }

  const project = await read(join(root, "project.kiln"), records.KilnProject);
  if (!project) throw invalid(`${root} has no readable project.kiln. Name the folder of a Kiln project.`);
  await noteOthers(root, ["tasks"]);
  const tasks = [];
  for (const task of await children(root, "tasks", "task", records.KilnTask)) {
    await noteOthers(task.folder, TASK_FOLDERS);
    tasks.push({
      ...task,
      runs: await children(task.folder, "runs", "task_run", records.KilnRun),
      prompts: await children(task.folder, "prompts", "prompt", records.KilnPrompt),
      finetunes: await children(task.folder, "finetunes", "finetune", records.KilnFinetune),
      runConfigs: await children(task.folder, "run_configs", "task_run_config", records.KilnRunConfig),
      evals: await Promise.all((await children(task.folder, "evals", "eval", records.KilnEval)).map(readEval)),
    });
  }
  return { ...project, tasks };
}

async function foldersIn(path: string): Promise<string[]> {
  const entries = (await readdir(path, { withFileTypes: true }).catch(orMissing)) ?? [];
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
}

function orMissing(error: unknown): undefined {
  if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
  throw invalid(`The Kiln project can't be read (${String(codeOf(error))}). Check its path and its permissions.`);
}
