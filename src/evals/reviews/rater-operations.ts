import { z } from "zod";
import { Id } from "../../core/ids.ts";
import { pageFrom, pageOf, paging } from "../../core/paging.ts";
import { Assignment, ReviewEntry } from "../../core/reviews/queues.ts";
import { MOST_REVIEWED } from "../../core/reviews/sizes.ts";
import { RatingNumber } from "../../core/workspace/ratings.ts";
import type { Caller } from "../../operations/caller.ts";
import { defineOperation, type Operations } from "../../operations/define.ts";
import type { Tx } from "../../storage/store.ts";
import { loadStatistics, type ReviewServices } from "./lifecycle.ts";
import { lockQueue, type QueueRow, readQueue, visibleQueues } from "./queues.ts";
import { answerEntry, assignmentOf, claimNext, isAssigned, requireAssigned, revisit } from "./rating.ts";

export const ById = z.object({ id: Id.describe("The review queue's id.") });
const ByNumber = ById.extend({ number: z.number().int().min(1).max(MOST_REVIEWED).describe("The entry's number.") });

const GivenRating = z.strictObject({
  value: RatingNumber.describe("On the queue's scale."),
  note: z.string().max(10_000).optional().describe("The reason."),
});

const lockOwn = async (tx: Tx, id: string, caller: Caller): Promise<QueueRow> =>
  requireAssigned(await lockQueue(tx, id, caller), caller);

/** All that the role `rater` can do. No agent can rate. */
export const raterOperations = (services: ReviewServices): Operations => ({
  list_my_queues: defineOperation({
    route: "GET /api/me/queues",
    summary: "List the review queues in which you have items left to rate, the oldest first.",
    role: "rater",
    agent: "deny",
    effect: "read",
    input: z.object(paging),
    output: pageOf(Assignment),
    async run(page, { db, caller }) {
      const liveTasks = db.selectFrom("tasks").select("id").where("deleted", "=", 0);
      const open = visibleQueues(db, caller).where("status", "=", "open").where("task_id", "in", liveTasks);
      const own = (await open.orderBy("created_at").orderBy("id").execute()).filter((row) => isAssigned(row, caller));
      const assignments = await Promise.all(own.map((row) => assignmentOf(services, db, row, caller)));
      return pageFrom(
        assignments.filter(({ left }) => left > 0),
        page,
      );
    },
  }),

  take_review_entry: defineOperation({
    route: "POST /api/me/queues/{id}/next",
    summary: "Take the next item to rate. Until you rate or skip it, asking again gives the same one.",
    role: "rater",
    agent: "deny",
    effect: "staged",
    input: ById,
    output: z.object({
      queue: Assignment.describe("What you are asked, and how much is left."),
      entry: ReviewEntry.nullable().describe("Null where nothing is left for you."),
    }),
    async run({ id }, { caller, commit }) {
      await loadStatistics();
      return commit(async (tx) => {
        const queue = await lockOwn(tx, id, caller);
        const entry = await claimNext(services, tx, queue, caller);
        return { entry, queue: await assignmentOf(services, tx, queue, caller) };
      });
    },
  }),

  get_review_entry: defineOperation({
    route: "GET /api/me/queues/{id}/entries/{number}",
    summary: "Get an item that you have taken, with the ratings that you gave it.",
    role: "rater",
    agent: "deny",
    effect: "read",
    input: ByNumber,
    output: ReviewEntry,
    run: async ({ id, number }, { db, caller }) =>
      revisit(services, db, requireAssigned(await readQueue(db, id, caller), caller), number, caller),
  }),

  rate_review_entry: defineOperation({
    route: "PUT /api/me/queues/{id}/entries/{number}",
    summary: "Rate or skip an item that you have taken. Rating it again replaces what you gave.",
    role: "rater",
    agent: "deny",
    effect: "staged",
    input: ByNumber.extend({
      ratings: z
        .array(GivenRating)
        .min(1)
        .max(2)
        .nullable()
        .describe("One for each output in the order shown; null skips."),
    }),
    output: z.object({
      counted: z.boolean().describe("False where the queue's result was fixed first. It is still kept as your rating."),
    }),
    async run({ id, ...answer }, { caller, commit }) {
      await loadStatistics();
      return commit(async (tx) => ({
        counted: await answerEntry(services, tx, await lockOwn(tx, id, caller), answer, caller),
      }));
    },
  }),
});
