import { z } from "zod";
import { invalid } from "../../core/errors.ts";
import { Id } from "../../core/ids.ts";
import { numberIn, pageFrom, pageOf, paging } from "../../core/paging.ts";
import { Deleted } from "../../core/schemas.ts";
import { Rating, RatingScores } from "../../core/workspace/items.ts";
import { defineOperation, type Operations } from "../../operations/define.ts";
import { visibleSplits } from "../../operations/seal.ts";
import type { Workspace } from "../index.ts";

export const ratingOperations = ({ tasks, items, ratings }: Workspace): Operations => ({
  list_ratings: defineOperation({
    route: "GET /api/ratings",
    summary: "List people's ratings of outputs for a task's items. Agents see train and val only.",
    agent: "allow",
    effect: "read",
    input: z.object({ task_id: Id.describe("The task's id."), ...paging }),
    output: pageOf(Rating),
    async run({ task_id, ...page }, { db, caller }) {
      await tasks.get(db, task_id);
      const needed = (numberIn(page.cursor) ?? 0) + page.limit;
      const found: Rating[] = [];
      for await (const rated of ratings.pages(db, task_id, visibleSplits(caller))) {
        found.push(...rated.map(({ rating }) => rating));
        if (found.length > needed) break;
      }
      return pageFrom(found, page);
    },
  }),

  rate_output: defineOperation({
    route: "PUT /api/ratings",
    summary: "Record a person's rating of one output for an item, in place of any earlier rating of that output.",
    agent: "deny",
    effect: "write",
    input: z.object({
      item_id: Id.describe("The item."),
      output: z.string().optional().describe("The output that is rated; by default the item's logged output."),
      scores: RatingScores.describe("By name, such as `overall`: 1 to 5 stars, or 1 pass, 0 fail and -1 critical."),
      note: z.string().max(10_000).optional().describe("The reason."),
    }),
    output: Rating,
    async run({ item_id, output: given, ...rating }, { tx, caller }) {
      const item = await items.get(tx, item_id, caller);
      const output = given ?? item.output;
      if (output === null) throw invalid("This item has no logged output. Give the output that is rated.");
      return ratings.put(tx, item, { ...rating, output });
    },
  }),

  delete_rating: defineOperation({
    route: "DELETE /api/ratings/{id}",
    summary: "Delete a rating.",
    agent: "deny",
    effect: "write",
    input: z.object({ id: Id.describe("The rating's id.") }),
    output: Deleted,
    async run({ id }, { tx }) {
      await ratings.remove(tx, id);
      return { id };
    },
  }),
});
