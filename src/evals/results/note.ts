import { explainCutOff, formatAmount } from "../../core/evals/figures.ts";
import type { ResultSummary } from "../../core/evals/results.ts";
import { directionOf, type Scale } from "../../core/evals/scores.ts";
import { formatCount } from "../../core/format.ts";
import type { Split } from "../../core/schemas.ts";
import type { PairedStatistics } from "../../core/statistics/paired.ts";

/** Of the items compared, those that a model wrote, and of those the ones that nobody has confirmed. */
export type SyntheticCounts = Record<"of" | "written" | "labelled", number>;

interface NoteContext {
  synthetic?: SyntheticCounts;
  scale: Scale;
  split: Split | null;
  /** The run config whose failures the items were picked for. */
  failuresOf: string | undefined;
  margin: number | undefined;
  quotesHeldOut: boolean;
  /** What the two were tested against that is not the same, such as their "simulated user". */
  otherScenario?: string | null;
  weakenedByErrors: boolean | undefined;
  look: { look: number; planned: boolean } | null;
  sides: ResultSummary[];
}

/** What may be concluded from a comparison. People and models read this before they read the figures. */
export function noteOn(
  statistics: PairedStatistics,
  {
    scale,
    split,
    failuresOf,
    margin,
    quotesHeldOut,
    otherScenario,
    weakenedByErrors,
    look,
    sides,
    synthetic,
  }: NoteContext,
): string {
  const { verdict, as_good, worst_case, missing, pairs } = statistics;
  const cutOff = sides.filter((side) => side.cut_off_blocks_verdict);
  if (cutOff.length > 0) return `No verdict: ${cutOff.map(explainCutOff).join(" ")}`;
  if (verdict === null) {
    return missing === 0
      ? "No verdict: there are no items to compare."
      : `No verdict: ${missing} of ${missing + pairs} items lack a score on one side or both. Run the rest or retry the errors. If a sample was run, compare on that sample.`;
  }
  const blamesErrors = weakenedByErrors && verdict === "inconclusive";
  const sentences = [blamesErrors ? describeErrors(statistics, scale) : describeVerdict(statistics, scale)];
  if (synthetic?.written) sentences.push(describeSynthetic(synthetic));
  if (margin !== undefined && worst_case !== null && verdict !== "better") {
    sentences.push(
      as_good
        ? `It is shown to be within the margin of ${formatAmount(scale, margin, 6)}.`
        : `It is not shown to be as good: it may be ${directionOf(scale) > 0 ? "lower" : "higher"} by ${formatAmount(scale, -worst_case * directionOf(scale))}, and the margin is ${formatAmount(scale, margin, 6)}.`,
    );
  }
  if (split === "train" || split === "val") {
    sentences.push(`This is exploratory: candidates are picked on ${split}, so only test can confirm a gain.`);
  }
  if (failuresOf) sentences.push(`Items were picked because "${failuresOf}" fails them, which flatters any other.`);
  if (look && look.look > 1) {
    const why = look.planned ? "This is" : "This pair was chosen after its figures were known, so it counts as";
    sentences.push(`${why} look ${look.look} at test, and its p-value is multiplied by ${look.look ** 2}.`);
  }
  if (quotesHeldOut) sentences.push("Its prompt quotes val or test items, so its score on them can't be trusted.");
  if (otherScenario) sentences.push(`The two did not have the same ${otherScenario}, so no gain can be confirmed.`);
  return sentences.join(" ");
}

function describeVerdict({ verdict, detectable_difference }: PairedStatistics, scale: Scale): string {
  if (verdict !== "inconclusive") return `It scores ${verdict} than the baseline on these items, beyond chance.`;
  const power =
    detectable_difference === null
      ? "There are too few distinct items to show any."
      : `This many items could show one of about ${formatAmount(scale, detectable_difference)} or more.`;
  return `No difference is shown, which does not mean that there is none. ${power}`;
}

function describeSynthetic({ of, written, labelled }: SyntheticCounts): string {
  const [extent, items] =
    written === of ? ["", "the items"] : ["partly ", `${formatCount(written)} of the ${formatCount(of)} items`];
  const labels = labelled > 0 ? `, and ${formatCount(labelled)} of them are model-labelled` : "";
  return `This is ${extent}on synthetic data: a model wrote ${items}${labels}. Real inputs may give another result.`;
}

const describeErrors = ({ difference }: PairedStatistics, scale: Scale): string =>
  `${(difference ?? 0) * directionOf(scale) > 0 ? "It" : "The baseline"} scores better on the calls that succeeded, but no difference is shown once its failed calls count as the worst score. Retry the errors.`;
