import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { startApp } from "../support/app.ts";
import { waitForJob } from "../support/evals.ts";
import { tempDir } from "../support/files.ts";
import { findProgram } from "../support/requirements.ts";
import { makeItems, makeTask } from "../support/workspace.ts";

export const python = findProgram("Python", ["python3"]);

/** Retries wait a hundredth of their time. */
const hurried = { now: Date.now, sleep: (ms: number) => new Promise<void>((wake) => setTimeout(wake, ms / 100)) };

export const startWorkbench = (options = {}) =>
  startApp({ clock: hurried, env: { PATH: process.env.PATH }, ...options });

/** A user's project. Its app can note things in a file, a line each, for `lines` to read. */
export function makeFolder(files: Record<string, string>) {
  const root = tempDir();
  const path = (name: string) => join(root, name);
  function write(name: string, content: string) {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
  }
  for (const [name, content] of Object.entries(files)) write(name, content);
  const lines = (name: string) => (existsSync(path(name)) ? readFileSync(path(name), "utf8").trim().split("\n") : []);
  return { root, path, write, lines };
}

export const functionAt = (file: string, more = {}) => ({ type: "function", file, ...more });

/** A task whose items expect "Answer N" for "Question N", with an exact judge and a run config of the app. */
export async function makeAppEval(workbench, definition, { items = 6 as number | object[] } = {}) {
  const task = await makeTask(workbench);
  const made = await makeItems(workbench, task, items);
  const app = await workbench.call("create_app", { name: "Bot", ...definition });
  const config = await workbench.call("create_run_config", { task_id: task.id, app_id: app.id });
  const evaluation = await workbench.call("create_eval", { task_id: task.id, name: "Exact", judge: { type: "exact" } });
  const ids = { eval_id: evaluation.id, run_config_id: config.id };
  const start = async (options = {}) => (await workbench.call("run_eval", { ...ids, ...options })).job_id;
  async function outcome(id: string) {
    await waitForJob(workbench, id);
    const { items: errors } = await workbench.call("list_job_errors", { id });
    return { ...(await workbench.call("get_job_result", { id })), errors: errors.map(({ message }) => message) };
  }
  const run = async (options = {}) => outcome(await start(options));
  return { task, items: made, app, config, ids, start, outcome, run };
}

/** An endpoint on loopback. `answer` returns JSON, or writes to the response itself. */
export async function startEndpoint(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const received = { method: request.method, url: request.url, headers: request.headers, text: await text(request) };
    requests.push(received);
    const json = await answer({ ...received, json: () => JSON.parse(received.text) }, response);
    if (response.headersSent || json === undefined) return;
    response.setHeader("content-type", "application/json").end(JSON.stringify(json));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  function stop() {
    server.closeAllConnections();
    return new Promise((done) => server.close(done));
  }
  onTestFinished(async () => void (await stop()));
  const restart = () => once(server.listen(port, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${port}`, requests, stop, restart };
}

/** A process that has ended but has not been collected yet is not running. */
export function isRunning(pid: string) {
  try {
    process.kill(Number(pid), 0);
    return !existsSync("/proc/self") || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
