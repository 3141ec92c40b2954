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
  return { grant_id: await platform.store.write((tx) => models.grants.create(tx, { tokens: 1e12 })) };
}

/** Runs an eval as an agent, and returns the ended job's id. */
export async function runAsAgent(app, request) {
  const { job_id } = await app.asAgent("run_eval", request, await funded(app));
  await waitForJob(app, job_id);
  return job_id;
}
