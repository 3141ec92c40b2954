import { namesColumn, parseTemplate, variablesIn, WHOLE_INPUT } from "../../core/workspace/template.ts";
import type { Dataset } from "./dataset.ts";

/** An item doesn't know which columns its expected output and its text came from, so those go by their roles. */
export function rubricFor(rubric: string, { columns, mapping }: Dataset): string {
  const isText = mapping.input_as === "auto" && mapping.input.length === 1;
  const roles = Object.entries({ expected: mapping.expected, [WHOLE_INPUT]: isText ? mapping.input[0] : null }).filter(
    // A column that has the role's name would be filled in instead.
    ([role]) => !columns.some((column) => namesColumn(role, column)),
  );
  return parseTemplate(rubric)
    .map((part) => {
      if (typeof part === "string") return variablesIn(part).length > 0 ? `\\${part}` : part;
      const role = roles.find(([, column]) => column && namesColumn(part.variable, column));
      return `{{${role?.[0] ?? part.variable}}}`;
    })
    .join("");
}
