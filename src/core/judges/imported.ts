import { z } from "zod";
import { invalid } from "../errors.ts";
import { RubricText } from "./fields.ts";
import { defineJudge } from "./judge.ts";

export const imported = defineJudge({
  title: "Imported judge",
  schema: z.strictObject({
    type: z
      .literal("imported")
      .describe("Holds scores that were made elsewhere. To run it, edit it and choose a model."),
    algorithm: z.string().max(200).describe("What it was called where it came from."),
    model_name: z.string().max(300).optional().describe("The model that it used there."),
    rubric: RubricText.optional().describe("The rubric that it used there."),
  }),
  async prepare() {
    throw invalid("This judge was imported with its scores, and can't run. Make one from it that names a model.");
  },
});
