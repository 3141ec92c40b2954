import { makeRunConfig, makeWorkspace } from "./workspace.ts";

/** A model script that gives each of `numberedItems` its expected answer. */
export const answerRightly = (request) => request.lastText.replace("Question", "Answer");

/** The index of the numbered item that a request asks about. */
export const indexOf = (request) => Number(request.lastText.match(/Question (\d+)/)[1]);

/**
 * A task with items, a run config on `custom/task` that sends each item's text, and an eval with one judge.
 * The app needs a model server: `startApp({ model })`.
 *
 *     const suite = await makeEval(app, { items: 50 });
 *     const { job, summary } = await suite.run({ split: "val" });
 */
export async function makeEval(app, { judge = { type: "exact" }, evaluation: fields = {}, config = {}, ...rest } = {}) {
  const prompt = config.kind === "logged" ? {} : { template: "{{text}}" };
  const workspace = await makeWorkspace(app, { ...rest, config: { ...prompt, ...config } });
  const { task } = workspace;
  const evaluation = await app.call("create_eval", { task_id: task.id, name: "Accuracy", judge, ...fields });
  const ids = {
    project_id: task.project_id,
    task_id: task.id,
    eval_id: evaluation.id,
    eval_config_id: evaluation.default_eval_config_id,
    run_config_id: workspace.config.id,
  };
  const start = async (options = {}) => (await app.call("run_eval", { ...ids, ...options })).job_id as string;

  return {
    ...workspace,
    evaluation,
    /** The arguments of `run_eval`. */
    ids,
    /** Starts a job and returns its id. */
    start,
    /** Runs a job until it ends or pauses, and returns `{ job, summary }`. */
    async run(options = {}) {
      const { id } = await waitForJob(app, await start(options));
      return app.call("get_job_result", { id });
    },
    addRunConfig: (more = {}) => makeRunConfig(app, task, { template: "{{text}}", ...more }),
    addJudge: (spec, more = {}) => app.call("create_eval_config", { eval_id: evaluation.id, judge: spec, ...more }),
  };
}

/** The job, once it has ended or paused. */
export const waitForJob = async (app, id: string) => (await app.call("wait_for_jobs", { ids: [id] })).jobs[0];
