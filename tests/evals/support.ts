import { startApp } from "../support/app.ts";
import { indexOf, makeEval, waitForJob } from "../support/evals.ts";
import { startModel } from "../support/model.ts";

/** A server, a model that follows `script`, and an eval made by `makeEval`. */
export async function startEval(script, options = {}) {
  const model = await startModel(script);
  const app = await startApp({ model });
  const suite = await makeEval(app, options);
  return { model, app, suite, eval_id: suite.evaluation.id };
}

/** Answers a numbered item rightly where `isRight(system text, index)` says so. */
export const answering = (isRight) => (request) =>
  isRight(request.system, indexOf(request)) ? `Answer ${indexOf(request)}` : "No idea";

/** The caller fields of an agent that may spend freely. */
export async function funded(app) {
  const { platform, models } = app.wired();
  return { grant_id: await platform.store.write((tx) => models.grants.create(tx, { tokens: 1e12, calls: 1e6 })) };
}

/** Runs an eval as an agent, and returns the ended job's id. */
export async function runAsAgent(app, request) {
  const { job_id } = await app.asAgent("run_eval", request, await funded(app));
  await waitForJob(app, job_id);
  return job_id;
}

export const LOGGED = { kind: "logged", model: undefined };

/** Judges logged outputs, and returns each item's cell. */
export async function judgeLogged(app, judge, items, evaluation = {}) {
  const numbered = items.map((item, index) => ({ input: `Question ${index}`, ...item }));
  const suite = await makeEval(app, { judge, items: numbered, config: LOGGED, evaluation });
  const { summary } = await suite.run();
  const grid = await app.call("list_item_results", { eval_id: suite.evaluation.id, limit: 100 });
  const detail = (index: number) =>
    app.call("get_item_result", {
      eval_id: suite.evaluation.id,
      run_config_id: suite.config.id,
      item_id: suite.items[index].id,
    });
  return { summary, detail, cells: grid.items.map((row) => row.cells[0]) };
}

export const verdict = (scores, reasoning = "Because.") => JSON.stringify({ reasoning, ...scores });
