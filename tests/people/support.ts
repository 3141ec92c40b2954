import { verdict } from "../evals/support.ts";
import { indexOf, makeEval } from "../support/evals.ts";
import { numberedItems } from "../support/workspace.ts";

/** Both prompts are right on every other item. One pads its answers, and the judge passes all that is padded. */
export function biasedJudge(request) {
  if (request.model === "judge") {
    return verdict(
      { correct: /Right \d|at length/.test(request.userTexts.join()) ? "pass" : "fail" },
      "Secret verdict",
    );
  }
  const index = indexOf(request);
  return `${index % 2 ? "Wrong" : "Right"} ${index}${request.system.includes("Pad") ? ", at length" : ""}`;
}

/** Runs both prompts under that judge. The app's model must follow `biasedJudge`. */
export async function runBiasedEval(app, count: number, split = "test") {
  const suite = await makeEval(app, {
    items: numberedItems(count, () => ({ split })),
    judge: { type: "llm", model: "custom/judge", rubric: "The answer is right." },
    config: { name: "Terse prompt" },
  });
  const padded = await suite.addRunConfig({ name: "Padded prompt", system: "Pad it." });
  for (const { id } of [suite.config, padded]) await suite.run({ run_config_id: id, split });
  const pair = { eval_id: suite.evaluation.id, baseline_id: suite.config.id, candidate_ids: [padded.id], split };
  return { ...suite, padded, pair };
}

export const fairly = ({ outputs }) => outputs.map(({ text }) => ({ value: Number(text.startsWith("Right")) }));

/** Rates up to `most` entries, and returns them. `rate` returns null to skip one. */
export async function rateQueue(rater, id: string, rate = fairly, most = Infinity) {
  const seen = [];
  while (seen.length < most) {
    const { entry } = await rater.call("take_review_entry", { id });
    if (!entry) break;
    seen.push(entry);
    await rater.call("rate_review_entry", { id, number: entry.number, ratings: rate(entry) });
  }
  return seen;
}
