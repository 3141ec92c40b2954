import type { Table } from "../read/open.ts";
import { formatOf } from "./formats.ts";

/** The table reader takes an OTLP request's `resourceSpans` for the rows, so it sees the fields inside them. */
const titleOf = (columns: string[]): string | undefined =>
  formatOf(columns.includes("scopeSpans") ? ["resourceSpans"] : columns)?.title;

/** A warning if the table is an export of traces, since rows that are not stored as traces skip masks and hold-back. */
export function notesOnTraces({ file, columns }: Table): string[] {
  const title = titleOf(columns);
  if (title === undefined) return [];
  return [
    `${file} is ${title}, but is read as a plain table. The project's masks are not applied, and a row can go to test even if agents have read its trace. To apply both rules, store it with "whetstone traces import" and add items from the Traces page.`,
  ];
}
