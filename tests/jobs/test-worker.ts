import { once } from "node:events";
import { z } from "zod";
import { createJobs, type Jobs } from "../../src/jobs/index.ts";
import { PERSON } from "../../src/operations/caller.ts";
import { startApp } from "../support/app.ts";

export const stopped = (slice) => slice.stopping.aborted || once(slice.stopping, "abort");

/** An app whose jobs service has one worker, which does nothing unless `overrides` say so. */
export async function withWorker(overrides = {}, appOptions = {}) {
  const worker = {
    type: "noop",
    params: z.object({}),
    canPause: true,
    describe: async () => ({}),
    run: async () => {},
    ...overrides,
  };
  const halts = [];
  let jobs: Jobs;
  const app = await startApp({
    ...appOptions,
    extend({ platform, models, jobs: ofTheApp }) {
      const listener = { halted: async (_tx, job) => void halts.push([job.id, job.status]) };
      jobs = createJobs(platform, { models, listener });
      for (const service of [jobs, ofTheApp]) service.register(worker);
    },
  });
  const write = (work) => app.wired().platform.store.write(work);
  async function startMany(list, options = {}, caller = PERSON) {
    const newJobs = list.map((fields) => ({
      project_id: "project_a",
      params: {},
      total: 10,
      concurrency: 1,
      ...fields,
    }));
    return (await write((tx) => jobs.start(tx, worker, newJobs, caller, options))).map((job) => job.id);
  }
  const start = async (fields = {}) => (await startMany([fields]))[0];
  return { app, start, startMany, halts, act: (action, id) => write((tx) => jobs[action](tx, id, PERSON)) };
}
