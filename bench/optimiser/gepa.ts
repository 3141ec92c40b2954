import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { Agent, fetch } from "undici";
import { z } from "zod";
import { JudgeSpec, judgeKind } from "../../src/core/judges/index.ts";
import { plainOutput } from "../../src/core/workspace/outputs.ts";
import { compilePattern } from "../../src/workspace/safe-pattern.ts";
import { compileSchema } from "../../src/workspace/safe-schema.ts";
import type { Contest, Model, Winner } from "./contest.ts";

/** `val` keeps so many of the val rows. `options` are arguments of `gepa.optimize`. */
export const GEPA_SETTINGS: Record<string, { val?: number; options: object }> = {
  defaults: { options: {} },
  "val-50": { val: 50, options: {} },
  "val-50-greedy": { val: 50, options: { candidate_selection_strategy: "current_best", reflection_minibatch_size: 6 } },
  "val-100-greedy": {
    val: 100,
    options: { candidate_selection_strategy: "current_best", reflection_minibatch_size: 10 },
  },
};

const Question = z.discriminatedUnion("type", [
  z.object({ type: z.literal("job") }),
  z.object({ type: z.enum(["task", "reflection"]), messages: z.array(z.unknown()) }),
  z.object({ type: z.literal("score"), output: z.string(), expected: z.string() }),
  z.object({ type: z.literal("result"), prompt: z.string(), calls: z.number() }),
]);

const Completion = z.object({ choices: z.array(z.object({ message: z.object({ content: z.string().nullish() }) })) });

/** A rewrite by a model on a CPU can take longer than the five minutes that `fetch` waits by default. */
const dispatcher = new Agent({ headersTimeout: 0 });

async function complete({ url, name, maxTokens, temperature }: Model, messages: unknown[]): Promise<string> {
  const response = await fetch(`${url}/chat/completions`, {
    dispatcher,
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ model: name, messages, max_tokens: maxTokens, temperature }),
  });
  // A request that is too long for the model gets no answer, as it would in Whetstone, and the search goes on.
  if (response.status === 400) return "";
  if (!response.ok) throw new Error(`${name} answered ${response.status}: ${await response.text()}`);
  return Completion.parse(await response.json()).choices[0]?.message.content ?? "";
}

/** Runs the `gepa` package in this Python, with the same models and the same check as Whetstone has. */
export async function runGepa(python: string, contest: Contest, setting: string): Promise<Winner> {
  const { rows, prompt, calls, seed } = contest;
  const { val, options } = GEPA_SETTINGS[setting] ?? { options: {} };
  const spec = JudgeSpec.parse(contest.judge);
  const scores = [{ key: "correct", name: "Correct", type: "pass_fail" as const }];
  const scorer = await judgeKind(spec.type).prepare(spec, scores, { compilePattern, compileSchema });
  const inSplit = (name: string) => rows.filter(({ split }) => split === name);
  let winner: Winner | undefined;

  async function answer(question: z.infer<typeof Question>): Promise<unknown> {
    switch (question.type) {
      case "job":
        return { prompt, calls, seed, options, train: inSplit("train"), val: inSplit("val").slice(0, val) };
      case "score": {
        const { expected, output } = question;
        const subject = { item: { input: "", expected, checks: [], metadata: {} }, output: plainOutput(output) };
        const verdict = await scorer.score(subject, () => Promise.reject(new Error("A check asks no model")));
        const score = verdict.scores.correct;
        return { score, feedback: `${score ? "Right" : "Wrong"}. Expected output: ${expected}. ${verdict.reason}` };
      }
      case "result":
        winner = question;
        return null;
      default:
        return complete(contest[question.type], question.messages);
    }
  }

  const child = spawn(python, ["bench/optimiser/run_gepa.py"], { stdio: ["pipe", "pipe", "inherit"] });
  await once(child, "spawn");
  try {
    for await (const line of createInterface({ input: child.stdout })) {
      child.stdin.write(`${JSON.stringify(await answer(Question.parse(JSON.parse(line))))}\n`);
    }
  } finally {
    child.kill();
  }
  if (!winner) throw new Error(`GEPA ended without a result. Is it installed? Run: ${python} -m pip install gepa`);
  return winner;
}
