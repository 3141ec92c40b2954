import type { Score } from "../../core/evals/scores.ts";
import { clip } from "../../core/format.ts";
import type { Message } from "../../core/models/messages.ts";
import type { ModelRef } from "../../core/models/model.ts";
import type { ItemInput } from "../../core/workspace/items.ts";
import { cellText, fillTemplate, inputText, parseTemplate } from "../../core/workspace/template.ts";
import type { ModelRequest, Reply } from "../../models/index.ts";
import type { Call } from "../call.ts";
import { type JudgedItem, JudgeError, type Subject, type Verdict } from "./judge.ts";
import judgePrompt from "./prompts/judge.md?raw";
import retryPrompt from "./prompts/retry.md?raw";
import { describeScores, describeShape, type Reading, readVerdict, verdictSchema, weighVerdict } from "./verdict.ts";

const JUDGE_PROMPT = parseTemplate(judgePrompt);
const RETRY_PROMPT = parseTemplate(retryPrompt);
const DEFAULT_MAX_TOKENS = 2048;
const ALTERNATIVES = 10;

export interface RubricOptions {
  model: ModelRef;
  rubricFor(item: JudgedItem): string;
  scores: Score[];
  reference?: boolean;
  /** G-Eval: weigh each rating by its log-probabilities. */
  weighted?: boolean;
  temperature?: number;
  max_tokens?: number;
}

export interface RubricJudge {
  request(subject: Subject): ModelRequest;
  score(subject: Subject, call: Call): Promise<Verdict>;
}

export const noLogprobs = (model: string): string =>
  `G-Eval needs log-probabilities, and ${model} gives none. Choose a model that does, or an "llm" judge.`;

export function rubricJudge(options: RubricOptions): RubricJudge {
  const { model, rubricFor, scores, reference = false, weighted, temperature = 0, max_tokens } = options;
  const shape = describeShape(scores);
  const wanted = { scores: describeScores(scores), shape };
  const schema = verdictSchema(scores);

  const request = (subject: Subject): ModelRequest => ({
    messages: [
      { role: "system", text: fillTemplate(JUDGE_PROMPT, { ...wanted, rubric: rubricFor(subject.item) }) },
      { role: "user", text: frame(subject, reference) },
    ],
    maxOutputTokens: max_tokens ?? DEFAULT_MAX_TOKENS,
    schema,
    temperature,
    topLogprobs: weighted ? ALTERNATIVES : undefined,
  });

  function read(reply: Reply, { output }: Subject): Reading {
    if (weighted && reply.text !== "" && !reply.logprobs?.length) {
      throw new JudgeError(noLogprobs(model.model), [reply.text]);
    }
    const reading = readVerdict(reply.text, scores, output.text);
    if ("verdict" in reading) return weighted ? weighVerdict(reading.verdict, scores, reply.logprobs ?? []) : reading;
    return reply.finish === "length" ? { problem: "it was cut off at the judge's max_tokens." } : reading;
  }

  async function score(subject: Subject, call: Call): Promise<Verdict> {
    const asked = request(subject);
    const first = await call(model, asked);
    const reading = read(first, subject);
    if ("verdict" in reading) return reading.verdict;

    // At temperature 0 the same request would only draw the same reply.
    const correction: Message[] = [
      { role: "assistant", parts: [{ type: "text", text: first.text }] },
      { role: "user", text: fillTemplate(RETRY_PROMPT, { problem: reading.problem, shape }) },
    ];
    const second = await call(model, { ...asked, messages: [...asked.messages, ...correction] });
    const again = read(second, subject);
    if ("verdict" in again) return again.verdict;
    throw new JudgeError(
      `The judge's verdict could not be read, twice: ${again.problem} Its last reply was ${JSON.stringify(clip(second.text, 200))}.`,
      [first.text, second.text],
    );
  }

  return { request, score };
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
function showInput(input: ItemInput): string {
  const columns = typeof input === "string" || Array.isArray(input) ? [] : Object.entries(input);
  return columns.length > 1
    ? columns.map(([name, value]) => `${name}: ${cellText(value)}`).join("\n\n")
    : inputText(input);
}

/** Only what could close or forge a frame is escaped, so the judge reads all else exactly as it was. */
const defuse = (text: string): string => text.replace(/<(?=\/?(?:input|reference|tool_calls|output)\s*>)/gi, "&lt;");
