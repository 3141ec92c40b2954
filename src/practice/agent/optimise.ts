import { z } from "zod";
import { formatP, signed } from "../../core/evals/figures.ts";
import { formatPercent, plural } from "../../core/format.ts";
import { PRACTICE_ASSISTANT } from "../../core/models/practice.ts";
import { attempt, call, callEach, GiveUp, type Script } from "./script.ts";
import { figure, runJobs, type Subject } from "./steps.ts";
import { findSubject } from "./subject.ts";
import { briefingFor, candidatesIn } from "./write-candidate.ts";

const SUBAGENTS = 3;
const SEARCH_CALLS = 700;

const Digest = z.object({
  scored: z.number(),
  failures: z.number(),
  confusions: z.array(z.object({ expected: z.string(), answered: z.string(), count: z.number() })),
});
const ByLabel = z.object({
  results: z.array(
    z.object({ groups: z.array(z.object({ name: z.string(), mean: z.number().nullish() })).default([]) }),
  ),
});
const Optimised = z.object({
  confirmed: z.boolean(),
  candidates: z.number(),
  comparison: z
    .object({
      pairs: z.number(),
      note: z.string(),
      ci95: z.array(z.number()).nullish(),
      ...{ baseline_mean: figure, best_mean: figure, difference: figure, p_value: figure },
    })
    .nullish(),
});
const Spawned = z.object({ subagent_id: z.string() });

/** Shares the failing labels out among sub-agents, and returns the candidates that they put forward. */
function* gatherCandidates({ eval_id, run_config_id }: Subject): Script<string[]> {
  const train = { eval_id, split: "train" };
  const digest = yield* call("get_failure_digest", { ...train, run_config_id }, Digest, "Now, how it fails on train.");
  const { results } = yield* call("get_results", { ...train, run_config_ids: [run_config_id], by: "label" }, ByLabel);
  const failing = (results[0]?.groups ?? []).filter(({ mean }) => (mean ?? 1) < 1).map(({ name }) => name);
  const [worst] = digest.confusions;
  if (!worst || failing.length === 0) throw new GiveUp("I can only fix wrong labels, and I found none on train.");

  const spawns = failing.slice(0, SUBAGENTS).map((weakest, turn) => {
    const labels = failing.filter((_, index) => index % SUBAGENTS === turn);
    const name = `Cues for ${weakest.slice(0, 40)}${labels.length > 1 ? " etc." : ""}`;
    return { name, agent_type: "prompt_writer", prompt: briefingFor({ eval_id, run_config_id, name, labels }) };
  });
  const finding =
    `It fails ${digest.failures} of ${digest.scored} items. Most often it answers \`${worst.answered}\` where \`${worst.expected}\` is right (${plural(worst.count, "time")}). ` +
    `I'll share the ${plural(failing.length, "label")} that it gets wrong among ${plural(spawns.length, "sub-agent")}.`;
  const subagent_ids = (yield* callEach("spawn_subagent", spawns, Spawned, finding)).map(
    ({ subagent_id }) => subagent_id,
  );
  for (;;) {
    const { results, delivered } = yield { say: "", calls: [{ name: "wait_for_subagents", input: { subagent_ids } }] };
    if (results[0]?.failed) throw new GiveUp("I stopped waiting for the sub-agents.");
    const reports = subagent_ids.map((id) => delivered.find((text) => text.includes(`<subagent_report id="${id}"`)));
    if (reports.every((report) => report !== undefined)) return candidatesIn(reports);
  }
}

const points = (share: number): string => signed(share * 100, 1);

function verdictOn({ comparison, confirmed, candidates }: z.infer<typeof Optimised>): string {
  if (!comparison) return "**No gain was found.** No candidate beat the prompt that you have, so test was left alone.";
  const { pairs, baseline_mean, best_mean, difference, ci95, p_value, note } = comparison;
  if (difference === null || p_value === null) return `**No gain is confirmed.** ${note}`;
  const interval = ci95 ? `95% interval ${ci95.map(points).join(" to ")}, ` : "";
  const figures =
    `On ${pairs} sealed test items, the best of ${plural(candidates, "candidate")} scores ${formatPercent(best_mean)} against ${formatPercent(baseline_mean)}: ` +
    `${points(difference)} points (${interval}${formatP(p_value)}). These simulated models cost nothing.`;
  return confirmed
    ? `**The gain is confirmed.** ${figures}\n\nSay “make it the default” if you want to keep it.`
    : `**No gain is confirmed**, whatever val showed, so I'd keep the prompt that you have. ${figures} ${note}`;
}

/** The playbook `optimise-a-prompt`, as rules. Sub-agents write the seeds, and the optimiser's job does the rest. */
export function* optimise(): Script {
  const subject = yield* findSubject(
    "I'm a simulation: I follow fixed rules, but the tools, jobs and scores are real. First I'll look at the project.",
  );
  const { eval_id, run_config_id, name } = subject;
  yield* attempt("read_playbook", { name: "optimise-a-prompt" });
  yield* attempt(
    "enable_auto_mode",
    { reason: "Improving the prompt takes five jobs and three sub-agents. The simulated models cost nothing." },
    "This takes several jobs, so I'll ask to work without an approval for each.",
  );
  yield* runJobs(
    "run_eval",
    [{ eval_id, run_config_id, split: "train" }],
    `I'll score “${name}” on train, to learn from. Test stays sealed until there is one finalist.`,
  );
  const seeds = (yield* gatherCandidates(subject)).map((id) => ({ run_config_id: id }));
  const [id] = yield* runJobs(
    "start_optimisation",
    [{ eval_id, run_config_id, seeds, max_calls: SEARCH_CALLS, reflection_model: PRACTICE_ASSISTANT }],
    `${plural(seeds.length, "candidate")} passed screening. The optimiser will race them on val, merge and improve the best, and give its winner one look at test. Open its job to watch.`,
  );
  return verdictOn(yield* call("get_optimisation", { id }, Optimised));
}
