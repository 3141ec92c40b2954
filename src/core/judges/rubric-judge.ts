import type { Score, Verdict } from "../evals/scores.ts";
import { clip } from "../format.ts";
import type { Message } from "../models/messages.ts";
import { cellText, fillTemplate, inputText, parseTemplate } from "../workspace/template.ts";
import { type AskModel, type JudgedItem, JudgeError, type JudgePrompt, type Scorer, type Subject } from "./judge.ts";
import judgePrompt from "./prompts/judge.md?raw";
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

interface RubricOptions {
  rubricFor(item: JudgedItem): string;
  scores: Score[];
  reference?: boolean;
  /** G-Eval: weigh each rating by its log-probabilities. */
  weighted?: boolean;
}

/** Asks a model to score an output by a rubric, and asks once more if the reply can't be read. */
export function rubricJudge({
  rubricFor,
  scores,
  reference = false,
  weighted,
}: RubricOptions): Required<Omit<Scorer, "problemWith">> {
  const shape = describeShape(scores);
  const wanted = { scores: describeScores(scores), shape };
  const schema = verdictSchema(scores);

  const promptFor = (subject: Subject): JudgePrompt => ({
    messages: [
      { role: "system", text: fillTemplate(JUDGE_PROMPT, { ...wanted, rubric: rubricFor(subject.item) }) },
      { role: "user", text: frame(subject, reference) },
    ],
    schema,
    topLogprobs: weighted ? ALTERNATIVES : undefined,
  });

  function parse({ text, logprobs }: Awaited<ReturnType<AskModel>>, { output }: Subject): ParsedVerdict {
    const parsed = parseVerdict(text, scores, output.text);
    return weighted && "verdict" in parsed ? weighVerdict(parsed.verdict, scores, logprobs) : parsed;
  }

  async function score(subject: Subject, ask: AskModel): Promise<Verdict> {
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

function frame({ item, output }: Subject, withReference: boolean): string {
  const calls = output.trace.flatMap((round) => round.calls);
  const frames: Array<[string, string | null]> = [
    ["input", showInput(item.input)],
    ["reference", withReference ? item.expected : null],
    ["tool_calls", calls.length > 0 ? JSON.stringify(calls) : null],
    ["output", output.text],
  ];
  const framed = frames.flatMap(([name, text]) => (text === null ? [] : `<${name}>\n${defuse(text)}\n</${name}>`));
  return framed.join("\n\n");
}

/** Several columns are shown one after another, and not as JSON, which would escape their text. */
function showInput(input: JudgedItem["input"]): string {
  const columns = typeof input === "string" || Array.isArray(input) ? [] : Object.entries(input);
  return columns.length > 1
    ? columns.map(([name, value]) => `${name}: ${cellText(value)}`).join("\n\n")
    : inputText(input);
}

/** Only what could close or forge a frame is escaped, so the judge reads all else exactly as it was. */
const defuse = (text: string): string => text.replace(/<(?=\/?(?:input|reference|tool_calls|output)\s*>)/gi, "&lt;");
