import type { Score, Verdict } from "../evals/scores.ts";
import { judgedText, toolStepsOf } from "../workspace/outputs.ts";
import { fillTemplate, parseTemplate } from "../workspace/template.ts";
import { type Frame, inFrames, referenceOf, showInput } from "./frames.ts";
import type { AskModel, JudgedItem, JudgePrompt, Scorer, Subject } from "./judge.ts";
import { OUTPUT_PARTS, type OutputPart, requirePart } from "./output-parts.ts";
import conversationPrompt from "./prompts/conversation.md?raw";
import judgePrompt from "./prompts/judge.md?raw";
import outputPartsPrompt from "./prompts/output-parts.md?raw";
import { askAndRead } from "./replies.ts";
import { describeScores, describeShape, parseVerdict, verdictSchema, weighVerdict } from "./verdict.ts";

const JUDGE_PROMPT = parseTemplate(judgePrompt);
const ALTERNATIVES = 10;

const FRAMES = ["input", "reference", "tool_calls", "output"];

interface RubricOptions {
  rubricFor(item: JudgedItem): string;
  /** The parts of the output that the rubric names. Context and tool calls are shown anyway. */
  partsFor?(item: JudgedItem): OutputPart[];
  scores: Score[];
  reference?: boolean;
  /** G-Eval: weigh each rating by its log-probabilities. */
  weighted?: boolean;
}

/** Asks a model to score an output by a rubric, and asks once more if the reply can't be read. */
export function rubricJudge({
  rubricFor,
  partsFor = () => [],
  scores,
  reference = false,
  weighted,
}: RubricOptions): Required<Pick<Scorer, "prompts" | "score">> {
  const shape = describeShape(scores);
  const wanted = { scores: describeScores(scores), shape };
  const schema = verdictSchema(scores);

  function promptFor(subject: Subject): JudgePrompt {
    const parts = partFrames(subject, partsFor(subject.item));
    const system = fillTemplate(JUDGE_PROMPT, { ...wanted, rubric: rubricFor(subject.item) });
    // Stored verdicts are keyed by the prompt, so it mentions the other frames only where there are some.
    const hasMoreFrames = parts.some(([name]) => name !== "tool_calls");
    const frames: Frame[] = [
      ["input", showInput(subject.item.input)],
      ["reference", reference ? referenceOf(subject.item) : null],
      ...parts,
      ["output", judgedText(subject.output)],
    ];
    const notes = [hasMoreFrames && outputPartsPrompt, subject.output.conversation && conversationPrompt];
    return {
      messages: [
        { role: "system", text: [system, ...notes].filter(Boolean).join("\n") },
        { role: "user", text: inFrames(frames, hasMoreFrames ? [...FRAMES, ...Object.keys(OUTPUT_PARTS)] : FRAMES) },
      ],
      schema,
      topLogprobs: weighted ? ALTERNATIVES : undefined,
    };
  }

  async function score(subject: Subject, ask: AskModel): Promise<Verdict> {
    for (const part of partsFor(subject.item)) requirePart(subject, part);
    return askAndRead(ask, {
      prompt: promptFor(subject),
      shape,
      read({ text, logprobs }) {
        const parsed = parseVerdict(text, scores, judgedText(subject.output));
        return weighted && "verdict" in parsed ? weighVerdict(parsed.verdict, scores, logprobs) : parsed;
      },
    });
  }

  return { prompts: (subject) => [promptFor(subject)], score };
}

function partFrames(subject: Subject, named: OutputPart[]): Frame[] {
  // A conversation shows each call in its place.
  const showsCalls = !subject.output.conversation && toolStepsOf(subject.output).length > 0;
  const calls: OutputPart[] = showsCalls ? ["tool_calls"] : [];
  const parts = new Set<OutputPart>(["context", ...calls, ...named]);
  return [...parts].map((part): Frame => [part, OUTPUT_PARTS[part](subject)]).filter(([, text]) => text !== null);
}
