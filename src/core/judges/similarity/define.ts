import { z } from "zod";
import { type Score, shareScore } from "../../evals/scores.ts";
import { acceptedAnswers } from "../../workspace/items.ts";
import { compileExtract, NOTHING_EXTRACTED } from "../checks/define.ts";
import { extract } from "../fields.ts";
import { type Compilers, requireBounded, type Scorer, sharesOf } from "../judge.ts";

export interface Similarity {
  /** From 0 to 1. */
  share: number;
  reason: string;
}

type Spec<Options extends z.ZodRawShape> = z.output<z.ZodObject<Options>> & { type: string; extract?: string };

interface Definition<Type extends string, Options extends z.ZodRawShape> {
  type: Type;
  title: string;
  description: string;
  options: Options;
  /** The least that is not a failure. By default the lower half fails. */
  passAt?: number;
  /** Why it can't use this expected output. */
  problemWithExpected?(expected: string, spec: Spec<Options>): string | null;
  compare(text: string, expected: string, spec: Spec<Options>): Similarity;
}

export const lacksExpected = (type: string): string =>
  `The ${type} judge needs an expected output, and the item has none. Give the item one, or use a judge that needs none.`;

/** A judge that measures, with no model, how close an output is to the nearest of the item's right answers. */
export function defineSimilarity<Type extends string, Options extends z.ZodRawShape>(
  definition: Definition<Type, Options>,
) {
  const { type, title, description, options, passAt, problemWithExpected = () => null, compare } = definition;

  async function prepare(spec: Spec<Options>, scores: Score[], compilers: Compilers): Promise<Scorer> {
    requireBounded(scores, `The ${type} judge`);
    const extractFrom = await compileExtract(spec.extract, compilers);
    return {
      problemWith: ({ expected }) => (expected === null ? lacksExpected(type) : problemWithExpected(expected, spec)),
      async score({ item, output }) {
        const text = await extractFrom(output.text);
        if (text === null) return { scores: sharesOf(scores, 0), reason: NOTHING_EXTRACTED.reason };
        const { share, reason } = acceptedAnswers(item)
          .filter((answer) => problemWithExpected(answer, spec) === null)
          .map((answer) => compare(text, answer, spec))
          .reduce((best, other) => (other.share > best.share ? other : best));
        return { scores: sharesOf(scores, share), reason };
      },
    };
  }

  return {
    title,
    schema: z.strictObject({ type: z.literal(type).describe(description), ...options, extract }),
    usualScore: shareScore(title, passAt === undefined ? {} : { pass_at: passAt }),
    needsExpected: true,
    prepare,
  };
}
