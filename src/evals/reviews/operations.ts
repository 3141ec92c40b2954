import { z } from "zod";
import { conflict } from "../../core/errors.ts";
import { describeItems } from "../../core/evals/figures.ts";
import { plural } from "../../core/format.ts";
import { Id } from "../../core/ids.ts";
import { pageFrom, pageOf, paging } from "../../core/paging.ts";
import { ReviewQueue, titleOf } from "../../core/reviews/queues.ts";
import { FEWEST_REVIEWED, MOST_REVIEWED, USUAL_REVIEWED } from "../../core/reviews/sizes.ts";
import { defineOperation, type Operations, type ReadContext } from "../../operations/define.ts";
import { fromJson, toJson } from "../../storage/json.ts";
import { byJobs, queryFields, sampling } from "../results/view.ts";
import { drawAtRandom, findPopulation } from "./draw.ts";
import {
  checkStaffing,
  createQueue,
  extendedSize,
  extendQueue,
  finishQueue,
  loadStatistics,
  type ReviewServices,
  refuseDuplicate,
} from "./lifecycle.ts";
import { lockQueue, nextLook, readQueue, toQueue, updateQueue, visibleQueues } from "./queues.ts";
import { ById, raterOperations } from "./rater-operations.ts";

const RaterIds = z.array(Id).min(1).max(100).nullable();

const NewQueue = z.object({
  comparison_id: Id.optional().describe(
    "A comparison to check. It gives the eval, the judge, the items and the baseline.",
  ),
  run_config_id: Id.optional().describe("The run config to check. With a comparison of one candidate, leave it out."),
  baseline_id: Id.optional().describe("Without a comparison: the run config to check it against, if any."),
  ...byJobs,
  ...queryFields,
  ...sampling,
  size: z
    .number()
    .int()
    .min(FEWEST_REVIEWED)
    .max(MOST_REVIEWED)
    .default(USUAL_REVIEWED)
    .describe("How many items to draw. Extending it later counts as another look."),
  rater_ids: RaterIds.default(null).describe("The people who may rate it; by default everyone."),
  raters_per_item: z.number().int().min(1).max(10).default(1).describe("How many people rate each item."),
  guidance: z.string().max(20_000).optional().describe("What raters are to look for; by default the judge's rubric."),
});

export function reviewOperations(services: ReviewServices): Operations {
  async function check(
    { size, rater_ids, raters_per_item, ...request }: z.infer<typeof NewQueue>,
    { db, caller }: ReadContext,
  ) {
    const raters = await checkStaffing(db, { rater_ids, raters_per_item });
    const population = await findPopulation(services, db, caller, request);
    await refuseDuplicate(db, caller, population.subject);
    return { raters, population, size: Math.min(size, population.items.length) };
  }

  return {
    ...raterOperations(services),

    create_review_queue: defineOperation({
      route: "POST /api/review_queues",
      summary:
        "Ask people to rate a random sample of a result or a comparison, blind, to correct the judge's bias. An assistant is told when they are done.",
      role: "member",
      agent: "approval",
      effect: "staged",
      status: 201,
      input: NewQueue,
      output: ReviewQueue,
      async propose(input, context) {
        const { raters, population, size } = await check(input, context);
        const { subject } = population;
        const who = input.rater_ids ? raters.join(", ") : "people";
        const what = `${titleOf(subject)} on ${plural(size, "random item")} (${describeItems(subject).toLowerCase()})`;
        return { summary: `Ask ${who} to rate ${what}, for "${subject.score.name}".`, spend: null };
      },
      async run(input, context) {
        const { db, caller, commit } = context;
        const { population, size } = await check(input, context);
        const queue = { ...input, size, subject: population.subject, draw: await drawAtRandom(db, population) };
        return commit(async (tx) => toQueue(tx, await createQueue(services, tx, caller, queue)));
      },
    }),

    list_review_queues: defineOperation({
      route: "GET /api/review_queues",
      summary: "List a task's review queues, the newest first.",
      role: "member",
      agent: "allow",
      effect: "read",
      input: z.object({ task_id: Id.describe("The task."), ...paging }),
      output: pageOf(ReviewQueue),
      async run(input, { db, caller }) {
        await services.workspace.tasks.get(db, input.task_id);
        const rows = visibleQueues(db, caller).where("task_id", "=", input.task_id).orderBy("position", "desc");
        const page = pageFrom(await rows.execute(), input);
        return { ...page, items: await Promise.all(page.items.map((row) => toQueue(db, row))) };
      },
    }),

    get_review_queue: defineOperation({
      route: "GET /api/review_queues/{id}",
      summary: "Get a review queue's progress, and once it is done, the scores that people would give.",
      role: "member",
      agent: "allow",
      effect: "read",
      input: ById,
      output: ReviewQueue,
      run: async ({ id }, { db, caller }) => toQueue(db, await readQueue(db, id, caller)),
    }),

    extend_review_queue: defineOperation({
      route: "POST /api/review_queues/{id}/extend",
      summary: "Draw more items for a queue that is done, and open its skipped ones again. It counts as another look.",
      role: "member",
      agent: "approval",
      effect: "write",
      input: ById.extend({ more: z.number().int().min(0).max(MOST_REVIEWED).describe("How many more items to draw.") }),
      output: ReviewQueue,
      async propose({ id, more }, { db, caller }) {
        const queue = await readQueue(db, id, caller);
        const subject = fromJson(queue.subject);
        const [size, look] = [await extendedSize(db, queue, more), await nextLook(db, subject)];
        return {
          summary: `Ask people to rate ${titleOf(subject)} on ${plural(size - queue.size, "more item")}. It counts as look ${look}.`,
          spend: null,
        };
      },
      run: async ({ id, more }, { tx, caller }) =>
        toQueue(tx, await extendQueue(tx, caller, await lockQueue(tx, id, caller), more)),
    }),

    finish_review_queue: defineOperation({
      route: "POST /api/review_queues/{id}/finish",
      summary: "End a queue before it is rated. The interval widens to allow for any rating of the rest.",
      role: "member",
      agent: "deny",
      effect: "staged",
      input: ById,
      output: ReviewQueue,
      async run({ id }, { caller, commit }) {
        await loadStatistics();
        return commit(async (tx) => {
          const queue = await lockQueue(tx, id, caller);
          if (queue.status === "done") throw conflict("This queue is done already. Extend it to have more rated.");
          return toQueue(tx, await finishQueue(services, tx, queue));
        });
      },
    }),

    set_review_raters: defineOperation({
      route: "PUT /api/review_queues/{id}/raters",
      summary: "Change who may rate a queue. The ratings that have been given stay.",
      role: "member",
      agent: "deny",
      effect: "write",
      input: ById.extend({ rater_ids: RaterIds.describe("The people who may rate it; null for everyone.") }),
      output: ReviewQueue,
      async run({ id, rater_ids }, { tx, caller }) {
        await checkStaffing(tx, { ...(await lockQueue(tx, id, caller)), rater_ids });
        return toQueue(tx, await updateQueue(tx, id, { rater_ids: toJson(rater_ids) }));
      },
    }),
  };
}
