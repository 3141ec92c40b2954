import { z } from "zod";
import { SimulatedUser } from "../agents/simulated-user.ts";
import { MOST_COLUMNS } from "../evals/results.ts";
import { MOST_SCORES, NewScore, ScoreType } from "../evals/scores.ts";
import { JsonObject } from "../json.ts";
import { CHECKS } from "../judges/checks/index.ts";
import { code } from "../judges/code.ts";
import { itemChecks } from "../judges/item-checks.ts";
import { llm } from "../judges/llm.ts";
import { cost, latency } from "../judges/measures.ts";
import { answerCorrectness, answerRelevance } from "../judges/rag/answers.ts";
import { faithfulness } from "../judges/rag/faithfulness.ts";
import { reciprocalRank, retrievalPrecision, retrievalRecall } from "../judges/rag/retrieval.ts";
import { embeddingSimilarity } from "../judges/similarity/embedding.ts";
import { SIMILARITIES } from "../judges/single.ts";
import { BaseUrl, ModelName } from "../models/model.ts";
import { MAX_JOB_CONCURRENCY } from "../models/settings.ts";
import { TimeoutSeconds } from "../programs/timeout.ts";
import { Budget, Name } from "../schemas.ts";
import { ExpectedAs, ReadOptions } from "../transfer/imports.ts";
import { AppPromptName } from "../workspace/apps.ts";
import { RunParameters } from "../workspace/run-configs.ts";
import { Gate } from "./gates.ts";
import { Path, SuiteApp, SuiteScorer } from "./programs.ts";
import { SuiteRow } from "./rows.ts";
import { TextOrFile } from "./texts.ts";

const Column = z.string().min(1).max(400);

export const FileData = z.strictObject({
  file: Path.describe("A CSV, TSV, xlsx, Parquet, JSON or JSON Lines file."),
  input: z
    .union([Column, z.array(Column).min(1)])
    .optional()
    .describe("One column makes the input a text, and a list makes it an object of those columns."),
  expected: Column.nullable().optional().describe("The column with the right answer; null for none."),
  expected_as: ExpectedAs.optional(),
  output: Column.optional().describe("The column with logged outputs, for a `logged` target."),
  id: Column.optional().describe(
    "The column that names each row, so that it stays the same item however it is edited.",
  ),
  tags: Column.nullable().optional().describe("The column with comma-separated tags."),
  split: Column.nullable().optional().describe("The column that says train, val or test."),
  group: Column.optional().describe("The column, such as a customer, whose rows share a split and count once."),
  ...ReadOptions.shape,
});
export type FileData = z.infer<typeof FileData>;

const Rows = z.array(SuiteRow).min(1);

const Data = z.union([
  Path.describe("A data file, whose columns are found by their names."),
  Rows.describe("The rows themselves."),
  FileData,
  z.strictObject({ rows: Rows.describe("The rows themselves.") }),
  z.strictObject({
    task: Name.describe("The name or id of a task in the workbench, whose items are used as they are."),
    tags: z.array(Name).max(20).optional().describe("Only the items that have all of these tags."),
  }),
]);

const name = Name.optional().describe("What reports, gates and the baseline call it.");

const simulated_user = SimulatedUser.optional().describe("A model that plays the user; by default the suite's.");

const ModelTarget = z.strictObject({
  name,
  simulated_user,
  model: ModelName.describe("The model, as PROVIDER/NAME."),
  base_url: BaseUrl.optional().describe("The address of a `custom` model's server."),
  system: TextOrFile.optional().describe("The system text."),
  prompt: TextOrFile.optional().describe("The user message, with each {{column}} filled in; by default the input."),
  tools: z
    .union([Path, z.array(JsonObject)])
    .optional()
    .describe("Tools that are only described, with scripted results or none, or their JSON or YAML file."),
  ...RunParameters.shape,
});

const AppTarget = z.strictObject({
  name,
  simulated_user,
  app: SuiteApp.describe(
    "Your application: a function as FILE[:NAME], an address, or an object with `file`, `url` or `command`.",
  ),
  prompts: z
    .record(AppPromptName, TextOrFile)
    .optional()
    .describe("Named prompts, which the app is given with every call."),
  timeout_seconds: TimeoutSeconds,
  open_to_agents: z
    .boolean()
    .optional()
    .describe("Whether the assistant may run it. By default as set in the web app."),
  version: z.string().min(1).max(200).optional().describe("Lets stored outputs of this version be reused."),
  max_cost_usd: z.number().min(0).optional().describe("The most that one call can cost, which a budget reserves."),
  secrets: z.record(z.string(), z.string()).optional().describe("Values that are stored as keys are."),
});

export const SuiteTarget = z.union([
  ModelTarget,
  AppTarget,
  z.strictObject({ name, run_config: Name.describe("The name or id of a run config in the workbench.") }),
  z.strictObject({
    name,
    logged: z
      .union([z.literal(true), Column])
      .describe("Judge the rows' logged outputs, or those in this column, and call nothing."),
  }),
]);
export type SuiteTarget = z.infer<typeof SuiteTarget>;

const OwnScore = NewScore.extend({
  type: ScoreType.optional().describe("By default pass_fail, or number where it has a range, a direction or a unit."),
});

const Scale = OwnScore.omit({ name: true }).meta({ id: "Scale" });
const NamedScale = OwnScore.meta({ id: "NamedScale" });

const scoring = {
  name: Name.optional().describe("The name of its score."),
  score: Scale.optional().describe("Its score's scale, if that is not pass or fail."),
  scores: z.array(NamedScale).min(1).max(MOST_SCORES).optional().describe("Its scores, if it gives several."),
};

const RubricJudge = llm.schema.extend({
  ...scoring,
  type: z
    .enum(["llm", "g_eval", "pairwise"])
    .optional()
    .describe("`g_eval` weights verdicts by their log-probabilities. `pairwise` compares each target with the first."),
  rubric: TextOrFile.describe("How to judge an output. Each {{column}} is filled from the row."),
  model: ModelName.optional().describe("The judging model; by default that of the first target that has one."),
});

const CheckJudge = z.discriminatedUnion("type", [
  itemChecks.schema.extend(scoring),
  latency.schema.extend(scoring),
  cost.schema.extend(scoring),
  ...[retrievalRecall, retrievalPrecision, reciprocalRank].map(({ schema }) =>
    z.strictObject({ ...schema.shape, ...scoring }),
  ),
  ...[faithfulness, answerRelevance, answerCorrectness].map(({ schema }) =>
    z.strictObject({ ...schema.shape, ...scoring, model: RubricJudge.shape.model }),
  ),
  ...[...CHECKS, ...SIMILARITIES, embeddingSimilarity].map(({ schema }) =>
    z.strictObject({ ...schema.shape, ...scoring }),
  ),
]);

export const SuiteJudge = z.union([
  CheckJudge,
  RubricJudge,
  z.strictObject({
    ...scoring,
    scorer: SuiteScorer.describe("A judge in code: a function as FILE[:NAME], or an object with `file` or `command`."),
    ...code.schema.pick({ version: true, max_cost_usd: true }).shape,
    timeout_seconds: TimeoutSeconds,
  }),
  z.strictObject({ name: scoring.name, judge: Name.describe("The name or id of a judge in the workbench.") }),
]);
export type SuiteJudge = z.infer<typeof SuiteJudge>;

/** What a user writes. Paths are relative to its file. */
export const SuiteFile = z.strictObject({
  $schema: z.string().optional().describe("For editors."),
  name: Name.optional().describe("Names its task in the workbench; by default its file's name, or its folder's."),
  description: z.string().optional().describe("For readers of the file."),
  data: Data.describe("The rows."),
  output_schema: z
    .union([Path, JsonObject])
    .optional()
    .describe("The JSON Schema that models are given and outputs must fit, or its file."),
  targets: z.array(SuiteTarget).min(1).max(MOST_COLUMNS).describe("What to run. The first is the baseline."),
  judges: z
    .array(SuiteJudge)
    .min(1)
    .max(20)
    .optional()
    .describe("How to score; by default the rows' own checks, or else an exact match."),
  all_must_pass: z
    .boolean()
    .optional()
    .describe("Give one score, `Pass`, in place of one for each judge. An output passes if it passes them all."),
  simulated_user: SimulatedUser.optional().describe("A model that plays the user against every target."),
  by_label: z.boolean().optional().describe("Also report precision, recall and F1 for each expected label."),
  gates: z.array(Gate).max(100).optional().describe("What must hold for `whetstone run` to exit with 0."),
  repeats: z.number().int().min(1).max(100).optional().describe("Outputs for each row."),
  concurrency: z.number().int().min(1).max(MAX_JOB_CONCURRENCY).optional().describe("Most calls at once."),
  budget: Budget.optional().describe("The most that one run may spend."),
});
export type SuiteFile = z.infer<typeof SuiteFile>;
