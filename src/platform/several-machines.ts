import { sql } from "kysely";
import { invalid, StorageError, UserError } from "../core/errors.ts";
import { connectBullmq } from "../queue/bullmq-transport.ts";
import { createPostgresBus } from "../queue/postgres-bus.ts";
import { openSession } from "../queue/postgres-session.ts";
import { createPostgresSlots } from "../queue/postgres-slots.ts";
import { CALLS_PER_SLICE } from "../queue/queue.ts";
import { migrate } from "../storage/migrate.ts";
import { linkTo, openPostgres, unavailable } from "../storage/postgres.ts";
import type { Db, Store } from "../storage/store.ts";
import type { Backend, BackendContext } from "./backend.ts";

const DEFAULT_CONCURRENCY = 256;
/** The first with `idle_session_timeout`. */
const OLDEST_POSTGRES = 14;

export async function openSeveralMachines(url: string, { env, log, onClose }: BackendContext): Promise<Backend> {
  if (!/^postgres(ql)?:\/\//.test(url))
    throw invalid("The database URL must look like postgres://USER:PASSWORD@HOST/NAME.");
  const concurrency = Number(env.WHETSTONE_WORKER_CONCURRENCY || DEFAULT_CONCURRENCY);
  if (concurrency !== 0 && !(Number.isInteger(concurrency) && concurrency >= CALLS_PER_SLICE)) {
    throw invalid(
      `WHETSTONE_WORKER_CONCURRENCY must be a whole number of at least ${CALLS_PER_SLICE}, or 0 to take no work.`,
    );
  }
  try {
    const link = linkTo(url);
    const store = openPostgres(link);
    onClose(store.close);
    await checkServer(store);
    await checkOwnSessions(store);
    await migrate(store);
    const session = await openSession(link, log);
    const bus = createPostgresBus(session);
    onClose(() => bus.flushed().then(session.close));
    return {
      store,
      bus,
      slots: createPostgresSlots(session, bus),
      transport: await connectBullmq({ link, concurrency, log, onClose }),
    };
  } catch (error) {
    throw error instanceof UserError || error instanceof StorageError ? error : unavailable(error);
  }
}

/**
 * `listen` and advisory locks belong to a session, and fail silently through a pooler that shares sessions. Such a
 * pooler gives two open connections the same server process, or moves one of them to another.
 */
async function checkOwnSessions({ db }: Store): Promise<void> {
  const processOf = async (connection: Db): Promise<number | undefined> =>
    (await sql<{ pid: number }>`select pg_backend_pid() as pid`.execute(connection)).rows[0]?.pid;
  const isShared = await db.connection().execute(async (first) => {
    const pid = await processOf(first);
    return (await processOf(db)) === pid || (await processOf(first)) !== pid;
  });
  if (isShared) {
    throw invalid(
      "The database URL leads to a pooler in transaction or statement mode, which Whetstone can't work through. Connect to Postgres directly, or use pool_mode = session.",
    );
  }
}

async function checkServer({ db }: Store): Promise<void> {
  const { rows } = await sql<{ version: number; encoding: string }>`
    select current_setting('server_version_num')::int / 10000 as version, getdatabaseencoding() as encoding`.execute(
    db,
  );
  for (const { version, encoding } of rows) {
    if (version < OLDEST_POSTGRES)
      throw invalid(`This is Postgres ${version}, and Whetstone needs ${OLDEST_POSTGRES} or later.`);
    if (encoding !== "UTF8")
      throw invalid(
        `The database's encoding is ${encoding}. Make one in UTF-8: createdb --encoding=UTF8 --template=template0 NAME`,
      );
  }
}
