import { expect } from "vitest";
import { agentCaller } from "../../src/operations/caller.ts";
import { startApp } from "../support/app.ts";
import { answerRightly, makeEval } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { numberedItems } from "../support/workspace.ts";

const USAGE = { prompt_tokens: 100, completion_tokens: 10 };
/** At these prices a call with `USAGE` costs `CALL_USD`. */
export const PRICE = { input: 10, output: 100 };
export const CALL_USD = 0.002;

export const answerWithUsage = (request) => ({ text: answerRightly(request), usage: USAGE });
export const verdict = (correct: string) => ({
  text: JSON.stringify({ reasoning: "So it is.", correct }),
  usage: USAGE,
});
export const LLM_JUDGE = { type: "llm", model: "custom/judge", rubric: "Is the answer right?" };

/** A model server, an app and an eval. */
export async function setUp(script = answerWithUsage, { app: appOptions = {}, priced = false, ...options } = {}) {
  const model = await startModel(script);
  const app = await startApp({ model, ...appOptions });
  if (priced) await app.call("save_model_override", { model: "custom/task", price: PRICE });
  return { model, app, suite: await makeEval(app, options) };
}

/** Items 0 to 9 are train, 10 to 19 val, and 20 to 29 test. */
export const splitItems = () =>
  numberedItems(30, (index) => ({ split: ["train", "val", "test"][Math.floor(index / 10)] }));

export const getJob = (app, id: string) => app.call("get_job", { id });

/** Waits until the job matches. */
export const jobBecomes = (app, id: string, expected: object) =>
  expect.poll(() => getJob(app, id)).toMatchObject(expected);

/** Moves a fake clock through every backoff until the job ends or pauses. Returns the job and the time that it took. */
export async function throughBackoffs(app, clock, id: string) {
  const start = clock.now();
  const step = async () => {
    if (clock.waits().some((ms) => ms <= 6000)) clock.advance(1000);
    return (await getJob(app, id)).status;
  };
  await expect.poll(step).not.toMatch(/pending|running/);
  return { job: await getJob(app, id), elapsedMs: clock.now() - start };
}

export function makeGrant(app, budget: object): Promise<string> {
  const { platform, models } = app.wired();
  return platform.store.write((tx) => models.grants.create(tx, budget));
}

export const proposalOf = (app, name: string, input: object) =>
  app.wired().dispatcher.propose(name, input, {
    caller: agentCaller(),
    signal: new AbortController().signal,
  });

/** A promise that the test resolves, for holding a model's answers back. */
export function gate() {
  let open: () => void;
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { opened, open };
}
