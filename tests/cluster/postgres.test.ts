import { describe, expect, test } from "vitest";
import { MIGRATIONS } from "../../src/storage/migrations/index.ts";
import { answerWithUsage } from "../jobs/support.ts";
import { makeEval } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { runCli } from "../support/process.ts";
import { makeTask } from "../support/workspace.ts";
import { deploy, expectNoErrors, initdb, ownPostgres, relayTo } from "./support.ts";

describe.runIf(initdb)("Postgres", () => {
  const postgres = ownPostgres();

  test("is migrated once by processes that start together, and refused by an older version", async () => {
    const site = await deploy(postgres);
    const workers = await Promise.all([site.worker(), site.worker(), site.worker()]);
    expect(await site.query("select count(*)::int from migrations")).toEqual([{ count: MIGRATIONS.length }]);
    expect(workers.map(({ output }) => output.stderr)).toEqual(["", "", ""]);

    await site.query("insert into migrations select max(version) + 1 from migrations");
    expect(await runCli(["worker"], site.env)).toMatchObject({ code: 2, stderr: expect.stringContaining("newer") });
  });

  test("that can't be used at the start is named as the cause, and its password is not", async () => {
    const site = await deploy(postgres);
    await site.query("create database latin encoding 'LATIN1' template template0");
    const server = postgres.url.replace("test@", "test:hunter2@");
    const failureOf = async (url: string) => {
      const { code, stderr } = await runCli(["worker"], { WHETSTONE_DATABASE_URL: url });
      expect(stderr).toMatch(/^error: .*\n$/);
      expect(stderr).not.toContain("hunter2");
      return `${code} ${stderr}`;
    };
    expect(await failureOf(`${server}/missing`)).toMatch(/^3 .*"missing" does not exist/);
    expect(await failureOf(`${server}/latin`)).toMatch(/^2 .*encoding is LATIN1/);
    expect(await failureOf(`${server}port/latin`)).toMatch(/Invalid URL/);
    await postgres.stop();
    expect(await failureOf(`${server}/latin`).finally(postgres.start)).toMatch(/^3 .*ECONNREFUSED.*is running/);
  });

  test("that goes down for a while is waited for, with a clear error and a quiet log meanwhile", async () => {
    const model = await startModel(answerWithUsage);
    const site = await deploy(postgres, model);
    const [server, worker, leaving] = await Promise.all([site.server(), site.worker(), site.worker()]);
    const suite = await makeEval(server);

    await postgres.stop();
    try {
      for (const request of [server.call("list_tasks"), makeTask(server)]) {
        await expect(request).rejects.toMatchObject({ status: 503, message: expect.stringContaining("Postgres") });
      }
      await expect.poll(() => worker.output.stderr).toContain("Waiting for Postgres");
      expect((await leaving.kill("SIGTERM")).code).toBe(0);
    } finally {
      await postgres.start();
    }

    expect((await suite.run()).job.status).toBe("succeeded");
    await expect.poll(() => worker.output.stderr).toContain("Postgres is back");
    expect(worker.output.stderr.split("\n").length).toBeLessThan(15);
    expectNoErrors(server.process(), worker, leaving);
  });

  test("that vanishes without closing its connections is hung up on, and work goes on over new ones", async () => {
    const model = await startModel(answerWithUsage);
    const relay = await relayTo(postgres);
    const site = await deploy(relay, model);
    const [server, worker] = await Promise.all([site.server(), site.worker()]);
    const suite = await makeEval(server);

    relay.silence();
    expect(await server.refusal("list_tasks")).toMatchObject({ status: 503, code: "storage_unavailable" });
    await expect.poll(() => worker.output.stderr).toContain("Postgres is back");
    expect((await suite.run()).job.status).toBe("succeeded");
    expectNoErrors(server.process(), worker);
  });
});
