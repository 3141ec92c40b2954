import { z } from "zod";
import { Id } from "../ids.ts";
import { Interval, subject } from "./results.ts";

/** Stands for every answer that is none of the expected labels. */
export const NO_LABEL = "(no label)";

export const MOST_LABELS = 1000;

const count = (description: string) => z.number().int().describe(description);

export const LabelScores = z
  .object({
    label: z.string().describe("An expected output."),
    expected: count("Outputs that should have it."),
    answered: count("Outputs that have it."),
    precision: z.number().describe("The share of those that have it which should; 0 if none has."),
    recall: z.number().describe("The share of those that should have it which do."),
    f1: z.number().describe("The harmonic mean of the two."),
  })
  .meta({ id: "LabelScores" });
export type LabelScores = z.infer<typeof LabelScores>;

export const Confusion = z
  .object({
    expected: z.string().describe("The right label."),
    answered: z.string().describe(`The label that was given, or "${NO_LABEL}".`),
    count: count("How many outputs."),
  })
  .meta({ id: "Confusion" });
export type Confusion = z.infer<typeof Confusion>;

export const LabelResult = z
  .object({
    run_config_id: Id.describe("The run config."),
    run_config_name: z.string().describe("Its name."),
    outputs: count("The scored outputs of items that have a label, each repeat counted."),
    macro_f1: z.number().nullable().describe("The mean of the labels' F1; null without any output."),
    ci95: Interval.nullable().describe("Its 95% bootstrap interval."),
    labels: z.array(LabelScores).describe("In alphabetical order."),
    matrix: z.array(Confusion).describe("The confusion matrix's cells that are not 0, the largest mistakes first."),
  })
  .meta({ id: "LabelResult" });
export type LabelResult = z.infer<typeof LabelResult>;

export const LabelReport = z
  .object({ ...subject, results: z.array(LabelResult).describe("One for each run config.") })
  .meta({ id: "LabelReport" });
export type LabelReport = z.infer<typeof LabelReport>;
