import { z } from "zod";
import { Name } from "../schemas.ts";

/** Which items the grid of results shows. Its export takes the same, and a page's address has them by these names. */
export const GridFilters = z.object({
  only: z
    .enum(["failures", "errors", "differs"])
    .optional()
    .describe("Only items that some run config fails, that have an error, or whose scores differ."),
  tag: Name.optional().describe("Only items with this tag."),
  label: z.string().max(200).optional().describe("Only items whose expected output is this label."),
  answered: z
    .string()
    .max(200)
    .optional()
    .describe("Only items that some run config answered with this label, as get_label_report names it."),
  search: z
    .string()
    .max(500)
    .optional()
    .describe("Text to find in the input, expected output, metadata, outputs or reasons."),
});
export type GridFilters = z.infer<typeof GridFilters>;

export const isFiltered = (filters: GridFilters): boolean =>
  GridFilters.keyof().options.some((name) => filters[name] !== undefined);
