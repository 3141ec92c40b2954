import { EventEmitter } from "node:events";
import pLimit from "p-limit";
import pg from "pg";
import type { Logger } from "pino";
import { FROZEN_AFTER_MS, type Link } from "../storage/postgres.ts";
import { createWarn } from "./warnings.ts";

const HEARTBEAT_MS = 1000;
const CHANNEL = "whetstone";
const GOODBYE = "goodbye";
const NAME = "whetstone session";
const PEERS = "select pid from pg_stat_activity where datname = current_database() and application_name = $1";

/** A connection of this process's own, for what a pool can't hold: `listen`, and locks that outlast a transaction. */
export interface Session {
  /** Rejects while the connection is down. */
  query<Row extends pg.QueryResultRow>(text: string, values?: unknown[]): Promise<Row[]>;
  /** Every listening process gets these together and in order. */
  notify(payloads: string[]): Promise<void>;
  onNotification(listener: (payload: string) => void): void;
  /** The connection was replaced: its locks are gone, and notifications were missed. */
  onReconnect(listener: () => void): void;
  /** Another process has gone without closing, perhaps between a commit and the notification of it. */
  onPeerLost(listener: () => void): void;
  close(): Promise<void>;
}

export async function openSession(link: Link, log: Logger): Promise<Session> {
  const events = new EventEmitter();
  const warn = createWarn(log);
  // A connection runs one query at a time.
  const inTurn = pLimit(1);
  const leaving = new Set<number>();
  let client = await connect();
  let peers: number[] = [];
  let closed = false;
  let lost = false;
  await countPeers().catch(() => {});
  let heartbeat = setTimeout(beat, HEARTBEAT_MS);

  async function connect(): Promise<pg.Client> {
    const next = new pg.Client({
      ...link.config,
      connectionTimeoutMillis: FROZEN_AFTER_MS,
      query_timeout: FROZEN_AFTER_MS,
    });
    // The next heartbeat fails too, and reconnects.
    next.on("error", () => {});
    next.on("notification", ({ payload, processId }) =>
      payload === GOODBYE ? leaving.add(processId) : events.emit("notification", payload),
    );
    await next.connect();
    const setUp = `set application_name = '${NAME}'; set idle_session_timeout = ${FROZEN_AFTER_MS};
      set synchronous_commit = off; listen ${CHANNEL}`;
    await next.query(setUp).catch((error: unknown) => next.end().then(() => Promise.reject(error)));
    return next;
  }

  async function reconnect(): Promise<void> {
    // What has cut this connection off has most likely cut the others off too, and they have no heartbeat.
    if (!lost) link.hangUp();
    lost = true;
    client = await connect();
    lost = false;
    log.warn("Postgres is back");
    events.emit("reconnect");
  }

  async function countPeers(): Promise<void> {
    const before = peers;
    peers = (await client.query<{ pid: number }>(PEERS, [NAME])).rows.map((row) => row.pid);
    const gone = before.filter((pid) => !peers.includes(pid));
    if (gone.some((pid) => !leaving.has(pid))) events.emit("peer-lost");
    for (const pid of leaving) if (!peers.includes(pid)) leaving.delete(pid);
  }

  async function beat(): Promise<void> {
    await inTurn(() => countPeers().catch(reconnect)).catch((error) => warn("Waiting for Postgres", error));
    if (!closed) heartbeat = setTimeout(beat, HEARTBEAT_MS);
  }

  const query: Session["query"] = async (text, values) => (await inTurn(() => client.query(text, values))).rows;
  const notify: Session["notify"] = async (payloads) =>
    void (await query("select pg_notify($1, p) from unnest($2::text[]) p", [CHANNEL, payloads]));

  return {
    query,
    notify,
    onNotification: (listener) => void events.on("notification", listener),
    onReconnect: (listener) => void events.on("reconnect", listener),
    onPeerLost: (listener) => void events.on("peer-lost", listener),
    async close() {
      closed = true;
      clearTimeout(heartbeat);
      await notify([GOODBYE]).catch(() => {});
      await inTurn(() => client.end());
    },
  };
}
