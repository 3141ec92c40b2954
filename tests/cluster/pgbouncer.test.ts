import { spawn } from "node:child_process";
import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { answerWithUsage } from "../jobs/support.ts";
import { makeEval, waitForJob } from "../support/evals.ts";
import { tempDir } from "../support/files.ts";
import { startModel } from "../support/model.ts";
import { freePort } from "../support/postgres.ts";
import { runCli, watchProcess } from "../support/process.ts";
import { findProgram } from "../support/requirements.ts";
import { deploy, expectNoErrors, initdb, ownPostgres } from "./support.ts";

const pgbouncer = findProgram("PgBouncer", ["pgbouncer"], ["/usr/sbin"]);

/** A PgBouncer in front of the cluster, with default settings apart from its mode and size. */
async function startPooler(postgres, mode: string) {
  const [folder, port] = [tempDir(), await freePort()];
  const settings = `[databases]
* = host=127.0.0.1 port=${new URL(postgres.url).port} user=test
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = any
pool_mode = ${mode}
default_pool_size = 48
`;
  writeFileSync(join(folder, "pgbouncer.ini"), settings);
  chmodSync(folder, 0o755);
  // PgBouncer refuses to run as root.
  const user = process.getuid?.() === 0 ? ["--user", "nobody"] : [];
  const { child, output, ended } = watchProcess(spawn(pgbouncer, [...user, join(folder, "pgbouncer.ini")]));
  onTestFinished(async () => void (child.kill() && (await ended)));
  await expect.poll(() => output.stderr).toContain("process up");
  return { url: `postgres://test@127.0.0.1:${port}` };
}

describe.runIf(initdb && pgbouncer)("PgBouncer", () => {
  const postgres = ownPostgres();

  test("in session mode carries a job through the death of its worker", async () => {
    const model = await startModel();
    const site = await deploy(await startPooler(postgres, "session"), model);
    const [server, killed] = await Promise.all([site.server(), site.worker()]);
    const suite = await makeEval(server, { items: 20 });
    const id = await suite.start({ concurrency: 8 });
    await expect.poll(() => model.requests.length).toBe(8);

    await killed.kill();
    model.script = answerWithUsage;
    const spare = await site.worker();
    expect(await waitForJob(server, id)).toMatchObject({ status: "succeeded", progress: { success: 20 } });
    expect(spare.output.stderr).toBe("");
    expectNoErrors(server.process());
  });

  test.for(["transaction", "statement"])("in %s mode is refused before anything is stored", async (mode) => {
    const site = await deploy(await startPooler(postgres, mode));
    const { code, stderr } = await runCli(["worker"], site.env);
    expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining("pool_mode = session") });
    expect(await site.query("select tablename from pg_tables where schemaname = 'public'")).toEqual([]);
  });
});
