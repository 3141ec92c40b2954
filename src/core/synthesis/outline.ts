import { z } from "zod";

const Phrase = z.string().trim().min(1).max(150);

const isDistinct = (names: string[]): boolean => new Set(names.map((name) => name.toLowerCase())).size === names.length;

const phrases = (least: number, most: number) =>
  z.array(Phrase).min(least).max(most).refine(isDistinct, "Must not have the same entry twice");

export const Dimension = z.strictObject({
  name: z.string().trim().min(1).max(40).describe("What differs, such as Topic or Tone."),
  values: phrases(1, 100).describe("The forms that it takes."),
});
export type Dimension = z.infer<typeof Dimension>;

export const HARD = "Hard case";
export const OUT_OF_SCOPE = "Out of scope";

export const Outline = z
  .strictObject({
    dimensions: z
      .array(Dimension)
      .min(1)
      .max(8)
      .refine(
        (all) => isDistinct([HARD, OUT_OF_SCOPE, ...all.map(({ name }) => name)]),
        "Must each have a name of its own",
      )
      .describe("The ways in which real inputs differ. The first is what an input is about."),
    hard_cases: phrases(0, 30).describe("What makes an input easy to get wrong. One item in five is such a case."),
    out_of_scope: phrases(0, 30).describe("Inputs that the task is not meant for. One item in ten is one."),
    labels: phrases(0, 200).describe("Every possible answer, where they are few. Empty for free text."),
  })
  .meta({ id: "Outline" });
export type Outline = z.infer<typeof Outline>;

/** The cases are dimensions too, which most items have no value of. */
export const allDimensions = ({ dimensions, hard_cases, out_of_scope }: Outline): Dimension[] =>
  [...dimensions, { name: HARD, values: hard_cases }, { name: OUT_OF_SCOPE, values: out_of_scope }].filter(
    ({ values }) => values.length > 0,
  );

/** An item is tagged with each value that it was written for, so that results can be broken down by them. */
export const tagOf = (dimension: string, value: string): string => `${dimension}: ${value}`;
