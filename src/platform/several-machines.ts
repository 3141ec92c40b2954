import { invalid, messageOf, UserError } from "../core/errors.ts";
import { connectBullmq } from "../queue/bullmq-transport.ts";
import { createPostgresBus } from "../queue/postgres-bus.ts";
import { openSession } from "../queue/postgres-session.ts";
import { createPostgresSlots } from "../queue/postgres-slots.ts";
import { CALLS_PER_SLICE } from "../queue/queue.ts";
import { migrate } from "../storage/migrate.ts";
import { openPostgres } from "../storage/postgres.ts";
import type { Backend, BackendContext } from "./backend.ts";

const DEFAULT_CONCURRENCY = 256;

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
    const store = openPostgres(url);
    onClose(store.close);
    await migrate(store);
    const session = await openSession(url, log);
    const bus = createPostgresBus(session);
    onClose(() => bus.flushed().then(session.close));
    return {
      store,
      bus,
      slots: createPostgresSlots(session),
      transport: await connectBullmq({ url, concurrency, log }),
    };
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw invalid(
      `Could not use Postgres: ${messageOf(error)}. Check the database URL, and that it is Postgres 14 or later.`,
    );
  }
}
