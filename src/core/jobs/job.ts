import { z } from "zod";
import { describePart } from "../evals/figures.ts";
import { formatTime, withSingleQuotes } from "../format.ts";
import { Id } from "../ids.ts";
import { Spend } from "../models/spend.ts";
import { Author, Split, Timestamp } from "../schemas.ts";

export const JobStatus = z.enum(["pending", "running", "paused", "succeeded", "failed", "cancelled"]);
export type JobStatus = z.infer<typeof JobStatus>;

export const ACTIVE_STATUSES: readonly JobStatus[] = ["pending", "running"];
export const UNFINISHED_STATUSES: readonly JobStatus[] = [...ACTIVE_STATUSES, "paused"];
export const isActive = (status: JobStatus): boolean => ACTIVE_STATUSES.includes(status);
export const hasEnded = (status: JobStatus): boolean => !isActive(status) && status !== "paused";

/** To follow a job's name in a sentence. */
export const describeStatus = (status: JobStatus): string =>
  `${status === "failed" || status === "succeeded" ? "has" : "is"} ${status}`;

export const PauseReason = z.enum(["user", "budget", "provider", "crashes"]);
export type PauseReason = z.infer<typeof PauseReason>;

export const Progress = z
  .object({
    total: z.number().int().describe("Items to do, times their repeats. Cached ones are included."),
    success: z.number().int().describe("How many are done and stored. A wrong answer is a success."),
    error: z.number().int().describe("How many failed through a fault of the provider or the judge."),
  })
  .meta({ id: "JobProgress" });
export type Progress = z.infer<typeof Progress>;

const named = (thing: string) => ({
  id: Id.describe(`The ${thing}'s id.`),
  name: z.string().describe(`The ${thing}'s name when the job was made.`),
});

export const Waiting = z
  .object({
    until: Timestamp.nullable().describe("When the wait ends; null if that is not known."),
    message: z.string().describe("What it waits for."),
  })
  .meta({ id: "JobWaiting" });
export type Waiting = z.infer<typeof Waiting>;

/** Each type of job fills in the parts that apply to it, and may add properties of its own. */
export const JobProperties = z
  .looseObject({
    title: z.string().describe("Its name, for a type of job that the other properties don't describe."),
    task_id: Id.describe("The task that it works on."),
    eval: z.object(named("eval")).describe("The eval."),
    run_config: z
      .object({
        ...named("run config"),
        model: z.string().nullable().describe("Its model; null for an app or logged outputs."),
        app: z.string().optional().describe("The app that it calls."),
        app_version: z.string().nullable().optional().describe("That app's version; null if it has none."),
        prompt: z.string().nullable().describe("Its prompt's name."),
        tool_count: z.number().int().describe("How many tools it has."),
        skill_count: z.number().int().describe("How many skills it has."),
      })
      .describe("The run config that is evaluated."),
    judge: z
      .object({
        ...named("judge"),
        algorithm: z.string().describe("How it scores, such as `exact`."),
        model: z.string().nullable().describe("Its model; null for a check."),
      })
      .describe("The judge."),
    split: Split.nullable().describe("The split that it covers; null for all items."),
    sample: z.number().int().nullable().describe("The size of its sample; null if it takes every item."),
    seed: z.number().int().describe("The seed of its sample, if it has one."),
    failures_of: z.string().describe("The run config whose failures it covers, beside any sample."),
    repeats: z.number().int().describe("Outputs per item."),
  })
  .partial()
  .meta({ id: "JobProperties" });
export type JobProperties = z.infer<typeof JobProperties>;

export const Job = z
  .object({
    id: Id.describe("The job's id."),
    type: z.string().describe("What it does: `eval`, `calibration` or `optimise`."),
    status: JobStatus.describe("`succeeded` may still have some errors; `failed` scored nothing or could not go on."),
    project_id: Id.describe("Its project."),
    progress: Progress.describe("How far it has come."),
    reused: z
      .number()
      .int()
      .nullable()
      .describe(
        "Outputs that came from storage, with no call. Null if not counted, and for agents if it covers test items.",
      ),
    waiting: Waiting.nullable().describe(
      "A long wait that holds it up, or calls that a paused job still has in flight.",
    ),
    properties: JobProperties.describe("A fixed description of what it runs; empty if none could be made."),
    pause_reason: PauseReason.nullable().describe("Why it is paused; null in any other status."),
    message: z.string().nullable().describe("Why it paused or failed, and the way out."),
    cause: z
      .string()
      .nullable()
      .describe("The original words behind `message`. Withheld from agents if the job covers test items."),
    spent: Spend.describe("What this job has paid for. Cached results cost nothing."),
    figures_withheld: z
      .literal(true)
      .optional()
      .describe("Set for an agent while `progress` and `spent` would tell of test items. They then read 0."),
    remaining_ms: z.number().int().nullable().describe("Estimated time left; null unless it runs at a known pace."),
    concurrency: z.number().int().describe("Most model calls at once."),
    can_pause: z.boolean().describe("Whether this type of job can be paused."),
    started_by: Author.describe("Who started it."),
    charged_to: Author.describe("Who started or last resumed it, and so pays for it."),
    created_at: Timestamp,
    ended_at: Timestamp.nullable().describe("When it ended; null until then."),
    version: z.number().int().describe("Rises with every change, so that the newer of two copies can be told."),
  })
  .meta({ id: "Job" });
export type Job = z.infer<typeof Job>;

/** Whether one of these conversations started the job or pays for it, so that their Stop can pause it. */
export const isJobOf = (conversationIds: ReadonlySet<string>, { started_by, charged_to }: Job): boolean =>
  [started_by, charged_to].some(({ conversation_id: id }) => id !== null && conversationIds.has(id));

/** A wait for several jobs is over once all have ended, or one has paused and needs someone to act. */
export const waitIsOver = (jobs: Array<Pick<Job, "status">>): boolean =>
  jobs.every((job) => hasEnded(job.status)) || jobs.some((job) => job.status === "paused");

/** What the bus, and through it a browser tab, is told. */
export type JobNews = { type: "changed"; job: Job } | { type: "deleted"; id: string };

export const JobError = z
  .object({
    item_id: Id.nullable().describe("The item that failed; null for an error that is about no item."),
    repeat: z.number().int().describe("Which of its repeats, from 0."),
    run_config_id: Id.nullable().describe("The run config; null where the job generates nothing."),
    stage: z.string().describe("The step that failed. In an eval it is `generate` or `judge`."),
    message: z.string().describe("The provider's or the judge's own words."),
    replies: z.array(z.string()).optional().describe("The raw replies of a judge that could not be read."),
  })
  .meta({ id: "JobError" });
export type JobError = z.infer<typeof JobError>;

export const describeWaiting = ({ until, message }: Waiting): string =>
  until === null ? message : `${message} It goes on at ${formatTime(until)}.`;

/** The properties that a type of job has added of its own. */
export const ownProperties = (properties: JobProperties): Array<[string, unknown]> =>
  Object.entries(properties).filter(([name]) => !(name in JobProperties.shape));

const quoted = (name: string): string => `"${withSingleQuotes(name)}"`;

/** A job in a few words, from its properties. */
export function jobTitle({ type, properties }: Pick<Job, "type" | "properties">): string {
  const { title, eval: evaluation, run_config, judge, split } = properties;
  if (title) return quoted(title);
  const items = [split, describePart(properties)].filter(Boolean).join(", ");
  if (evaluation && run_config)
    return `${quoted(evaluation.name)} on ${quoted(run_config.name)}${items && ` (${items})`}`;
  return judge ? `${type.replaceAll("_", " ")} of the judge ${quoted(judge.name)}` : `${type} job`;
}
