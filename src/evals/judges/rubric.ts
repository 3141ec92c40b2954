import { isJsonObject, type JsonObject } from "../../core/json.ts";
import {
  fillTemplate,
  inputText,
  namesColumn,
  parseTemplate,
  variablesIn,
  WHOLE_INPUT,
} from "../../core/workspace/template.ts";
import type { JudgedItem } from "./judge.ts";

const MOST_COLUMNS_NAMED = 20;

export interface Rubric {
  textFor(item: JudgedItem): string;
  problemWith(item: JudgedItem): string | null;
}

/** A column of that name comes before the whole input and the expected output. */
const valuesOf = ({ input, expected, metadata }: JudgedItem): JsonObject => ({
  [WHOLE_INPUT]: inputText(input),
  ...(expected !== null && { expected }),
  ...metadata,
  ...(isJsonObject(input) && input),
});

/** A rubric may name columns that the judged model was not shown, such as a list of acceptable answers. */
export function compileRubric(template: string): Rubric {
  const [parts, variables] = [parseTemplate(template), variablesIn(template)];
  return {
    textFor: (item) => fillTemplate(parts, variables.length > 0 ? valuesOf(item) : {}),
    problemWith(item) {
      const columns = variables.length > 0 ? Object.keys(valuesOf(item)) : [];
      const unknown = variables.find((variable) => !columns.some((column) => namesColumn(variable, column)));
      if (unknown === undefined) return null;
      if (namesColumn(unknown, "output"))
        return "The rubric uses {{output}}. Take it out: the judge is shown the output.";
      const named = columns.slice(0, MOST_COLUMNS_NAMED).join(", ");
      return `The rubric uses {{${unknown}}}, and the item has no such value. It has: ${named}. To send the braces as text, write \\{{${unknown}}}.`;
    },
  };
}
