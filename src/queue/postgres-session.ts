import { EventEmitter } from "node:events";
import pg from "pg";
import type { Logger } from "pino";

const HEARTBEAT_MS = 1000;
/** Postgres ends the session of a process that has frozen, which frees its slots and its unread notifications. */
const FROZEN_AFTER_MS = 10_000;
const CHANNEL = "whetstone";

/** A connection of this process's own, for what a pool can't hold: `listen`, and locks that outlast a transaction. */
export interface Session {
  /** Rejects while the connection is down. */
  query<Row extends pg.QueryResultRow>(text: string, values?: unknown[]): Promise<Row[]>;
  /** Every listening process gets these together and in order. */
  notify(payloads: string[]): Promise<void>;
  onNotification(listener: (payload: string) => void): void;
  /** The connection was replaced: its locks are gone, and notifications were missed. */
  onReconnect(listener: () => void): void;
  close(): Promise<void>;
}

export async function openSession(url: string, log: Logger): Promise<Session> {
  const events = new EventEmitter();
  let line: Promise<unknown> = Promise.resolve();
  let client = await connect();
  let closed = false;
  let heartbeat = setTimeout(beat, HEARTBEAT_MS);

  async function connect(): Promise<pg.Client> {
    const next = new pg.Client({
      connectionString: url,
      application_name: "whetstone",
      connectionTimeoutMillis: FROZEN_AFTER_MS,
      query_timeout: FROZEN_AFTER_MS,
    });
    // The next heartbeat fails too, and reconnects.
    next.on("error", () => {}).on("notification", ({ payload }) => events.emit("notification", payload));
    await next.connect();
    await next.query(`set idle_session_timeout = ${FROZEN_AFTER_MS}; set synchronous_commit = off; listen ${CHANNEL}`);
    return next;
  }

  /** A connection runs one query at a time. */
  function inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = line.then(work);
    line = result.catch(() => {});
    return result;
  }

  async function reconnect(): Promise<void> {
    await client.end();
    client = await connect();
    events.emit("reconnect");
  }

  async function beat(): Promise<void> {
    await inTurn<unknown>(() => client.query("select 1").catch(reconnect)).catch((error) =>
      log.warn({ err: error }, "Postgres can't be reached"),
    );
    if (!closed) heartbeat = setTimeout(beat, HEARTBEAT_MS);
  }

  const query: Session["query"] = async (text, values) => (await inTurn(() => client.query(text, values))).rows;

  return {
    query,
    notify: async (payloads) =>
      void (await query("select pg_notify($1, p) from unnest($2::text[]) p", [CHANNEL, payloads])),
    onNotification: (listener) => void events.on("notification", listener),
    onReconnect: (listener) => void events.on("reconnect", listener),
    close() {
      closed = true;
      clearTimeout(heartbeat);
      return inTurn(() => client.end());
    },
  };
}
