import { ApiError, type Client, type InputOf, type OutputOf } from "../../core/client.ts";
import { clip, plural } from "../../core/format.ts";
import { findingsOf } from "../findings.ts";
import { allTasks, getNamed } from "../names.ts";
import { note } from "../terminal.ts";
import { type ResolvedData, resolveData } from "./data.ts";
import { checkGates } from "./gates.ts";
import { keyedScores, resolveJudges } from "./judges.ts";
import { at, type KeyPath, type LoadedSuite, mistakeAt } from "./source.ts";
import { resolveTargets } from "./targets.ts";

type Options = Omit<InputOf<"apply_eval">, "task" | "eval" | "run_configs">;
export type Applied = OutputOf<"apply_eval"> & { targets: string[] };

/** Turns a suite into an eval's definition, and has the server apply it. `options` win over what the suite says. */
export async function applySuite(client: Client, source: LoadedSuite, options: Options): Promise<Applied> {
  try {
    return await apply(client, source, options);
  } catch (error) {
    // Suites that share a data file share its upload, which the first of them to be applied deletes.
    const lostUpload = error instanceof Error && /There is no upload with the id/.test(error.message);
    if (lostUpload) return apply(client, source, options);
    throw error;
  }
}

async function apply(client: Client, source: LoadedSuite, options: Options): Promise<Applied> {
  const { repeats, concurrency, budget } = source.suite;
  const named = await namedTask(client, source);
  const targets = await resolveTargets(client, source, named?.taskId);
  const names = targets.map(({ name }) => name);
  let ownUpload: string | undefined;
  try {
    const data =
      named ??
      (await resolveData(client, source, targets, ({ upload, isNew }) => {
        if (isNew) ownUpload = upload.id;
      }));
    const { scores, judge, judgeOfMember } = await resolveJudges(client, source, data, targets);
    checkGates(source, keyedScores(scores), names);
    const definition = {
      task: data.task,
      eval: {
        name: clip(scores.map(({ name }) => name).join(", "), 200),
        scores,
        judge,
        filter: { tags: data.tags ?? [] },
      },
      run_configs: targets.map(({ id, definition }) => (id ? { id } : definition)),
      ...{ repeats, resume: true, sequential: true, ...options },
      concurrency: options.concurrency ?? concurrency,
      budget: options.budget ?? (options.budget_of ? undefined : budget),
    };
    // What is left, such as a missing key, is about no line.
    const applied = await at({ ...source, lineOf: undefined }, [], () =>
      client.call("apply_eval", definition).catch((error: unknown) => {
        throw located(source, judgeOfMember, error);
      }),
    );
    if (applied.synced) for (const line of describeSync(applied.synced)) note(line);
    return { ...applied, targets: names };
  } finally {
    if (ownUpload) await client.call("delete_upload", { id: ownUpload }).catch(() => {});
  }
}

async function namedTask(client: Client, source: LoadedSuite): Promise<ResolvedData | undefined> {
  const { data, output_schema } = source.suite;
  if (typeof data === "string" || !("task" in data)) return undefined;
  if (output_schema) {
    throw mistakeAt(source, ["output_schema"], "A task of the workbench has its own output schema. Set it there.");
  }
  const { id } = await at(source, ["data", "task"], async () => getNamed("task", await allTasks(client), data.task));
  const [item] = (await client.call("list_items", { task_id: id, limit: 1 })).items;
  return { task: { id }, taskId: id, tags: data.tags, hasChecks: Boolean(item?.checks.length) };
}

/** The server names the part of the definition that it refuses, which is some line of the suite. */
function located(source: LoadedSuite, judgeOfMember: number[], error: unknown): unknown {
  const [field] = (error instanceof ApiError && error.fields) || [];
  if (!field) return error;
  const [part = "", index] = field.path.split(".");
  const keys: Record<string, KeyPath> = {
    task: ["data"],
    eval: ["judges", judgeOfMember[judgeOfMember.length === 1 ? 0 : Number(index)] ?? -1],
    run_configs: ["targets", Number(index)],
  };
  const isWholePart = /^\w+(\.\d+)?$/.test(field.path) && part in keys;
  return mistakeAt(source, keys[part] ?? [], isWholePart ? field.problem : `${field.path}: ${field.problem}`);
}

function describeSync({ added, changed, removed, set_aside, ...findings }: NonNullable<Applied["synced"]>): string[] {
  const lines = findingsOf(findings);
  if (changed + removed > 0) lines.push(`Rows: ${added} added, ${changed} changed, ${removed} removed.`);
  if (set_aside > 0) {
    lines.push(
      `${plural(set_aside, "item")} had been rated, added or edited in the workbench. That work is kept in the task whose name ends in "(set aside)".`,
    );
  }
  return lines;
}
