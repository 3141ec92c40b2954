import { z } from "zod";
import { Id } from "../ids.ts";
import { Split } from "../schemas.ts";
import { SplitCounts } from "../workspace/tasks.ts";
import { MAX_COLUMN_NAME, MAX_COLUMNS } from "./limits.ts";

const Column = z.string().max(MAX_COLUMN_NAME * 2);

const MAX_RATERS = 100;

export const ReadOptions = z.object({
  encoding: z.string().max(40).optional().describe("For text that is not UTF-8, such as `windows-1252`."),
  separator: z.string().length(1).optional().describe("The character between cells, if found wrongly. People only."),
  sheet: z.string().max(200).optional().describe("The sheet of a workbook, or the key of a JSON file's array."),
  header_row: z
    .number()
    .int()
    .min(0)
    .max(50)
    .optional()
    .describe("The line of the column names, if found wrongly; 0 where there are none. People only."),
});
export type ReadOptions = z.infer<typeof ReadOptions>;

export const ExpectedAs = z
  .enum(["whole", "any_of", "choice_from_0", "choice_from_1"])
  .describe("A cell of `expected` is the answer itself, a list of right answers, or an index into the choices.");
export type ExpectedAs = z.infer<typeof ExpectedAs>;

export const Mapping = z
  .object({
    input: z
      .array(Column)
      .min(1)
      .max(MAX_COLUMNS)
      .describe("The columns that make the input. Any column may be a path, such as `inputs.question`."),
    input_as: z
      .enum(["auto", "columns"])
      .describe("auto: one column is a text or chat, several an object. columns: always an object."),
    expected: Column.nullable().describe("The column with the right answer."),
    expected_as: ExpectedAs.optional(),
    id: Column.nullish().describe(
      "The column that names each row, so that a changed row updates its item. People only.",
    ),
    output: Column.nullable().describe(
      "The column with what the user's application answered. In a column of chats, that is each one's last turn.",
    ),
    tags: Column.nullable().describe("The column with comma-separated tags."),
    split: Column.nullable().describe("The column that says train, val or test. People only."),
    rating: Column.nullable().describe("The column with a person's rating of the output. People only."),
    rater: Column.nullish().describe(
      "The column that names the rater. Rows that differ only in their rating become one item. People only.",
    ),
    rater_columns: z
      .array(Column)
      .max(MAX_RATERS)
      .optional()
      .describe("Columns that each hold the ratings of one rater, who is named by the header. People only."),
    compared: z
      .array(Column)
      .min(1)
      .max(50)
      .nullish()
      .describe(
        "Columns with rival outputs for the same input. They are kept as metadata, for logged run configs to name.",
      ),
    winner: Column.nullish().describe(
      "The column that says which of two such outputs a person preferred: A, B or tie. People only.",
    ),
    group: Column.nullish().describe(
      "The column, such as a customer or a document, whose rows share a split and count once. People only.",
    ),
  })
  .meta({ id: "Mapping" });
export type Mapping = z.infer<typeof Mapping>;

export const MappingChoice = z.strictObject(Mapping.shape).partial().meta({ id: "MappingChoice" });
export type MappingChoice = z.infer<typeof MappingChoice>;

export const Format = z.enum(["csv", "tsv", "xlsx", "json", "jsonl", "parquet"]);
export type Format = z.infer<typeof Format>;

export const Finding = z
  .object({
    message: z.string().describe("What was found, and what follows from it."),
    count: z.number().int().describe("How many rows it concerns; 0 where it is about the whole file."),
    lines: z.array(z.number().int()).describe("The lines of the first few."),
  })
  .meta({ id: "Finding" });
export type Finding = z.infer<typeof Finding>;

const outcome = {
  file: z.string().describe("The file's name."),
  mapping: Mapping.describe("What each column becomes. The others are kept as metadata."),
  repeated: z
    .number()
    .int()
    .describe("Rows whose input is an earlier row's, but for case, spacing and punctuation. They are kept."),
  skipped: z.array(Finding).describe("Rows that make no item, by reason."),
  warnings: z.array(Finding).describe("What the user should know."),
};

export const ImportPreview = z
  .object({
    ...outcome,
    format: Format.describe("How the file was read."),
    traces: z.boolean().optional().describe("Set for a file of traces, which has a row for each and takes no mapping."),
    sheets: z.array(z.string()).describe("A workbook's sheets."),
    sheet: z.string().nullable().describe("The sheet that was read."),
    columns: z.array(z.string()).describe("Its columns, and then the paths that the mapping uses."),
    paths: z.array(z.string()).optional().describe("Other paths into its nested values, which can be mapped too."),
    counts: SplitCounts.nullable().describe("The items that it makes; null where only its start was read."),
    rows: z
      .array(
        z.object({
          line: z.number().int().describe("Where the row starts."),
          split: Split.describe("The split that it gets."),
          cells: z.array(z.string()).describe("Its cells, clipped, in the order of `columns`."),
          chat: z
            .object({
              turns: z.number().int().describe("How many turns come before the answer."),
              user: z.string().describe("The last user turn, clipped."),
              answer: z.string().nullable().describe("The assistant's turn that ends it, clipped; null if none does."),
            })
            .optional()
            .describe("How the input ends, where it is a chat."),
        }),
      )
      .describe("The first rows; for agents, the first outside test."),
  })
  .meta({ id: "ImportPreview" });
export type ImportPreview = z.infer<typeof ImportPreview>;

export const ImportResult = z
  .object({
    ...outcome,
    task_id: Id.describe("The task that has the items."),
    added: z.number().int().describe("How many items were added."),
    counts: SplitCounts.describe("The added items by split."),
    updated: z.number().int().optional().describe("Items that took the values of the row with their id."),
    already_present: z.number().int().describe("Rows that the task had already, and that were not added again."),
  })
  .meta({ id: "ImportResult" });
export type ImportResult = z.infer<typeof ImportResult>;
