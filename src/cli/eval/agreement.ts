import type { Client, Schemas } from "../../core/client.ts";
import { formatPercent, plural } from "../../core/format.ts";
import type { Job } from "../../core/jobs/job.ts";
import { note } from "../terminal.ts";
import { followJobs } from "./jobs.ts";

type Agreement = Pick<
  Schemas["PreferenceCalibration"]["judges"][number],
  "scored" | "accuracy" | "ci95" | "position_agreement"
>;

/** How the jobs' pairwise judge agrees with the file's winners. It only reads stored verdicts, and so spends nothing. */
export async function agreementOf(client: Client, jobs: Job[]): Promise<Agreement | undefined> {
  const { eval: evaluation, judge } = jobs[0]?.properties ?? {};
  if (!evaluation || !judge || jobs.some(({ status }) => status !== "succeeded")) return undefined;
  const eval_id = evaluation.id;
  if ((await client.call("get_preference_calibration", { eval_id })).preferences === 0) return undefined;
  const request = { eval_id, eval_config_ids: [judge.id], score: "win_rate" };
  if ((await client.call("estimate_calibration", request)).calls > 0) {
    note(
      "This run has not judged every pair that has a winner. To measure agreement, calibrate the judge in the web app.",
    );
    return undefined;
  }
  // The ceiling holds should a pair be added meanwhile.
  const { job_ids } = await client.call("calibrate_judges", { ...request, budget: { tokens: 1 } });
  await followJobs(client, await Promise.all(job_ids.map((id) => client.call("get_job", { id }))));
  const { judges } = await client.call("get_preference_calibration", { eval_id });
  const found = judges.find(({ eval_config_id }) => eval_config_id === judge.id);
  return (
    found && {
      scored: found.scored,
      accuracy: found.accuracy,
      ci95: found.ci95,
      position_agreement: found.position_agreement,
    }
  );
}

export const agreementText = ({ scored, accuracy, ci95 }: Agreement): string =>
  `The judge chose as people did ${formatPercent(accuracy)} of the time (${ci95?.map((end) => formatPercent(end)).join(" to ")}), on ${plural(scored, "pair")} in both orders.`;
