import { invalid, messageOf } from "../errors.ts";
import { isJsonObject, type JsonObject } from "../json.ts";
import {
  fillTemplate,
  inputText,
  namesColumn,
  parseTemplate,
  variablesIn,
  WHOLE_INPUT,
} from "../workspace/template.ts";
import { referenceOf } from "./frames.ts";
import type { JudgedItem } from "./judge.ts";
import { isOutputPart, type OutputPart } from "./output-parts.ts";

const MOST_COLUMNS_NAMED = 20;

export interface Rubric {
  textFor(item: JudgedItem): string;
  /** The parts of the output that it names. */
  partsFor(item: JudgedItem): OutputPart[];
  problemWith(item: JudgedItem): string | null;
}

/** A column of that name comes before the whole input and the expected output. */
const valuesOf = (item: JudgedItem): JsonObject => ({
  [WHOLE_INPUT]: inputText(item.input),
  ...(item.expected !== null && { expected: referenceOf(item) }),
  ...item.metadata,
  ...(isJsonObject(item.input) && item.input),
});

/** `{{context}}` is the output's unless the item has such a column. `{{output.context}}` always is. */
const partsNamed = (variable: string): OutputPart[] =>
  [variable.toLowerCase().replace(/^output\./, "")].filter(isOutputPart);

/** A rubric may name columns that the judged model was not shown, such as a list of acceptable answers. */
export function compileRubric(template: string): Rubric {
  const [parts, variables] = [parseTemplate(template), variablesIn(template)];
  const unfilled = (item: JudgedItem): string[] =>
    variables.length > 0 ? notAmong(Object.keys(valuesOf(item)), variables) : [];

  // What an app returned may hold orders, so it stays in a frame, and the rubric only points there.
  function textFor(item: JudgedItem): string {
    const pointers = unfilled(item).flatMap((name) => partsNamed(name).map((part) => [name, `the <${part}> frame`]));
    return fillTemplate(parts, variables.length > 0 ? { ...valuesOf(item), ...Object.fromEntries(pointers) } : {});
  }

  return {
    textFor,
    partsFor: (item) => unfilled(item).flatMap(partsNamed),
    problemWith(item) {
      const columns = variables.length > 0 ? Object.keys(valuesOf(item)) : [];
      const unknown = unfilled(item).find((variable) => partsNamed(variable).length === 0);
      if (unknown !== undefined) return complaint(unknown, "the item has no such value. It has", columns);
      try {
        textFor(item);
        return null;
      } catch (tooLarge) {
        return messageOf(tooLarge);
      }
    },
  };
}

/** Refuses a `{{variable}}` that none of the items has. Until there are items, any may yet be right. */
export async function checkRubric(template: string, pages: AsyncIterable<JudgedItem[]>): Promise<void> {
  // Expected outputs are often filled in later, and a run is refused until then.
  let unknown = notAmong(["expected"], variablesIn(template)).filter((variable) => partsNamed(variable).length === 0);
  if (unknown.length === 0) return;
  const columns = new Set<string>();
  for await (const items of pages) {
    const ofPage = [...new Set(items.flatMap((item) => Object.keys(valuesOf(item))))];
    unknown = notAmong(ofPage, unknown);
    if (unknown.length === 0) return;
    for (const column of ofPage.slice(0, MOST_COLUMNS_NAMED)) columns.add(column);
  }
  if (unknown[0] !== undefined && columns.size > 0) {
    throw invalid(complaint(unknown[0], "the items have no such column. They have", [...columns]));
  }
}

const notAmong = (columns: string[], variables: string[]): string[] =>
  variables.filter((variable) => !columns.some((column) => namesColumn(variable, column)));

function complaint(variable: string, lack: string, columns: string[]): string {
  if (namesColumn(variable, "output")) return "The rubric uses {{output}}. Take it out: the judge is shown the output.";
  const named = columns.slice(0, MOST_COLUMNS_NAMED).join(", ");
  return `The rubric uses {{${variable}}}, and ${lack}: ${named}. To send the braces as text, write \\{{${variable}}}.`;
}
