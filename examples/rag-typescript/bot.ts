import { readFileSync } from "node:fs";
import { complete } from "./model.ts";
import { type Passage, search } from "./search.ts";

const OWN_PROMPT = readFileSync(new URL("answer.md", import.meta.url), "utf8");

interface Options {
  /** Whetstone passes the version that it is evaluating. In production the file is used. */
  prompts?: Record<string, string>;
  signal?: AbortSignal;
}

export interface Answer {
  output: string;
  context: Passage[];
  tool_calls: Array<{ name: string; arguments: object; result: unknown }>;
}

export async function answer(question: string, { prompts, signal }: Options = {}): Promise<Answer> {
  const passages = search(question);
  return {
    output: await complete(prompts?.answer ?? OWN_PROMPT, question, passages, signal),
    context: passages,
    tool_calls: [{ name: "search", arguments: { query: question }, result: passages.map(({ source }) => source) }],
  };
}
