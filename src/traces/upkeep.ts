import { setImmediate } from "node:timers/promises";
import pLimit from "p-limit";
import type { Platform } from "../platform/platform.ts";
import { decideNow } from "./hold-back.ts";
import { deleteTraces, readStore, type TraceRow } from "./stores.ts";

const EVERY_MS = 60_000;
const DAY_MS = 24 * 60 * 60_000;
/** A trace whose root span is in another system, or that records no input, is decided after this long without a span. */
const QUIET_MS = 5 * 60_000;
const TRACES_PER_WRITE = 100;
const BYTES_PER_DELETE = 2 * 2 ** 20;

export interface Upkeep {
  /** Resolves when every project is within its limits as they stood at the call. */
  run(): Promise<void>;
  /** The same, in the background. */
  hurry(): void;
}

/** Deletes the traces that are past a project's retention limits, and decides those that have gone quiet. */
export function createUpkeep({ store, clock, log, onClose }: Platform): Upkeep {
  const { db } = store;
  const oneAtATime = pLimit(1);
  let closed = false;
  let hasFreedSpace = false;

  async function expired(projectId: string): Promise<number[]> {
    const { settings, bytes } = await readStore(db, projectId);
    const earliest = await db
      .selectFrom("traces")
      .select(["number", "received_at", "bytes"])
      .where("project_id", "=", projectId)
      .orderBy("number")
      .limit(TRACES_PER_WRITE)
      .execute();
    const numbers: number[] = [];
    let freed = 0;
    for (const trace of earliest) {
      const isOld = trace.received_at <= clock.now() - settings.retention_days * DAY_MS;
      const isOverSize = bytes - freed > settings.retention_mib * 2 ** 20;
      if (!(isOld || isOverSize) || freed > BYTES_PER_DELETE) break;
      numbers.push(trace.number);
      freed += trace.bytes;
    }
    return numbers;
  }

  async function prune(projectId: string): Promise<void> {
    for (let numbers = await expired(projectId); numbers.length > 0 && !closed; numbers = await expired(projectId)) {
      const batch = numbers;
      await store.space.withReserve(() => store.write((tx) => deleteTraces(tx, projectId, batch)));
      hasFreedSpace = true;
      await setImmediate();
    }
  }

  async function decideQuiet(projectIds: string[]): Promise<void> {
    const quiet = (): Promise<Array<Pick<TraceRow, "number" | "project_id">>> =>
      db
        .selectFrom("traces")
        .select(["number", "project_id"])
        .where("bucket", "is", null)
        .where("touched_at", "<=", clock.now() - QUIET_MS)
        .orderBy("touched_at")
        .limit(TRACES_PER_WRITE)
        .execute()
        .then((rows) => rows.filter(({ project_id }) => projectIds.includes(project_id)));
    for (let rows = await quiet(); rows[0] && !closed; rows = await quiet()) {
      const { project_id } = rows[0];
      const numbers = rows.flatMap((row) => (row.project_id === project_id ? row.number : []));
      await store.write((tx) => decideNow(tx, project_id, numbers));
      await setImmediate();
    }
  }

  async function runOnce({ reclaim }: { reclaim: boolean }): Promise<void> {
    if (closed) return;
    const projects = db.selectFrom("trace_stores").innerJoin("projects", "projects.id", "project_id");
    const ids = (await projects.select("id").where("deleted", "=", 0).execute()).map(({ id }) => id);
    if (ids.length === 0) return;
    for (const id of ids) await prune(id);
    await decideQuiet(ids);
    if (!reclaim || !hasFreedSpace || closed) return;
    hasFreedSpace = false;
    await store.space.reclaim({ erase: false });
  }

  // What a failed run leaves, the next one takes.
  const start = (reclaim: boolean): Promise<void> =>
    oneAtATime(runOnce, { reclaim }).catch((error: unknown) => log.warn({ err: error }, "A clean-up of traces failed"));
  const run = (): Promise<void> => start(true);

  const timer = setInterval(run, EVERY_MS).unref();
  onClose(() => {
    closed = true;
    clearInterval(timer);
    return run();
  });
  void run();
  // While spans pour in, they fill the freed pages at once, so those are not given back to the disk.
  return { run, hurry: () => void (oneAtATime.pendingCount === 0 && start(false)) };
}
