import { invalid } from "../../core/errors.ts";
import { LoggedParts, plainOutput } from "../../core/workspace/outputs.ts";
import { cellText, namesColumn } from "../../core/workspace/template.ts";
import type { Validator } from "../../workspace/safe-schema.ts";
import type { Target, TargetItem } from "../executor/steps.ts";
import { flawOfText } from "./tool-loop.ts";

/** An item's logged output, or that in a column of its metadata. An empty cell is none. */
export function loggedText(
  { output = null, metadata = {} }: Pick<TargetItem, "output" | "metadata">,
  column?: string,
): string | null {
  if (column === undefined) return output;
  const name = Object.hasOwn(metadata, column) ? column : Object.keys(metadata).find((key) => namesColumn(column, key));
  return (name !== undefined && cellText(metadata[name])) || null;
}

/** The outputs that the items came with. */
export const loggedTarget = (validator: Validator | null, column?: string): Target => ({
  models: [],
  async plan(item) {
    const text = loggedText(item, column);
    if (text === null) throw invalid(`This item has no logged output${column === undefined ? "" : ` in "${column}"`}.`);
    const { logged_context: context, logged_tool_calls: tool_calls } = LoggedParts.parse(
      (column === undefined && item.metadata) || {},
    );
    const parts = { ...(context && { context }), ...(tool_calls && { tool_calls }) };
    return { type: "ready", value: { ...plainOutput(text), ...parts, flaw: await flawOfText(text, validator) } };
  },
});
