import { plural } from "../../core/format.ts";
import { tellingWords, withWords } from "./rewrite.ts";
import { call, type Script } from "./script.ts";
import { Compared, Made, readFailures, readPrompts, runJobs, type Subject, scoreOf } from "./steps.ts";

const SCREENING_SAMPLE = 60;

export interface Assignment extends Subject {
  name: string;
  labels: string[];
}

export const briefingFor = ({ eval_id, run_config_id, name, labels }: Assignment): string =>
  `Write a candidate named "${name}" from the run config ${run_config_id}, for the eval ${eval_id}. ` +
  `Aim at the train failures whose right answer is one of: “${labels.join("”, “")}”. ` +
  "Screen it on a sample of train, and report its id if it beats its parent there.";

const BRIEFING = /candidate named "(.*)" from the run config (\S+), for the eval (\S+)\. .* one of: “(.*)”\. /;

export function assignmentIn(text: string): Assignment | undefined {
  const [, name, run_config_id, eval_id, quoted] = BRIEFING.exec(text) ?? [];
  if (!name || !run_config_id || !eval_id || !quoted) return undefined;
  return { name, run_config_id, eval_id, labels: quoted.split("”, “") };
}

/** The run configs that reports put forward. */
export const candidatesIn = (reports: string[]): string[] => [
  ...new Set(
    reports.flatMap((report) => [...report.matchAll(/I put forward `([\w-]+)`/g)].flatMap(([, id]) => id ?? [])),
  ),
];

/** What a sub-agent does. */
export function* writeCandidate({ name, labels, ...subject }: Assignment): Script {
  const { eval_id, run_config_id: baseline_id } = subject;
  const [prompt = ""] = yield* readPrompts(
    [baseline_id],
    "I'm a simulated sub-agent. I'll read the prompt and its failures on train.",
  );
  const failures = yield* readFailures(subject, "");
  const words = tellingWords(failures, labels);
  if (words.size === 0) return "I have no candidate: no word sets these failures apart from the others.";

  const own = failures.filter(({ expected }) => labels.includes(expected)).length;
  const shown = [...words].slice(0, 3).map(([label, list]) => `“${list.slice(0, 2).join("” and “")}” for \`${label}\``);
  const { id } = yield* call(
    "derive_run_config",
    { id: baseline_id, name, system: withWords(prompt, words) },
    Made,
    `I read ${plural(failures.length, "failure")}, and my labels have ${own} of them. I'll add the words that set them apart, such as ${shown.join("; ")}.`,
  );

  const sample = { eval_id, split: "train", sample: SCREENING_SAMPLE };
  yield* runJobs("run_eval", [{ ...sample, run_config_id: id }], "Now I'll screen it on a sample of train.");
  const screened = yield* call("compare_run_configs", { ...sample, baseline_id, candidate_ids: [id] }, Compared);
  const { wins = 0, losses = 0, pairs = 0 } = screened.comparisons[0] ?? {};
  const figures = `On ${pairs} train items it scores ${scoreOf(screened, id)} against ${scoreOf(screened, baseline_id)}, winning ${wins} and losing ${losses}.`;
  return wins > losses
    ? `I added telling words for ${plural(words.size, "label")}. ${figures} It was written from train, so that flatters it. I put forward \`${id}\`.`
    : `I have no candidate. I tried adding telling words. ${figures}`;
}
