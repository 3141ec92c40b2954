import { invalid } from "../../core/errors.ts";
import { LoggedParts, plainOutput } from "../../core/workspace/outputs.ts";
import type { Validator } from "../../workspace/safe-schema.ts";
import type { Target } from "../executor/steps.ts";
import { flawOfText } from "./tool-loop.ts";

/** The outputs that the items came with. */
export const loggedTarget = (validator: Validator | null): Target => ({
  models: [],
  async plan({ output: text = null, metadata = {} }) {
    if (text === null) throw invalid("This item has no logged output.");
    const { logged_context: context, logged_tool_calls: tool_calls } = LoggedParts.parse(metadata);
    const parts = { ...(context && { context }), ...(tool_calls && { tool_calls }) };
    return { type: "ready", value: { ...plainOutput(text), ...parts, flaw: await flawOfText(text, validator) } };
  },
});
