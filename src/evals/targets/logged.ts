import { invalid } from "../../core/errors.ts";
import { plainOutput } from "../../core/workspace/outputs.ts";
import type { Validator } from "../../workspace/safe-schema.ts";
import type { Target } from "../executor/steps.ts";
import { flawOfText } from "./tool-loop.ts";

/** The outputs that the items came with. */
export const loggedTarget = (validator: Validator | null): Target => ({
  models: [],
  async plan({ output: text = null }) {
    if (text === null) throw invalid("This item has no logged output.");
    return { type: "ready", value: { ...plainOutput(text), flaw: await flawOfText(text, validator) } };
  },
});
