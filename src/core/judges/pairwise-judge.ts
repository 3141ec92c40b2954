import { REASONING, type Score, type Verdict } from "../evals/scores.ts";
import { type PairVerdict, WIN_VALUES, type Winner, winnerOf } from "../evals/verdict-details.ts";
import { clip, oneLine } from "../format.ts";
import { judgedText, type Output } from "../workspace/outputs.ts";
import { fillTemplate, parseTemplate } from "../workspace/template.ts";
import { inFrames, referenceOf, showInput } from "./frames.ts";
import { type JudgedItem, JudgeError, type Scorer, type Subject } from "./judge.ts";
import { NO_REFERENCE } from "./llm.ts";
import pairwisePrompt from "./prompts/pairwise.md?raw";
import { askAndRead, finalObject, NO_OBJECT, objectSchema, type Question } from "./replies.ts";
import { compileRubric } from "./rubric.ts";

type Order = PairVerdict["orders"][number];
type Side = Order["first"];

const PROMPT = parseTemplate(pairwisePrompt);
const SHAPE = `{"${REASONING}": "...", "winner": ...}`;
const SCHEMA = objectSchema({ [REASONING]: { type: "string" }, winner: { type: "string", enum: ["A", "B", "tie"] } });
const SIDES = ["baseline", "candidate"] as const;
const RUBRIC_QUOTED = 1000;

const other = (side: Side): Side => (side === "baseline" ? "candidate" : "baseline");

/** An output that is only cut off is compared as it stands. */
const flawOf = ({ flaw }: Output): string | null => (flaw && flaw.kind !== "truncated" ? flaw.message : null);

export function pairwiseJudge(spec: { rubric: string; reference?: boolean }, { key }: Score): Scorer {
  const rubric = compileRubric(spec.rubric);

  function question(item: JudgedItem, outputs: Record<Side, Output>, first: Side): Question<Order> {
    const text = inFrames([
      ["input", showInput(item.input)],
      ["reference", spec.reference ? referenceOf(item) : null],
      ["output_a", judgedText(outputs[first])],
      ["output_b", judgedText(outputs[other(first)])],
    ]);
    const winners = new Map<string, Winner>(Object.entries({ a: first, b: other(first), tie: "tie" } as const));
    return {
      prompt: {
        messages: [
          { role: "system", text: fillTemplate(PROMPT, { rubric: rubric.textFor(item), shape: SHAPE }) },
          { role: "user", text },
        ],
        schema: SCHEMA,
      },
      shape: SHAPE,
      read(reply) {
        const final = finalObject(
          reply.text,
          ["winner"],
          `${judgedText(outputs.baseline)}\n${judgedText(outputs.candidate)}`,
        );
        if (!final) return NO_OBJECT;
        const { winner: named, [REASONING]: reason } = final.answer;
        const word =
          typeof named === "string"
            ? named
                .trim()
                .toLowerCase()
                .replace(/^output[ _]/, "")
            : "";
        const winner = winners.get(word);
        if (!winner) return { problem: '"winner" must be "A", "B" or "tie".' };
        const later = [...final.after.matchAll(/\b([AB]) (?:is better|wins)\b|\bwinner(?: is|:) \W?([AB])\b/g)];
        if (later.some(([, before, after]) => (before ?? after)?.toLowerCase() !== word)) {
          return { problem: "it names another winner after its JSON object. End with the JSON object." };
        }
        return { verdict: { first, winner, reason: typeof reason === "string" ? reason : "" } };
      },
    };
  }

  /** The result where no model is needed. A refusal or a broken answer loses to any other. */
  function settle(item: JudgedItem, outputs: Record<Side, Output>): { winner: Winner; reason: string } | null {
    const [baseline, candidate] = [flawOf(outputs.baseline), flawOf(outputs.candidate)];
    if (baseline && candidate) return { winner: "tie", reason: `A tie, since both outputs are flawed. ${candidate}` };
    if (candidate) return { winner: "baseline", reason: `A loss. ${candidate}` };
    if (baseline) return { winner: "candidate", reason: `A win, since the baseline's output is flawed. ${baseline}` };
    if (judgedText(outputs.baseline) !== judgedText(outputs.candidate)) return null;
    // Whoever improves the baseline reads this, and has no other word of what is wanted.
    const wanted = clip(oneLine(rubric.textFor(item)), RUBRIC_QUOTED);
    return {
      winner: "tie",
      reason: `A tie, since it is the same as the baseline's output. To win, do better by: ${wanted}`,
    };
  }

  function verdictOn(outputs: Record<Side, Output>, orders: Order[], winner: Winner, reason: string): Verdict {
    const growth = judgedText(outputs.candidate).length - judgedText(outputs.baseline).length;
    const longer = growth === 0 ? "tie" : growth > 0 ? "candidate" : "baseline";
    const pair = { baseline_output: judgedText(outputs.baseline), winner, longer, orders } as const;
    return { scores: { [key]: WIN_VALUES[winner] }, reason, details: { pair } };
  }

  return {
    problemWith(item) {
      const [part] = rubric.partsFor(item);
      if (part)
        return `The rubric uses {{${part}}}, and a pairwise judge reads only the two outputs' texts. Take it out.`;
      return spec.reference && item.expected === null ? NO_REFERENCE : rubric.problemWith(item);
    },
    prompts({ item, output: candidate, baseline }) {
      if (!baseline || settle(item, { baseline, candidate })) return [];
      return SIDES.map((first) => question(item, { baseline, candidate }, first).prompt);
    },
    alsoReads: ({ item, baseline }) => [baseline && judgedText(baseline), baseline?.flaw, rubric.textFor(item)],
    async score({ item, output: candidate, baseline }: Subject, ask) {
      if (!baseline) throw new JudgeError("A pairwise judge needs the baseline's output to compare with.");
      const outputs = { baseline, candidate };
      const settled = settle(item, outputs);
      if (settled) return verdictOn(outputs, [], settled.winner, settled.reason);
      const orders: Order[] = [];
      for (const first of SIDES) orders.push(await askAndRead(ask, question(item, outputs, first)));
      return verdictOn(outputs, orders, winnerOf(orders), describeOrders(orders));
    },
  };
}

const OUTCOMES = { candidate: "A win.", baseline: "A loss.", tie: "A tie." };

function describeOrders(orders: Order[]): string {
  const winner = winnerOf(orders);
  const outcome = orders.every((order) => order.winner === winner)
    ? OUTCOMES[winner]
    : "A tie, since the judge's choice changed with the order.";
  const reasons = orders.map(
    ({ first, reason }) => `With this output as ${first === "candidate" ? "A" : "B"}: ${reason}`,
  );
  return [outcome, ...reasons].join("\n");
}
