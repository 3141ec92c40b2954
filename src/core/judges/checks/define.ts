import { z } from "zod";
import type { Score } from "../../evals/scores.ts";
import { clip } from "../../format.ts";
import { extract, field } from "../fields.ts";
import {
  type CheckResult,
  type Compilers,
  type JudgedItem,
  type JudgeKind,
  requireBounded,
  type Scorer,
  type Subject,
  verdictOf,
} from "../judge.ts";
import { requirePart } from "../output-parts.ts";

/** `text` is the output, or the part that `extract` found. `expected` is the check's `value`, or else the item's. */
type Test = (text: string, expected: string, subject: Subject) => CheckResult | Promise<CheckResult>;

interface CheckDefinition<Type extends string, Options extends z.ZodRawShape> {
  type: Type;
  title: string;
  /** Completes "Passes when …". */
  passesWhen: string;
  options: Options;
  /** Whether it uses `expected`. An item that has none is then refused before anything is paid for. */
  needsExpected?(spec: z.output<z.ZodObject<Options>>): boolean;
  /** Why it can't use this `expected`, which `source` names. By default, because it is empty. */
  problemWithExpected?(expected: string, source: string, spec: z.output<z.ZodObject<Options>>): string | null;
  compile(spec: z.output<z.ZodObject<Options>>, compilers: Compilers): Test | Promise<Test>;
}

/** A judge that passes or fails an output with no model. An item can also have it as a check of its own. */
export interface CheckKind extends JudgeKind {
  problemWith(spec: { type: string }, itemExpected: string | null): string | null;
  compile(spec: { type: string }, compilers: Compilers): Promise<CompiledCheck>;
}

export type CompiledCheck = (subject: Subject) => Promise<CheckResult>;

const Checked = z.enum(["output", "context", "tool_calls", "metadata", "answers"]);

const commonOptions = {
  of: field(
    Checked.optional(),
    "What is checked; by default the output. Tool calls and metadata are read as JSON. `answers` are all of a conversation's.",
    {
      label: "What is checked",
      choices: {
        output: "The output",
        context: "The passages that the app retrieved",
        tool_calls: "The tool calls, as JSON",
        metadata: "The app's metadata, as JSON",
        answers: "Every answer of a conversation",
      },
    },
  ),
  extract,
  negate: field(z.boolean().optional(), "Pass when the check does not hold.", {
    label: "Pass when the check does not hold",
  }),
};

export const checkSchema = <Type extends string, Options extends z.ZodRawShape>(
  type: Type,
  passesWhen: string,
  options: Options,
) => z.strictObject({ type: z.literal(type).describe(`Passes when ${passesWhen}.`), ...options, ...commonOptions });

type Spec<Options extends z.ZodRawShape> = z.output<z.ZodObject<Options>> & {
  type: string;
  value?: string;
  of?: z.infer<typeof Checked>;
  extract?: string;
  negate?: boolean;
};

export function defineCheck<Type extends string, Options extends z.ZodRawShape>(check: CheckDefinition<Type, Options>) {
  const { type, title, passesWhen, options } = check;

  function problemWith(spec: Spec<Options>, itemExpected: string | null): string | null {
    if (!check.needsExpected?.(spec)) return null;
    const expected = spec.value ?? itemExpected;
    if (expected === null) {
      return `The ${type} check needs an expected output, and the item has none. Give the item one, or use a judge that needs none.`;
    }
    const source = spec.value === undefined ? "the item's expected output" : "its value";
    if (check.problemWithExpected) return check.problemWithExpected(expected, source, spec);
    return expected.trim() === "" ? `Every output would pass the ${type} check, because ${source} is empty.` : null;
  }

  async function compile(spec: Spec<Options>, compilers: Compilers): Promise<CompiledCheck> {
    const extractFrom = await compileExtract(spec.extract, compilers);
    const test = await check.compile(spec, compilers);
    return async (subject) => {
      const text = await extractFrom(checkedText(subject, spec.of));
      if (text === null) return NOTHING_EXTRACTED;
      const result = await testAnswers((expected) => test(text, expected, subject), spec, subject.item);
      return spec.negate ? { passed: !result.passed, reason: result.reason } : result;
    };
  }

  /** Any of the item's right answers passes. One that the check can't use, such as an empty one, is passed over. */
  async function testAnswers(
    test: (expected: string) => ReturnType<Test>,
    spec: Spec<Options>,
    { expected, also_accepted = [] }: JudgedItem,
  ): Promise<CheckResult> {
    const first = await test(spec.value ?? expected ?? "");
    if (first.passed || spec.value !== undefined || !check.needsExpected?.(spec)) return first;
    const others = also_accepted.filter((answer) => problemWith(spec, answer) === null);
    let { details } = first;
    for (const answer of others) {
      const result = await test(answer);
      if (result.passed) return result;
      details ??= result.details;
    }
    return others.length === 0
      ? first
      : { ...fail(`${first.reason} No other accepted answer passes either.`), details };
  }

  async function prepare(spec: Spec<Options>, scores: Score[], compilers: Compilers): Promise<Scorer> {
    requireBounded(scores, "A check");
    const run = await compile(spec, compilers);
    return {
      problemWith: (item) => problemWith(spec, item.expected),
      score: async (subject) => verdictOf(scores, await run(subject)),
    };
  }

  return { title, schema: checkSchema(type, passesWhen, options), problemWith, compile, prepare };
}

export const checkedText = (subject: Subject, of: z.infer<typeof Checked> = "output"): string =>
  of === "output" ? subject.output.text : requirePart(subject, of);

export const fail = (reason: string): CheckResult => ({ passed: false, reason });

export const passIf = (passed: boolean, ifSo: string, ifNot: string): CheckResult => ({
  passed,
  reason: passed ? ifSo : ifNot,
});

export const NOTHING_EXTRACTED = fail("The pattern that extracts the answer matches nothing in the output.");

export const compileExtract = async (
  source: string | undefined,
  { compilePattern }: Pick<Compilers, "compilePattern">,
): Promise<(text: string) => Promise<string | null>> =>
  source === undefined ? async (text) => text : (await compilePattern(source)).lastMatch;

export const quote = (text: string): string => JSON.stringify(clip(text, 120));

/** An accent may be stored with its letter or after it, and both look the same. */
export const normalise = (text: string, ignoreCase: boolean | undefined): string =>
  (ignoreCase ? text.toLowerCase() : text).normalize();
