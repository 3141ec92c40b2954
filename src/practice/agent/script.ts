import type { z } from "zod";
import { parseJson } from "../../core/json.ts";

/**
 * The practice assistant keeps no state. Its work is a generator that yields tool calls, and for each request it is
 * run again from the start, and fed the results that the request holds, until it yields what has yet to be answered.
 */
export type Script<Result = string> = Generator<Step, Result, Round>;

export interface Call {
  name: string;
  input: object;
}

export interface Step {
  say: string;
  calls: Call[];
}

/** What came of a step. */
export interface Round {
  /** In the order of the calls. */
  results: Array<{ text: string; failed: boolean }>;
  /** All that has been delivered since the script began, such as the reports of sub-agents. */
  delivered: string[];
}

/** Ends a script, with its last words. */
export class GiveUp extends Error {}

/** Calls one tool with each input, in one turn. */
export function* callEach<Output>(
  name: string,
  inputs: object[],
  output: z.ZodType<Output>,
  say = "",
): Script<Output[]> {
  const { results } = yield { say, calls: inputs.map((input) => ({ name, input })) };
  return results.map(({ text, failed }) => {
    const parsed = output.safeParse(parseJson(text));
    if (parsed.success && !failed) return parsed.data;
    throw new GiveUp(`I can't go on without \`${name}\`, which answered: ${text.slice(0, 400)}`);
  });
}

export function* call<Output>(name: string, input: object, output: z.ZodType<Output>, say = ""): Script<Output> {
  const [result] = yield* callEach(name, [input], output, say);
  if (result === undefined) throw new GiveUp(`I can't go on, because \`${name}\` gave no result.`);
  return result;
}

/** For a call that the work can do without. */
export function* attempt(name: string, input: object, say = ""): Script<void> {
  yield { say, calls: [{ name, input }] };
}
