import { setTimeout as delay } from "node:timers/promises";
import { createPostgresBackend, DEFAULT_SCHEMA, Queue, runMigrations, Worker } from "bullmq";
import type { Logger } from "pino";
import { type Link, openPool } from "../storage/postgres.ts";
import type { Transport } from "./create-queue.ts";
import { CALLS_PER_SLICE, type WorkKind } from "./queue.ts";
import { createWarn } from "./warnings.ts";

const CONVERSATIONS_AT_ONCE = 500;
/** Each of the two workers keeps one to listen on. */
const CONNECTIONS = 5;

const WORKER_OPTIONS = {
  // Together these give a dead or frozen worker's work to another in about six seconds.
  lockDuration: 5000,
  stalledInterval: 2000,
  maxStalledCount: 1_000_000,
  runRetryDelay: 1000,
};

/** BullMQ pauses only after a network error. It would ask a Postgres that is starting up, or is full, in a tight loop. */
const patientBackend: typeof createPostgresBackend = (...args) => {
  const backend = createPostgresBackend(...args);
  const takeNext = backend.moveToActive.bind(backend);
  backend.moveToActive = (...rest) =>
    takeNext(...rest).catch((error: unknown) => delay(WORKER_OPTIONS.runRetryDelay).then(() => Promise.reject(error)));
  return backend;
};

export interface SharedQueueOptions {
  link: Link;
  /** How many model calls this process makes at once for jobs. With 0 it takes no work of any kind. */
  concurrency: number;
  log: Logger;
  onClose(cleanup: () => Promise<void>): void;
}

/** Hands work to any process on the same Postgres, through BullMQ. */
export async function connectBullmq({ link, concurrency, log, onClose }: SharedQueueOptions): Promise<Transport> {
  const connection = openPool({ ...link.config, max: CONNECTIONS }, `set search_path = ${DEFAULT_SCHEMA}`);
  onClose(() => connection.end());
  const client = await connection.connect();
  await runMigrations(client).finally(client.release);

  // Recovery sweeps up whatever a failure here loses.
  const warnOf = createWarn(log);
  const warn = (error: unknown): void => warnOf("The work queue is in trouble", error);

  async function openQueue(kind: WorkKind) {
    const queue = new Queue(kind, { connection }, createPostgresBackend);
    await queue.on("error", warn).waitUntilReady();
    return queue;
  }
  const queues = { conversation: await openQueue("conversation"), "job-slice": await openQueue("job-slice") };

  return (run, onStalled) => {
    const sending = new Set<Promise<unknown>>();
    const openWorker = (kind: WorkKind, atOnce: number) =>
      new Worker(
        kind,
        (job) => run(kind, job.name),
        { ...WORKER_OPTIONS, connection, concurrency: atOnce },
        patientBackend,
      )
        .on("error", warn)
        .on("stalled", onStalled);
    let workers: Array<ReturnType<typeof openWorker>> | undefined = concurrency === 0 ? [] : undefined;
    let closed = false;

    return {
      shared: true,
      runningIds: async (kind) => (await queues[kind].getActive()).map((job) => job.name),
      send(kind, id) {
        if (closed) return;
        const sent = queues[kind]
          .add(id, null, { deduplication: { id, keepLastIfActive: true }, removeOnComplete: true, removeOnFail: true })
          .catch(warn)
          .finally(() => sending.delete(sent));
        sending.add(sent);
      },
      start() {
        workers ??= [
          openWorker("conversation", CONVERSATIONS_AT_ONCE),
          openWorker("job-slice", Math.max(1, Math.floor(concurrency / CALLS_PER_SLICE))),
        ];
      },
      async close() {
        await Promise.all(workers?.map((worker) => worker.close()) ?? []);
        closed = true;
        await Promise.all(sending);
        await Promise.all(Object.values(queues).map((queue) => queue.close()));
      },
    };
  };
}
