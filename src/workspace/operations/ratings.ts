import { z } from "zod";
import { RatingScale } from "../../core/evals/scores.ts";
import { Id } from "../../core/ids.ts";
import { numberIn, pageFrom, pageOf, paging } from "../../core/paging.ts";
import { Deleted, Name } from "../../core/schemas.ts";
import { Rating, ratingKey } from "../../core/workspace/ratings.ts";
import { defineOperation, type Operations } from "../../operations/define.ts";
import { visibleSplits } from "../../operations/seal.ts";
import type { Workspace } from "../index.ts";
import { listUnscaled, setScale, UnscaledScore } from "../items/rating-scales.ts";

export const ratingOperations = ({ tasks, ratings }: Workspace): Operations => ({
  list_ratings: defineOperation({
    route: "GET /api/ratings",
    summary: "List people's ratings of outputs for a task's items. Agents see train and val only.",
    role: "member",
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

  list_unscaled_ratings: defineOperation({
    route: "GET /api/rating_scales",
    summary: "List the scores for which a task has ratings that are numbers with no scale.",
    role: "member",
    agent: "deny",
    effect: "read",
    input: z.object({ task_id: Id.describe("The task's id.") }),
    output: pageOf(UnscaledScore),
    async run({ task_id }, { db }) {
      await tasks.get(db, task_id);
      return { items: await listUnscaled(db, task_id), next_cursor: null };
    },
  }),

  set_rating_scale: defineOperation({
    route: "POST /api/rating_scales",
    summary:
      "Say what a score's ratings with no scale mean. Those outside the scale, or that have one, stay as they are.",
    role: "member",
    agent: "deny",
    effect: "write",
    input: z.object({
      task_id: Id.describe("The task's id."),
      name: Name.describe("The score, such as `overall`."),
      scale: RatingScale.describe("pass_fail is 0 to 1, five_star 1 to 5, pass_fail_critical -1 to 1."),
    }),
    output: z.object({ changed: z.number().int().describe("How many ratings were given it.") }),
    async run({ task_id, name, scale }, { tx }) {
      await tasks.get(tx, task_id);
      return { changed: await setScale(tx, task_id, ratingKey(name), scale) };
    },
  }),

  delete_rating: defineOperation({
    route: "DELETE /api/ratings/{id}",
    summary: "Delete a rating. Only an owner can delete another person's.",
    role: "member",
    agent: "deny",
    effect: "write",
    input: z.object({ id: Id.describe("The rating's id.") }),
    output: Deleted,
    async run({ id }, { tx, caller }) {
      await ratings.remove(tx, id, caller);
      return { id };
    },
  }),
});
