import { describeLimits, describePower, formatAmount, formatMean, formatP } from "../../core/evals/figures.ts";
import { canFail, directionOf, findScore, limitsOf, type Score } from "../../core/evals/scores.ts";
import { plural } from "../../core/format.ts";
import { average, ROUNDING } from "../../core/statistics/evidence.ts";
import { type Gate, type GateResult, GateRule } from "../../core/suites/gates.ts";
import { type Change, compareTargets, type SuiteScores, type TargetComparison } from "./compare.ts";
import { type LoadedSuite, mistakeAt } from "./source.ts";

const ROWS_NAMED = 5;

type Decision = Pick<GateResult, "status" | "message">;

export const scoreOf = (gate: Gate, scores: Score[]): Score | undefined =>
  gate.score === undefined ? scores[0] : findScore(scores, gate.score);

/** Refuses a gate that could never be decided, or never fail, before anything is paid for. */
export function checkGates(source: LoadedSuite, scores: Score[], targets: string[]): void {
  for (const [index, gate] of (source.suite.gates ?? []).entries()) {
    const mistake = (field: keyof Gate, message: string) => mistakeAt(source, ["gates", index, field], message);
    const score = scoreOf(gate, scores);
    if (!score)
      throw mistake(
        "score",
        `There is no score "${gate.score}". The scores are: ${scores.map(({ name }) => name).join(", ")}.`,
      );
    if (gate.target !== undefined && !targets.includes(gate.target)) {
      throw mistake("target", `There is no target "${gate.target}". The targets are: ${targets.join(", ")}.`);
    }
    const [lowest, highest] = limitsOf(score);
    const range = `"${score.name}" is ${describeLimits(score)}`;
    for (const field of ["min", "max"] as const) {
      const limit = gate[field];
      if (limit !== undefined && (limit < lowest || limit > highest))
        throw mistake(field, `${range}. Give ${field} on that scale.`);
    }
    if (gate.margin !== undefined && gate.margin >= highest - lowest) {
      throw mistake("margin", `${range}, so any result is within ${gate.margin}. Give the margin on that scale.`);
    }
    if (gate.no_regressions && score.format === "win_rate") {
      throw mistake(
        "no_regressions",
        `"${score.name}" is a win rate, which no row passes or fails. Use min or fail_on.`,
      );
    }
    if (gate.no_regressions && !canFail(score)) {
      throw mistake(
        "no_regressions",
        `No value of "${score.name}" is a failure. Give its judge \`score: { pass_at: … }\`.`,
      );
    }
  }
}

/** A result for each rule of each gate, for each target that it holds for. */
export function decideGates(gates: Gate[], suite: SuiteScores): GateResult[] {
  return gates.flatMap((gate) => {
    const score = scoreOf(gate, suite.scores);
    if (!score) return [];
    const comparisons = compareTargets(suite, score, gate.margin);
    return GateRule.options
      .filter((rule) => gate[rule] !== undefined)
      .flatMap((rule) =>
        comparisons.flatMap((comparison, index): GateResult | [] => {
          const target = suite.targets[index] ?? "";
          const isLimit = rule === "min" || rule === "max";
          // The first target ties with itself, so its win rate says nothing.
          const isRelative = score.format === "win_rate" || (!isLimit && suite.baseline === undefined);
          const isReference = isRelative && index === 0 && suite.targets.length > 1;
          if (gate.target === undefined ? isReference : gate.target !== target) return [];
          const values = suite.results[index]?.[score.key] ?? [];
          const decision = isLimit
            ? decideLimit(rule, gate[rule] ?? 0, values, score)
            : decideChange(rule, gate, comparison, score);
          return { rule, score: score.key, target, ...decision, passed: decision.status === "passed" };
        }),
      );
  });
}

const passIf = (passes: boolean, message: string): Decision => ({ status: passes ? "passed" : "failed", message });

const lacking = (rows: number): Decision => ({
  status: "undecided",
  message: `There is no score for ${plural(rows, "row")}.`,
});

function decideLimit(rule: "min" | "max", limit: number, values: Array<number | null>, score: Score): Decision {
  const known = values.filter((value) => value !== null);
  if (known.length < values.length || known.length === 0) return lacking(values.length - known.length);
  const mean = average(known);
  const passes = rule === "min" ? mean >= limit - ROUNDING : mean <= limit + ROUNDING;
  const relation = rule === "min" ? (passes ? "at least" : "under") : passes ? "at most" : "over";
  return passIf(passes, `${formatMean(score, mean)} is ${relation} ${formatMean(score, limit)}.`);
}

function decideChange(
  rule: Exclude<GateRule, "min" | "max">,
  gate: Gate,
  change: TargetComparison,
  score: Score,
): Decision {
  if (change.type !== "change") return { status: change.type, message: change.why };
  const { against, regressions, missing, pairs, verdict } = change;
  if (rule === "no_regressions" && regressions.length > 0) {
    const named = regressions.slice(0, ROWS_NAMED).map((key) => `\n${key}`);
    const more = regressions.length > ROWS_NAMED ? `\nand ${regressions.length - ROWS_NAMED} more` : "";
    return passIf(
      false,
      `${plural(regressions.length, "row")} passed in ${against} and failed here:${named.join("")}${more}`,
    );
  }
  if (missing > 0 || verdict === null) return lacking(missing);
  if (rule === "no_regressions")
    return passIf(true, `Of ${plural(pairs, "row")}, none that passed in ${against} failed here.`);

  const figures = `${formatMean(score, change.after)} against ${formatMean(score, change.before)} in ${against}`;
  if (rule === "margin") return decideMargin(change, gate.margin ?? 0, score, figures);
  if (verdict === "worse") return passIf(false, `${figures} is worse beyond chance (${formatP(change.p_value ?? 0)}).`);
  if (verdict === "better") return passIf(true, `${figures} is better beyond chance.`);
  return passIf(
    true,
    `${figures} is not shown to be worse. ${describePower(change, score)} To catch less, add no_regressions or a margin.`,
  );
}

function decideMargin(
  { as_good, worst_case, difference, pairs }: Change,
  margin: number,
  score: Score,
  figures: string,
): Decision {
  const allowed = `the margin of ${formatAmount(score, margin, 6)}`;
  if (as_good) return passIf(true, `${figures} is shown to be within ${allowed}.`);
  const lossOf = (change: number | null): number => -(change ?? 0) * directionOf(score);
  const wayOut = lossOf(difference) < margin ? " Add rows, or widen the margin." : "";
  const loss = formatAmount(score, lossOf(worst_case));
  return passIf(
    false,
    `${figures}: ${plural(pairs, "row")} can't rule out a loss of ${loss}, which is over ${allowed}.${wayOut}`,
  );
}
