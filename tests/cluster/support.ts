import { once } from "node:events";
import { connect, createServer } from "node:net";
import pg from "pg";
import { beforeAll, expect, onTestFinished } from "vitest";
import { tempDir } from "../support/files.ts";
import { databaseFor, findPostgres, startCluster } from "../support/postgres.ts";
import { spawnCli, startServer } from "../support/process.ts";

export const initdb = findPostgres();

/** A Postgres for this file alone, so that its tests may stop it. */
export function ownPostgres() {
  const postgres = {} as Awaited<ReturnType<typeof startCluster>>;
  beforeAll(async () => {
    Object.assign(postgres, await startCluster(initdb));
    return postgres.remove;
  });
  return postgres;
}

/** Passes connections on to Postgres. After `silence` those that are open carry nothing more, as after a failover. */
export async function relayTo(postgres) {
  const sockets = [];
  const server = createServer((near) => {
    const far = connect(Number(new URL(postgres.url).port), "127.0.0.1");
    sockets.push(...[near, far].map((socket) => socket.on("error", () => {})));
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return {
    url: postgres.url.replace(/\d+$/, server.address().port),
    silence() {
      for (const socket of sockets) socket.unpipe();
    },
  };
}

/** A new database, and real processes to put on it. Its servers take no work, so all of it runs on the workers. */
export async function deploy(postgres, model = undefined) {
  const url = await databaseFor(postgres.url, tempDir());
  const env = { WHETSTONE_DATABASE_URL: url };
  const modelFlags = model ? ["--model", "custom/assistant", "--base-url", model.url] : [];
  return {
    env,
    server: () => startServer({ model, env: { ...env, WHETSTONE_WORKER_CONCURRENCY: "0" } }),

    /** A worker that takes one slice of a job at a time. */
    async worker() {
      const worker = spawnCli(["worker", "--concurrency", "8", ...modelFlags], env);
      await worker.printed(/taking work/);
      return worker;
    },

    async query(text: string) {
      const client = new pg.Client(url);
      await client.connect();
      return (await client.query(text).finally(() => client.end())).rows;
    },
  };
}

/** Warnings are expected where a test breaks things. Errors and stack traces are not. */
export function expectNoErrors(...processes) {
  for (const { output } of processes) expect(output.stderr).not.toMatch(/"level":[56]0|^\s+at /m);
}
