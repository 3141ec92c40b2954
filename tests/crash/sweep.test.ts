// @module-tag slow
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { afterCommit } from "../../src/storage/store.ts";
import { gate } from "../jobs/support.ts";
import { startApp } from "../support/app.ts";
import { startModel } from "../support/model.ts";
import { createAppStory } from "./app-story.ts";
import { createOptimiserStory } from "./optimiser-story.ts";
import { createStory } from "./story.ts";

/** `npm run test:crash` tries every commit. Otherwise a seeded sample is tried. */
const WHOLE = process.env.WHOLE_SWEEP === "1";
const SAMPLE = 4;
const MOST_COMMITS = 300;

/** Before a commit, the work that led to it is lost. After it, only the news of it is. */
type Moment = "before" | "after";

/** Plays the story to its end, through a crash at one commit. Returns how many commits there were. */
async function playThrough(create, crashAt = Number.POSITIVE_INFINITY, moment?: Moment) {
  const story = create();
  const model = await startModel(story.script);
  let commits = Number.NEGATIVE_INFINITY;
  let restarted: Promise<void> | undefined;

  function prepare({ store }) {
    const { write } = store;
    let dead = false;
    const killed = gate();
    // Other transactions fail only once the last commit is through, when nothing hears of their failure.
    const die = () => killed.opened.then(() => Promise.reject(new Error("The process has crashed")));
    const crash = () => {
      restarted = app.killAndRestart();
      killed.open();
    };
    store.write = async (work) => {
      const result = await write(async (tx) => {
        const result = await work(tx);
        if (dead) await die();
        if (++commits !== crashAt) return result;
        dead = true;
        if (moment === "before") crash();
        else afterCommit(tx, crash);
        return result;
      });
      if (dead) await die();
      return result;
    };
  }

  const app = await startApp({ model, prepare });
  await story.setUp(app);
  commits = 0;
  await story.play(app);
  await atRest(app, () => restarted);
  await story.expectTheEnd(app, model);
  return commits;
}

/** No work is held and no money reserved. The last commits come after the conversation shows as idle. */
async function atRest(app, restarted) {
  async function leftOver() {
    await restarted();
    const { db } = app.wired().platform.store;
    return [
      ...(await db.selectFrom("conversations").select("id").where("lease", "!=", "free").execute()),
      ...(await db.selectFrom("job_slices").select("id").where("held", "=", 1).execute()),
      ...(await db.selectFrom("reservations").select("id").execute()),
    ];
  }
  await expect.poll(leftOver).toEqual([]);
  await restarted();
}

describe.for([
  { name: "a conversation", create: createStory },
  { name: "an app's job", create: createAppStory },
  { name: "an optimisation", create: createOptimiserStory },
])("$name", ({ create }) => {
  // Work runs side by side, so the count varies a little from run to run.
  let commits = MOST_COMMITS;

  test("the story reaches its end", async () => {
    commits = await playThrough(create);
    expect(commits).toBeLessThan(MOST_COMMITS);
  });

  for (const [seed, moment] of (["before", "after"] as const).entries()) {
    if (WHOLE) {
      const points = Array.from({ length: MOST_COMMITS }, (_, index) => index + 1);
      test.for(points)(`and the same end through a crash ${moment} commit %i`, async (at, { skip }) => {
        skip(at > commits);
        await playThrough(create, at, moment);
      });
    } else {
      const percents = fc.sample(fc.noBias(fc.integer({ min: 1, max: 90 })), { seed, numRuns: SAMPLE });
      test.for(percents)(
        `and the same end through a crash ${moment} the commit %i hundredths of the way`,
        async (percent) => {
          let at = Math.ceil((commits * percent) / 100);
          // A run that ended in fewer commits met no crash.
          while ((await playThrough(create, at, moment)) < at) at--;
          expect(at).toBeGreaterThan(0);
        },
      );
    }
  }
});
