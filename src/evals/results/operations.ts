import { z } from "zod";
import { Comparison, Leaderboard } from "../../core/evals/comparisons.ts";
import { GridFilters } from "../../core/evals/grid-filters.ts";
import { CellDetail, FailureDigest, Grid, WinsAndLosses } from "../../core/evals/items.ts";
import { LabelReport } from "../../core/evals/label-report.ts";
import { MOST_COLUMNS, Results } from "../../core/evals/results.ts";
import { WrongLabels } from "../../core/evals/wrong-labels.ts";
import { Id } from "../../core/ids.ts";
import { pageOf, paging } from "../../core/paging.ts";
import { Split } from "../../core/schemas.ts";
import { defineOperation, type Operations } from "../../operations/define.ts";
import { getComparison, listComparisons } from "../honesty/comparisons.ts";
import type { Services } from "../services.ts";
import { compare, leaderboard } from "./compare.ts";
import { cellDetail } from "./detail.ts";
import { failureDigest, winsAndLosses } from "./digests.ts";
import { grid } from "./grid.ts";
import { getResults } from "./summaries.ts";
import { byJobs, queryFields, sampling } from "./view.ts";
import { findWrongLabels } from "./wrong-labels.ts";

const eval_id = Id.describe("The eval.");
const RunConfigIds = z.array(Id).min(1).max(MOST_COLUMNS).optional();
const run_config_ids = RunConfigIds.describe("By default the jobs', or all that the judge has scored.");
const margin = z
  .number()
  .min(0)
  .max(4)
  .optional()
  .describe("A loss this small still counts as being as good: 0.03 is three points of pass/fail.");
const examples = z.number().int().min(0).max(50).default(8).describe("Most examples to return.");

export const resultOperations = (services: Services): Operations => ({
  get_results: defineOperation({
    route: "GET /api/results",
    summary:
      "Each run config's mean score with its 95% interval, errors, cost, tokens and latency. On test an agent gets no breakdown, and each result counts as a look.",
    role: "member",
    agent: "allow",
    effect: "staged",
    input: z.object({
      ...byJobs,
      run_config_ids,
      ...queryFields,
      ...sampling,
      by: z.enum(["tag", "label"]).optional().describe("Break each result down by tag or by expected label."),
    }),
    output: Results,
    run: (input, context) => getResults(services, input, context),
  }),

  get_label_report: defineOperation({
    route: "GET /api/results/labels",
    summary:
      "Where answers are labels: precision, recall and F1 for each, macro F1 with its interval, and the confusion matrix.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({ ...byJobs, run_config_ids, ...queryFields, ...sampling }),
    output: LabelReport,
    // It brings in the distributions, which a server should not wait for at its start.
    run: async (input, context) => (await import("./label-report.ts")).labelReport(services, input, context),
  }),

  compare_run_configs: defineOperation({
    route: "POST /api/comparisons",
    summary:
      "Compare candidates with a baseline, item by item, from stored results. Only gain_confirmed supports claiming a gain. Each look at test makes the next harder to confirm.",
    role: "member",
    agent: "allow",
    effect: "staged",
    status: 201,
    input: z.object({
      ...byJobs,
      baseline_id: Id.optional().describe(
        "By default the first of several jobs, or else the task's default run config.",
      ),
      candidate_ids: RunConfigIds.describe("Needed without job_ids."),
      ...queryFields,
      ...sampling,
      margin,
    }),
    output: Comparison,
    run: (input, context) => compare(services, input, context),
  }),

  get_comparison: defineOperation({
    route: "GET /api/comparisons/{id}",
    summary: "Get a comparison as it was when it was made.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({ id: Id.describe("The comparison's id.") }),
    output: Comparison,
    run: ({ id }, { db, caller }) => getComparison(db, caller, id),
  }),

  list_comparisons: defineOperation({
    route: "GET /api/comparisons",
    summary: "List a task's comparisons, the newest first.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({ task_id: Id.describe("The task."), ...paging }),
    output: pageOf(Comparison),
    async run(input, { db, caller }) {
      await services.workspace.tasks.get(db, input.task_id);
      return listComparisons(db, caller, input);
    },
  }),

  get_leaderboard: defineOperation({
    route: "GET /api/evals/{eval_id}/leaderboard",
    summary: "Every run config that has results on an eval, with its lineage and its verdict against the baseline.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({
      eval_id,
      baseline_id: Id.optional().describe("By default the task's default run config, or else the oldest."),
      ...queryFields,
      ...sampling,
      margin,
    }),
    output: Leaderboard,
    run: (input, context) => leaderboard(services, input, context),
  }),

  list_item_results: defineOperation({
    route: "GET /api/results/items",
    summary: "A page of the grid of items by run configs, with clipped outputs and the judge's reasons.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({
      ...byJobs,
      run_config_ids,
      ...queryFields,
      ...sampling,
      ...GridFilters.shape,
      ...paging,
    }),
    output: Grid,
    run: (input, context) => grid(services, input, context),
  }),

  get_item_result: defineOperation({
    route: "GET /api/results/items/{item_id}",
    summary: "One cell of the grid, whole: the rendered prompt, the output with its trace, the scores and the reason.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({
      item_id: Id.describe("The item."),
      run_config_id: Id.describe("The run config."),
      ...byJobs,
      eval_config_id: queryFields.eval_config_id,
      repeat: z.number().int().min(0).optional().describe("Which repeat, from 0; by default the worst."),
    }),
    output: CellDetail,
    run: (input, context) => cellDetail(services, input, context),
  }),

  get_failure_digest: defineOperation({
    route: "GET /api/evals/{eval_id}/failures",
    summary: "How a run config fails: its most confused labels, the judge's commonest reasons, and examples.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({
      eval_id,
      run_config_id: Id.describe("The run config."),
      ...queryFields,
      split: Split.optional().describe(
        "By default all items for a person. For an agent train, or val if train has not been run.",
      ),
      ...sampling,
      limit: examples,
    }),
    output: FailureDigest,
    run: (input, context) => failureDigest(services, input, context),
  }),

  find_wrong_labels: defineOperation({
    route: "GET /api/evals/{eval_id}/wrong_labels",
    summary: "List unconfirmed train and val items on which every run config gives one answer, and the label another.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({
      eval_id,
      eval_config_id: queryFields.eval_config_id,
      score: queryFields.score,
      run_config_ids,
      ...paging,
    }),
    output: WrongLabels,
    run: (input, context) => findWrongLabels(services, input, context),
  }),

  get_wins_and_losses: defineOperation({
    route: "GET /api/evals/{eval_id}/wins_and_losses",
    summary: "The items on which a candidate beats the baseline, and those on which it loses, with both outputs.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({
      eval_id,
      baseline_id: Id.describe("The baseline run config."),
      candidate_id: Id.describe("The candidate run config."),
      ...queryFields,
      ...sampling,
      limit: examples,
    }),
    output: WinsAndLosses,
    run: (input, context) => winsAndLosses(services, input, context),
  }),
});
