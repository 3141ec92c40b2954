import { z } from "zod";
import { formatP, signed } from "../../core/evals/figures.ts";
import { formatCount, formatList, plural } from "../../core/format.ts";
import { merged } from "./rewrite.ts";
import { attempt, call, callEach, GiveUp, type Script } from "./script.ts";
import { Compared, Made, type Pair, readPrompts, runEvals, type Subject, scoreOf } from "./steps.ts";
import { findSubject } from "./subject.ts";
import { briefingFor, candidatesIn } from "./write-candidate.ts";

const SUBAGENTS = 3;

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
const Spawned = z.object({ subagent_id: z.string() });

/** Shares the failing labels out among sub-agents, and returns the candidates that they put forward. */
function* gatherCandidates({ eval_id, run_config_id }: Subject): Script<string[]> {
  const train = { eval_id, split: "train" };
  const digest = yield* call("get_failure_digest", { ...train, run_config_id }, Digest, "Now, how it fails on train.");
  const { results } = yield* call("get_results", { ...train, run_config_ids: [run_config_id], by: "label" }, ByLabel);
  const failing = (results[0]?.groups ?? []).filter(({ mean }) => (mean ?? 1) < 1).map(({ name }) => name);
  const [worst] = digest.confusions;
  if (!worst || failing.length === 0) throw new GiveUp("I can only mend wrong labels, and I found none on train.");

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

function* compare({ eval_id, run_config_id }: Subject, candidate_ids: string[], split: string): Script<Compared> {
  return yield* call("compare_run_configs", { eval_id, baseline_id: run_config_id, candidate_ids, split }, Compared);
}

/** Scores the candidates on val, and a merger of those that win some items. Returns the best, if it beats the baseline. */
function* chooseFinalist(subject: Subject, candidates: string[]): Script<{ pair: Pair; onVal: Compared } | undefined> {
  const { eval_id, run_config_id: baseline_id } = subject;
  const runOnVal = (ids: string[], say: string): Script<string[]> =>
    runEvals(
      ids.map((run_config_id) => ({ eval_id, run_config_id, split: "val" })),
      say,
    );
  yield* runOnVal(
    candidates,
    `${plural(candidates.length, "candidate")} passed screening. Val comes next, which no sub-agent has read.`,
  );
  let onVal = yield* compare(subject, candidates, "val");

  const winners = onVal.comparisons.filter(({ wins }) => wins > 0);
  const [first] = winners.toSorted(byGain);
  if (first && winners.length > 1) {
    const [prompt = "", ...rewrites] = yield* readPrompts(
      [baseline_id, ...winners.map(({ candidate_id }) => candidate_id)],
      `They win ${formatList(winners.map(({ wins }) => String(wins)))} items, and each is aimed at different labels, so I'll merge them.`,
    );
    const merger = { id: first.candidate_id, name: "Merged rewrites", system: merged(prompt, rewrites) };
    const { id } = yield* call("derive_run_config", merger, Made);
    yield* runOnVal([id], "");
    onVal = yield* compare(subject, [first.candidate_id, id], "val");
  }
  const [pair] = onVal.comparisons.toSorted(byGain);
  return pair && (pair.difference ?? 0) > 0 ? { pair, onVal } : undefined;
}

const byGain = (a: Pair, b: Pair): number => (b.difference ?? 0) - (a.difference ?? 0);
const points = (share: number): string => signed(share * 100, 1);

function verdictOn(onTest: Compared): string {
  const [pair] = onTest.comparisons;
  if (!pair) return "**No gain is confirmed.** The comparison on test came back empty.";
  const { candidate_name, candidate_id, baseline_id, pairs, difference, ci95, p_value, prompt_token_growth } = pair;
  if (difference === null || p_value === null) return `**No gain is confirmed.** ${pair.note}`;
  const interval = ci95 ? `95% interval ${ci95.map(points).join(" to ")}, ` : "";
  const figures =
    `On ${pairs} sealed test items, “${candidate_name}” scores ${scoreOf(onTest, candidate_id)} against ${scoreOf(onTest, baseline_id)}: ` +
    `${points(difference)} points (${interval}${formatP(p_value)}). Its prompt is about ${formatCount(prompt_token_growth ?? 0)} tokens longer, and these simulated models cost nothing.`;
  return pair.gain_confirmed
    ? `**The gain is confirmed.** ${figures}\n\nSay “make it the default” if you want to keep it.`
    : `**No gain is confirmed**, whatever val showed, so I'd keep the prompt that you have. ${figures} ${pair.note}`;
}

/** The playbook `optimise-a-prompt`, as rules. */
export function* optimise(): Script {
  const subject = yield* findSubject(
    "I'm a simulation: I follow fixed rules, but the tools, jobs and scores are real. First I'll look at the project.",
  );
  const { eval_id, run_config_id, name } = subject;
  yield* attempt("read_playbook", { name: "optimise-a-prompt" });
  yield* attempt(
    "enable_auto_mode",
    { reason: "Improving the prompt takes about ten jobs and three sub-agents. The simulated models cost nothing." },
    "This takes several jobs, so I'll ask to work without an approval for each.",
  );
  yield* runEvals(
    ["train", "val"].map((split) => ({ eval_id, run_config_id, split })),
    `I'll score “${name}” on train, to learn from, and on val, to choose by. Test stays sealed until there is one finalist.`,
  );
  const candidates = yield* gatherCandidates(subject);
  const finalist = candidates.length > 0 ? yield* chooseFinalist(subject, candidates) : undefined;
  if (!finalist) return "**No gain was found.** No candidate beat the prompt that you have, so I left test alone.";

  const { candidate_id, candidate_name } = finalist.pair;
  yield* runEvals(
    [run_config_id, candidate_id].map((id) => ({ eval_id, run_config_id: id, split: "test" })),
    `“${candidate_name}” leads on val, with ${scoreOf(finalist.onVal, candidate_id)} against ${scoreOf(finalist.onVal, run_config_id)}. I picked it there, so that proves nothing yet. It gets one look at test.`,
  );
  return verdictOn(yield* compare(subject, [candidate_id], "test"));
}
