import type { Score, Verdict } from "../evals/scores.ts";
import { clip } from "../format.ts";
import type { Message } from "../models/messages.ts";
import { toolStepsOf } from "../workspace/outputs.ts";
import { cellText, fillTemplate, inputText, parseTemplate } from "../workspace/template.ts";
import { type AskModel, type JudgedItem, JudgeError, type JudgePrompt, type Scorer, type Subject } from "./judge.ts";
import { OUTPUT_PARTS, type OutputPart, requirePart } from "./output-parts.ts";
import judgePrompt from "./prompts/judge.md?raw";
import outputPartsPrompt from "./prompts/output-parts.md?raw";
import retryPrompt from "./prompts/retry.md?raw";
import {
  describeScores,
  describeShape,
  type ParsedVerdict,
  parseVerdict,
  verdictSchema,
  weighVerdict,
} from "./verdict.ts";

const JUDGE_PROMPT = parseTemplate(judgePrompt);
const RETRY_PROMPT = parseTemplate(retryPrompt);
const ALTERNATIVES = 10;

/** Only what could close or forge a frame is escaped, so the judge reads all else exactly as it was. */
const tagsOf = (frames: string[]): RegExp =>
  new RegExp(`<(?=/?(?:input|reference|output|${frames.join("|")})\\s*>)`, "gi");
const FRAME_TAGS = tagsOf(["tool_calls"]);
const ALL_FRAME_TAGS = tagsOf(Object.keys(OUTPUT_PARTS));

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
    return {
      messages: [
        { role: "system", text: hasMoreFrames ? `${system}\n${outputPartsPrompt}` : system },
        { role: "user", text: frame(subject, parts, reference) },
      ],
      schema,
      topLogprobs: weighted ? ALTERNATIVES : undefined,
    };
  }

  function parse({ text, logprobs }: Awaited<ReturnType<AskModel>>, { output }: Subject): ParsedVerdict {
    const parsed = parseVerdict(text, scores, output.text);
    return weighted && "verdict" in parsed ? weighVerdict(parsed.verdict, scores, logprobs) : parsed;
  }

  async function score(subject: Subject, ask: AskModel): Promise<Verdict> {
    for (const part of partsFor(subject.item)) requirePart(subject, part);
    const prompt = promptFor(subject);
    const first = await ask(prompt);
    const parsed = parse(first, subject);
    if ("verdict" in parsed) return parsed.verdict;

    // At temperature 0 the same request would only draw the same reply.
    const correction: Message[] = [
      { role: "assistant", parts: [{ type: "text", text: first.text }] },
      { role: "user", text: fillTemplate(RETRY_PROMPT, { problem: parsed.problem, shape }) },
    ];
    const second = await ask({ ...prompt, messages: [...prompt.messages, ...correction] });
    const again = parse(second, subject);
    if ("verdict" in again) return again.verdict;
    throw new JudgeError(
      `The judge's verdict could not be read, twice: ${again.problem} Its last reply was ${JSON.stringify(clip(second.text, 200))}.`,
      [first.text, second.text],
    );
  }

  return { prompts: (subject) => [promptFor(subject)], score };
}

type Frame = [name: string, text: string | null];

function partFrames(subject: Subject, named: OutputPart[]): Frame[] {
  const calls: OutputPart[] = toolStepsOf(subject.output).length > 0 ? ["tool_calls"] : [];
  const parts = new Set<OutputPart>(["context", ...calls, ...named]);
  return [...parts].map((part): Frame => [part, OUTPUT_PARTS[part](subject)]).filter(([, text]) => text !== null);
}

function frame({ item, output }: Subject, parts: Frame[], withReference: boolean): string {
  const frames: Frame[] = [
    ["input", showInput(item.input)],
    ["reference", withReference ? item.expected : null],
    ...parts,
    ["output", output.text],
  ];
  const tags = parts.some(([name]) => name !== "tool_calls") ? ALL_FRAME_TAGS : FRAME_TAGS;
  return frames
    .flatMap(([name, text]) => (text === null ? [] : `<${name}>\n${text.replace(tags, "&lt;")}\n</${name}>`))
    .join("\n\n");
}

/** Several columns are shown one after another, and not as JSON, which would escape their text. */
function showInput(input: JudgedItem["input"]): string {
  const columns = typeof input === "string" || Array.isArray(input) ? [] : Object.entries(input);
  return columns.length > 1
    ? columns.map(([name, value]) => `${name}: ${cellText(value)}`).join("\n\n")
    : inputText(input);
}
