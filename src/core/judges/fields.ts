import { z } from "zod";
import { BaseUrl, ModelName } from "../models/model.ts";
import { CallParameters } from "../models/parameters.ts";

/** How the web form shows an option. Without this it goes by the option's name, type and description. */
export interface FieldDisplay {
  label: string;
  control?: "multiline" | "model" | "template" | "json_schema" | "program" | "run_config" | "hidden";
  placeholder?: string;
  hint?: string;
  /** For an enum: a label for each value, the default first. */
  choices?: Record<string, string>;
  /** Whether the item's expected output is used where it is left empty. */
  defaultsToExpected?: boolean;
}

/** Kept apart from the schemas' own metadata, which goes into the OpenAPI spec and the assistant's tools. */
export const fieldDisplay = z.registry<FieldDisplay>();

export function field<Schema extends z.ZodType>(schema: Schema, description: string, display: FieldDisplay): Schema {
  const described = schema.describe(description);
  fieldDisplay.add<z.ZodType>(described, display);
  return described;
}

export const Pattern = z.string().min(1).max(2000);
export const LongText = z.string().max(1_000_000);
export const RubricText = z.string().trim().min(1).max(100_000);

export const value = field(LongText.optional(), "What to compare with; by default the item's expected output.", {
  label: "Right answer",
  control: "multiline",
  defaultsToExpected: true,
});

export const ignore_case = field(z.boolean().optional(), "Treat upper and lower case alike.", {
  label: "Ignore upper and lower case",
});

export const MODEL_DISPLAY: FieldDisplay = { label: "Judging model", control: "model" };

/** The options of every judge that calls a model. */
export const modelFields = {
  model: field(ModelName, "The judging model, as provider/name.", MODEL_DISPLAY),
  base_url: field(BaseUrl.optional(), "The address of a `custom` model. Only a person can set it.", {
    label: "Address",
    control: "hidden",
  }),
  temperature: field(z.number().min(0).max(2).optional(), "By default 0, or none for a model that takes none.", {
    label: "Temperature",
    placeholder: "0, if the model takes one",
  }),
  max_tokens: field(
    z.number().int().min(16).max(200_000).optional(),
    "Its output limit; by default 2,048, and more for a model that reasons.",
    { label: "Output limit", placeholder: "2048, plus room to reason" },
  ),
  ...CallParameters.shape,
};

export type ModelSettings = z.output<z.ZodObject<typeof modelFields>>;

export const extract = field(Pattern.optional(), "Regex: judge the first group of its last match. No match fails.", {
  label: "Extract the answer",
  placeholder: "Answer: (.*)",
  hint: "A regex. Only the first group of its last match is judged, and no match fails.",
});
