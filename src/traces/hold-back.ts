/**
 * Which traces agents may read. It is decided once for each trace, before any agent can see it, and by the rule that
 * deals items: a trace goes with its session, or else with a near copy of its input, or else by its input's hash.
 */
import { sql } from "kysely";
import { chunksOf } from "../core/chunks.ts";
import type { AgentAccess } from "../core/traces/traces.ts";
import { fromJson } from "../storage/json.ts";
import type { Db, Tx } from "../storage/store.ts";
import type { TraceSummary } from "../storage/tables/traces.ts";
import { published } from "../workspace/items/read.ts";
import { bucketOf, inputHash, splitAt } from "../workspace/split.ts";
import { lockStore, type TraceRow } from "./stores.ts";

type Link = "session" | "copy_hash";
type Linked = Pick<TraceRow, Link>;
type Decision = { agent_access: AgentAccess; bucket: number };

/** The root span ends last, and its input outranks those of the spans inside it. */
export const canDecide = ({ has_root, input }: TraceSummary): boolean => has_root && input !== null;

/** Sets `agent_access` and `bucket` on the rows, earliest first. The project's store must be locked. */
export async function decide(tx: Tx, projectId: string, heldBackPercent: number, rows: TraceRow[]): Promise<void> {
  if (rows.length === 0) return;
  const shares = { train: 100 - heldBackPercent, val: 0, test: heldBackPercent };
  const sessions = await decisionsBy(tx, projectId, "session", rows);
  const copies = await decisionsBy(tx, projectId, "copy_hash", rows);
  const testItems = await testItemsLike(tx, rows);

  function byOwnHash({ id, summary }: TraceRow): Decision {
    const bucket = bucketOf(inputHash(fromJson(summary).input?.value ?? id));
    return { bucket, agent_access: splitAt(bucket, shares) === "test" ? "held_back" : "open" };
  }

  for (const row of rows.toSorted((a, b) => a.started_at - b.started_at)) {
    const relatives = [sessions.get(row.session), testItems.get(row.copy_hash), copies.get(row.copy_hash)].filter(
      (relative) => relative !== undefined,
    );
    const first = relatives[0] ?? byOwnHash(row);
    const isHeld = [first, ...relatives].some(({ agent_access }) => agent_access === "held_back");
    const decision: Decision = { bucket: first.bucket, agent_access: isHeld ? "held_back" : "open" };
    Object.assign(row, decision);
    if (row.session !== null && !sessions.has(row.session)) sessions.set(row.session, decision);
    if (row.copy_hash !== null && !copies.has(row.copy_hash)) copies.set(row.copy_hash, decision);
  }
}

/** Decides stored traces whose root span or input has not come, and is no longer waited for. */
export async function decideNow(tx: Tx, projectId: string, numbers: number[]): Promise<void> {
  const { settings } = await lockStore(tx, projectId);
  const stored = await tx.selectFrom("traces").selectAll().where("number", "in", numbers).execute();
  const rows = stored.filter(({ bucket }) => bucket === null);
  await decide(tx, projectId, settings.held_back_percent, rows);
  for (const { number, agent_access, bucket } of rows) {
    await tx.updateTable("traces").set({ agent_access, bucket }).where("number", "=", number).execute();
  }
}

const valuesOf = <Column extends Link>(rows: Linked[], link: Column) => [
  ...new Set(rows.flatMap((row) => row[link] ?? [])),
];

/**
 * For each session or input, one trace with this access. A popular input has very many traces, so each is looked up
 * with a limit of one.
 */
async function oneOfEach(db: Db, projectId: string, link: Link, access: AgentAccess, rows: Linked[]) {
  const found = new Map<string | null, Decision>();
  for (const values of chunksOf(valuesOf(rows, link), 100)) {
    const { rows: matches } = await sql<{ link: string; bucket: number | null }>`
      with wanted (link) as (values ${sql.join(values.map((value) => sql`(${value})`))})
      select link, (
        select bucket from traces
        where project_id = ${projectId} and ${sql.ref(link)} = wanted.link and agent_access = ${access} limit 1
      ) as bucket from wanted`.execute(db);
    for (const { link, bucket } of matches) if (bucket !== null) found.set(link, { agent_access: access, bucket });
  }
  return found;
}

/** A session or an input that agents could read once is open, whatever else was held back. */
const decisionsBy = async (db: Db, projectId: string, link: Link, rows: Linked[]) =>
  new Map([
    ...(await oneOfEach(db, projectId, link, "held_back", rows)),
    ...(await oneOfEach(db, projectId, link, "open", rows)),
  ]);

/** An app that is evaluated on test items sends traces of them, as does a customer who asks the same. */
async function testItemsLike(db: Db, rows: Linked[]): Promise<Map<string | null, Decision>> {
  const found = new Map<string | null, Decision>();
  for (const hashes of chunksOf(valuesOf(rows, "copy_hash"))) {
    const items = published(db).select(["copy_hash", "split", "bucket"]).distinct().where("copy_hash", "in", hashes);
    for (const { copy_hash, split, bucket } of await items.execute()) {
      if (split === "test") found.set(copy_hash, { agent_access: "held_back", bucket });
    }
  }
  return found;
}

/** Those of the rows that share their session or their input with a trace that agents can read. */
export async function linkedToOpen<Row extends Linked>(db: Db, projectId: string, rows: Row[]): Promise<Set<Row>> {
  const sessions = await oneOfEach(db, projectId, "session", "open", rows);
  const copies = await oneOfEach(db, projectId, "copy_hash", "open", rows);
  return new Set(rows.filter(({ session, copy_hash }) => sessions.has(session) || copies.has(copy_hash)));
}
