import { existsSync } from "node:fs";
import { parse, stringify } from "yaml";
import type { Client, OutputOf } from "../../core/client.ts";
import { invalid, messageOf } from "../../core/errors.ts";
import { formatCompact, formatCost, oneLine, plural } from "../../core/format.ts";
import { describeStatus, hasEnded, jobTitle } from "../../core/jobs/job.ts";
import { allDimensions, Outline } from "../../core/synthesis/outline.ts";
import { describeProblems, fieldProblems } from "../../core/validation.ts";
import { inputText } from "../../core/workspace/template.ts";
import { withClient } from "../connect.ts";
import { followJobs } from "../eval/jobs.ts";
import { EXIT } from "../exit.ts";
import { type BudgetFlags, budgetOf, type DataFlags, type ModelFlags } from "../flags.ts";
import { allTasks, findNamed } from "../names.ts";
import { note, plain, plainJson } from "../terminal.ts";
import { checkWritable, readText, writeText } from "../text-file.ts";

export interface GenerateFlags extends DataFlags, ModelFlags, BudgetFlags {
  task: string;
  examples?: string;
  outline?: string;
  count?: number;
  dryRun?: boolean;
  json?: boolean;
}

type Plan = OutputOf<"get_item_plan">;
type Estimate = OutputOf<"estimate_items">;

/** Each run takes the plan one step on, so running a command again carries on from where it stopped. */
export async function runGenerate(description: string | undefined, flags: GenerateFlags): Promise<number> {
  const examples = flags.examples === undefined ? undefined : await readText("examples", flags.examples);
  const outline = flags.outline && existsSync(flags.outline) ? await readOutline(flags.outline) : undefined;
  if (flags.outline && !outline) await checkWritable(flags.outline);
  const print = (json: object, text: string): void => console.log(flags.json ? plainJson(json) : plain(text));

  async function run(client: Client): Promise<number> {
    const task = findNamed("task", await allTasks(client), flags.task);
    const plans = task ? (await client.call("list_item_plans", { task_id: task.id })).items : [];
    const earlier = plans.find((it) => description === undefined || it.description === description.trim());
    const draft = { task_id: task?.id, description, examples, model: flags.model };
    if (flags.dryRun) {
      const estimate = await (earlier
        ? client.call("estimate_items", { id: earlier.id, count: flags.count })
        : client.call("estimate_item_plan", draft));
      print({ estimate }, describeEstimate(estimate));
      return EXIT.complete;
    }
    /** A job always has a ceiling: the flags', or else the suggested one. */
    const ceilingFor = (estimate: Estimate) => {
      note(describeEstimate(estimate));
      return budgetOf(flags) ?? estimate.budget ?? undefined;
    };
    async function follow({ plan_id, job_id }: { plan_id: string; job_id: string }): Promise<Plan> {
      await followJobs(client, [{ id: job_id }]);
      return client.call("get_item_plan", { id: plan_id });
    }
    async function startPlan(): Promise<Plan> {
      const budget = ceilingFor(await client.call("estimate_item_plan", draft));
      return follow(
        await client.call("plan_items", { ...draft, new_task: task ? undefined : { name: flags.task }, budget }),
      );
    }

    let plan = earlier ? await client.call("get_item_plan", { id: earlier.id }) : await startPlan();
    const { id, job: open } = plan;
    const isResumed = earlier !== undefined && open !== null && !hasEnded(open.status);
    if (isResumed) {
      // A job that a killed command left is still marked as running, and nothing else would take it up.
      if (open.status !== "paused") await client.call("pause_job", { id: open.id });
      await client.call("resume_job", { id: open.id, budget: budgetOf(flags) });
      plan = await follow({ plan_id: id, job_id: open.id });
    }
    const isIdle = (): boolean => !plan.job || hasEnded(plan.job.status);
    if (isIdle() && !(isResumed && plan.is_written)) {
      plan = await client.call("update_item_plan", { id, outline, examples, model: flags.model });
      const lacksSamples = !plan.is_written && plan.samples.length === 0 && (earlier !== undefined || !plan.job);
      if (lacksSamples && (flags.count === undefined || !plan.outline)) {
        const budget = ceilingFor(await client.call("estimate_items", { id }));
        plan = await follow(await client.call("write_samples", { id, budget }));
      }
      if (flags.count !== undefined && isIdle() && plan.outline) {
        const budget = ceilingFor(await client.call("estimate_items", { id, count: flags.count }));
        plan = await follow(await client.call("write_items", { id, count: flags.count, budget }));
      }
    }
    if (flags.outline && !outline && plan.outline) await writeText(flags.outline, stringify(plan.outline));
    const { counts } = (await client.call("get_task", { id: plan.task_id })).dataset;
    print({ ...plan, counts }, describePlan(plan, counts, flags.outline));

    const { job } = plan;
    if (!job || (job.status === "succeeded" && job.progress.error === 0)) return EXIT.complete;
    const state =
      job.status === "succeeded"
        ? `left ${plural(job.progress.error, "item")} unwritten.`
        : `${describeStatus(job.status)}.`;
    const wayOut = !hasEnded(job.status) && "Run the command again to carry on.";
    note([jobTitle(job), state, job.message, job.cause, wayOut].filter(Boolean).join(" "));
    return EXIT.incomplete;
  }
  return withClient(flags, run, { baseUrl: flags.baseUrl });
}

async function readOutline(path: string): Promise<Outline> {
  const text = await readText("outline", path);
  let value: unknown;
  try {
    // Every entry is a text, even one such as `no` or `404`.
    value = parse(text, { schema: "failsafe" });
  } catch (error) {
    throw invalid(`${path} is not YAML: ${messageOf(error)}`);
  }
  const { data, error } = Outline.safeParse(value);
  if (error) throw invalid(describeProblems(fieldProblems(error), (field) => (field ? `In ${path}, ${field}` : path)));
  return data;
}

const describeEstimate = ({ calls, usd, tokens }: Estimate): string =>
  `About ${plural(calls, "call")}, ${formatCompact(tokens)} tokens${usd === null ? "" : ` and ${formatCost(usd)}`}.`;

function describePlan(
  { outline, coverage, samples, is_written }: Plan,
  counts: OutputOf<"get_task">["dataset"]["counts"],
  outlineFile: string | undefined,
): string {
  if (is_written) {
    return [
      ...coverage.map(
        ({ name, values }) => `${name}: ${values.map(({ value, items }) => `${value} (${items})`).join(", ")}`,
      ),
      `The task has ${plural(counts.total, "item")} (${counts.train} train, ${counts.val} val, ${counts.test} test). The new ones are model-written and model-labelled.`,
    ].join("\n");
  }
  if (!outline) return "There is no plan yet.";
  return [
    ...allDimensions(outline).map(({ name, values }) => `${name}: ${values.join(", ")}`),
    "",
    ...samples.map(({ input, expected }) => `${oneLine(inputText(input))}\n  → ${oneLine(expected)}`),
    "",
    `To write the rest, add --count. To change the plan first, ${outlineFile ? `edit ${outlineFile}` : "add --outline FILE"}.`,
  ].join("\n");
}
