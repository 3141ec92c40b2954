import { DatabaseSync } from "@photostructure/sqlite";
import { EVENT_VERSION } from "../../src/core/conversation/versions.ts";
import { MIGRATIONS } from "../../src/storage/migrations/index.ts";
import { chatOf } from "../support/chat.ts";

export const FIXTURES = "tests/fixtures/formats";
export const CURRENT_FORMAT = `${MIGRATIONS.length}.${EVENT_VERSION}`;

function select(path: string, query: string) {
  const database = new DatabaseSync(path, { readOnly: true });
  try {
    return database.prepare(query).all();
  } finally {
    database.close();
  }
}

/** The statements that make a SQLite file's tables and indexes, a line each. */
export const schemaOf = (path: string): string[] =>
  select(path, "select sql from sqlite_schema where sql is not null order by rowid").map(({ sql }) => `${sql};`);

/** A SQLite file as SQL, with a line for each row. */
export function dump(path: string): string {
  const tables = select(path, "select name from sqlite_schema where type = 'table' and name not like 'sqlite_%'");
  const rows = tables.flatMap(({ name }) => {
    const columns = select(path, `pragma table_info("${name}")`).map((column) => `quote("${column.name}")`);
    const lines = select(path, `select ${columns.join(" || ', ' || ")} as line from "${name}" not indexed`);
    return lines.map(({ line }) => `INSERT INTO "${name}" VALUES (${line});`);
  });
  return ["BEGIN;", ...schemaOf(path), ...rows, "COMMIT;", ""].join("\n");
}

/** What a user finds in a workspace. It keeps to what no later version may lose or change. */
export async function contentsOf(app) {
  const list = async (name: string, input = {}) => (await app.call(name, input)).items;
  const each = (things, describe) => Promise.all(things.map(describe));

  const conversation = async ({ id, title, state, auto, queued_messages, spent, budget }) => ({
    ...{ id, title, state, auto, queued_messages, tokens: spent.tokens, ceiling: budget?.usd ?? null },
    transcript: (await chatOf(app, id).state()).entries.map(({ kind, message, text, calls = [] }) =>
      [kind, message?.content ?? text ?? [], calls.map(({ name, result }) => `${name} ${result?.status ?? "open"}`)]
        .flat()
        .join(" | "),
    ),
    children: await each(await list("list_conversations", { parent: id }), conversation),
  });

  const task = async ({ id: task_id, name, instruction }) => ({
    ...{ id: task_id, name, instruction },
    items: (await (await app.open("export_items", { task_id, format: "jsonl" })).text())
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
    run_configs: (await list("list_run_configs", { task_id })).map(({ id, model }) => ({ id, model })),
    evals: (await list("list_evals", { task_id })).map(({ id, name }) => ({ id, name })),
    comparisons: (await list("list_comparisons", { task_id })).map(({ id, comparisons: [{ verdict, p_value }] }) => ({
      id,
      verdict,
      p_value,
    })),
  });

  const job = async ({ id, status, progress, spent }) => ({
    ...{ id, status, progress, tokens: spent.tokens },
    ...(status === "succeeded" && { mean: (await app.call("get_job_result", { id })).summary.mean }),
  });

  return {
    tasks: await each(await list("list_tasks"), task),
    uploads: (await list("list_uploads")).map(({ name, size }) => ({ name, size })),
    jobs: await each(await list("list_jobs"), job),
    conversations: await each(await list("list_conversations"), conversation),
  };
}
