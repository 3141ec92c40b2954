import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { COMMON_MASKS } from "../../src/core/traces/settings.ts";
import { startApp } from "../support/app.ts";
import { fakeClock } from "../support/clock.ts";
import { makeProject } from "../support/workspace.ts";
import {
  allItems,
  allTraces,
  exchange,
  exchanges,
  exportOf,
  modelCall,
  post,
  send,
  span,
  storedIn,
  traceId,
} from "./support.ts";

const DAY = 24 * 60 * 60_000;

/** All that the trace tables hold, and with SQLite every byte on the disk. */
async function everythingStored(app) {
  const { db } = app.wired().platform.store;
  const rows = await Promise.all(
    ["traces", "spans", "uploads"].map((table) => db.selectFrom(table).selectAll().execute()),
  );
  return JSON.stringify(rows) + readdirSync(app.dataDir).map((name) => readFileSync(join(app.dataDir, name), "latin1"));
}

test("masks apply to every part of a span, inside JSON too, before anything is stored", async () => {
  const app = await startApp();
  await app.call("update_trace_settings", { masks: [...COMMON_MASKS, { name: "name", pattern: "\\bzoë quill" }] });
  const mail = "ana@private.example";
  const escaped = `{"note": "Hi,\\nZo\\u00eb Quill", "card": 4111111111111111111, "${mail}": ["{\\"to\\": \\"${mail}\\"}"]}`;
  const attributes = {
    ...modelCall(`Write to ${mail}`, "Call +44 20 7946 0958"),
    escaped,
    list: [mail],
    "session.id": mail,
  };
  const rest = { name: `mail ${mail}`, status: { code: 2, message: `No ${mail}` }, events: [["sent", { to: mail }]] };
  await send(app, [span(0, 0, attributes, rest), exchange(1, { "session.id": "bo@private.example" })]);
  await app.call("import_traces", { name: "a.json" }, { file: JSON.stringify(exportOf([exchange(2, { mail })])) });

  expect(await everythingStored(app)).not.toMatch(/private\.example|Quill|41111111|7946/);
  const [, second, first] = await allTraces(app);
  expect(first).toMatchObject({
    input: "Write to [email]",
    output: "Call [phone number]",
    error: "No [email]",
    input_tokens: 1000,
  });
  expect(first.session_id).not.toBe(second.session_id);
  const { spans } = await app.call("get_trace", { id: first.id });
  const stored = await app.call("get_span", { id: first.id, span_id: spans[0].id });
  expect(JSON.parse(stored.attributes.escaped)).toEqual({
    note: "Hi,\n[name]",
    card: "[card number]",
    "[email]": ['{"to":"[email]"}'],
  });
});

test("a file of traces that is imported into a task is masked, and its upload is deleted", async () => {
  const app = await startApp();
  await app.call("update_trace_settings", { masks: COMMON_MASKS });
  const file = JSON.stringify(exportOf([exchange(0, { "input.value": "I am ana@private.example" })]));
  const upload = await app.call("upload_file", { name: "otlp.json" }, { file });
  const { task_id } = await app.call("import_items", { upload_id: upload.id, new_task: { name: "Support" } });
  expect(await allItems(app, task_id)).toMatchObject([{ input: "I am [email]" }]);
  expect(await everythingStored(app)).not.toContain("private.example");
});

test("a mask that can't be used is refused, and one can be tried first", async () => {
  const app = await startApp();
  const refusal = async (pattern) =>
    (await app.refusal("update_trace_settings", { masks: [{ name: "id", pattern }] })).message;
  expect(await refusal("(\\d+")).toMatch(/can't be used/);
  expect(await refusal("\\d*")).toMatch(/"id" matches an empty text/);
  const masks = [{ name: "$1", pattern: "C-\\d+" }];
  expect(await app.call("try_trace_masks", { masks, text: "🙂 c-12, C-7." })).toEqual({ text: "🙂 [$1], [$1]." });
  expect((await app.call("try_trace_masks", { masks, text: `${"C-1 ".repeat(1001)}end` })).text).toMatch(
    /^(\[\$1\] ){999}\[\$1\]$/,
  );
});

test("traces are deleted once they have been kept for the limit, and their items stay", async () => {
  const clock = fakeClock();
  const app = await startApp({ clock });
  await send(app, [exchange(0, { note: "A customer's words" })]);
  const { task_id } = await app.call("add_items_from_traces", { new_task: { name: "Support" }, filter: {} });
  clock.advance(20 * DAY);
  await send(app, [exchange(1)]);
  clock.advance(10 * DAY);
  await app.restart();
  await expect.poll(() => allTraces(app)).toMatchObject([{ id: traceId(1) }]);
  await app.call("update_trace_settings", { retention_days: 10 });
  expect(await storedIn(app)).toEqual({ trace_count: 0, span_count: 0, bytes: 0 });
  expect(await everythingStored(app)).not.toContain("A customer's words");
  expect(await allItems(app, task_id)).toHaveLength(1);
});

test("past the limit in size, the traces that arrived first go", async () => {
  const app = await startApp();
  await app.call("update_trace_settings", { retention_mib: 1 });
  await send(
    app,
    exchanges(30, () => ({ padding: "x".repeat(100_000) })),
  );
  await expect
    .poll(async () => (await allTraces(app)).map(({ id }) => id))
    .toEqual(
      exchanges(30)
        .slice(20)
        .map((it) => it.traceId)
        .reverse(),
    );
  expect((await storedIn(app)).bytes).toBeLessThan(2 ** 20);
  const file = JSON.stringify(exportOf([exchange(99, { padding: "x".repeat(100_000) })]));
  expect((await app.call("import_traces", { name: "a.json" }, { file })).warning).toMatch(/limit of 1 MiB/);
});

test("deleting a project takes its traces and keys, and leaves another's trace of the same id", async () => {
  const app = await startApp();
  const [kept, doomed] = [await makeProject(app), await makeProject(app)];
  const headers = { authorization: `Bearer ${(await app.call("create_trace_key", { project_id: doomed.id })).key}` };
  await send(
    app,
    exchanges(120, () => ({ note: "A customer's words" })),
    headers,
  );
  await send(app, [exchange(0)]);
  await app.call("add_items_from_traces", { new_task: { name: "Support", project_id: doomed.id }, filter: {} });
  await app.call("delete_project", { id: doomed.id });
  expect(await everythingStored(app)).not.toContain("A customer's words");
  expect(await app.call("get_trace", { id: traceId(0) })).toMatchObject({ project_id: kept.id, items: [] });
  expect((await post(app, "{}", headers)).status).toBe(401);
});
