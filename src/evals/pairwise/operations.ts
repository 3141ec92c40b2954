import { z } from "zod";
import { JudgedPair, PairFilter, PreferenceCalibration } from "../../core/evals/pairs.ts";
import { Id } from "../../core/ids.ts";
import { pageOf, paging } from "../../core/paging.ts";
import { NewPreference } from "../../core/workspace/preferences.ts";
import { storedPersonId } from "../../operations/caller.ts";
import { defineOperation, type Operations } from "../../operations/define.ts";
import { lockTask } from "../../workspace/tasks.ts";
import { EvalId } from "../catalog-operations.ts";
import { queryFields, sampling } from "../results/view.ts";
import type { Services } from "../services.ts";
import { preferenceCalibration, preferenceDisagreements } from "./calibration.ts";
import { listPairs } from "./pairs.ts";

/** Each entry has two whole outputs. */
const fewAtATime = { ...paging, limit: z.number().int().min(1).max(100).default(5).describe("The most to return.") };

export const pairwiseOperations = (services: Services): Operations => ({
  list_pairs: defineOperation({
    route: "GET /api/evals/{eval_id}/pairs",
    summary: "A run config's outputs beside the baseline's, with a pairwise judge's verdict and reason in each order.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({
      eval_id: EvalId,
      run_config_id: Id.describe("The candidate."),
      eval_config_id: queryFields.eval_config_id,
      split: queryFields.split,
      ...sampling,
      only: PairFilter.optional().describe(
        "Only the candidate's wins, losses or ties, or the pairs on which the orders disagreed.",
      ),
      ...fewAtATime,
    }),
    output: pageOf(JudgedPair),
    run: (input, context) => listPairs(services, input, context),
  }),

  set_preference: defineOperation({
    route: "PUT /api/items/{item_id}/preference",
    summary: "Say which of two outputs for an item you find better. Such choices calibrate pairwise judges.",
    role: "member",
    agent: "deny",
    effect: "write",
    input: z.object({
      item_id: Id.describe("The item."),
      ...NewPreference.shape,
      winner: NewPreference.shape.winner.nullable().describe("The better one. Null takes your choice back."),
    }),
    output: z.object({ item_id: Id.describe("The item.") }),
    async run({ item_id, ...choice }, { tx, caller }) {
      const item = await services.workspace.items.get(tx, item_id, caller);
      await lockTask(tx, item.task_id);
      await services.workspace.preferences.set(tx, { ...choice, item, person_id: storedPersonId(caller) });
      return { item_id };
    },
  }),

  get_preference_calibration: defineOperation({
    route: "GET /api/evals/{eval_id}/preference_calibration",
    summary:
      "Rank an eval's pairwise judges by how often they choose as people did. calibrate_judges has them judge those pairs.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({ eval_id: EvalId }),
    output: PreferenceCalibration,
    run: ({ eval_id }, context) => preferenceCalibration(services, eval_id, context),
  }),

  list_preference_disagreements: defineOperation({
    route: "GET /api/evals/{eval_id}/preference_disagreements",
    summary: "The pairs on which a pairwise judge and a person differ. Output A stands in the baseline's place.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({ eval_id: EvalId, eval_config_id: queryFields.eval_config_id, ...fewAtATime }),
    output: pageOf(JudgedPair),
    run: (input, context) => preferenceDisagreements(services, input, context),
  }),
});
