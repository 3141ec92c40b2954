import type { ImportPreview, Mapping } from "../../core/transfer/imports.ts";

export const ROLES = [
  { value: "input", label: "Input" },
  { value: "expected", label: "Expected output" },
  { value: "output", label: "Logged output" },
  { value: "tags", label: "Tags" },
  { value: "split", label: "Split" },
  { value: "rating", label: "Rating" },
  { value: "rater", label: "Rater's name" },
  { value: "rater_columns", label: "One rater's rating" },
  { value: "compared", label: "One of two outputs" },
  { value: "winner", label: "Which of them won" },
  { value: "group", label: "Group" },
  { value: "id", label: "Id, to update by" },
  { value: "metadata", label: "Keep as metadata" },
] as const;
export type Role = (typeof ROLES)[number]["value"];

const SINGLE_ROLES = ["expected", "output", "tags", "split", "rating", "rater", "winner", "group", "id"] as const;
const LIST_ROLES = ["input", "rater_columns", "compared"] as const;

export const roleOf = (mapping: Mapping, column: string): Role =>
  LIST_ROLES.find((role) => mapping[role]?.includes(column)) ??
  SINGLE_ROLES.find((role) => mapping[role] === column) ??
  "metadata";

/** A column has one role, and only the input, the raters and rival outputs have several columns. */
export function withRole(mapping: Mapping, columns: string[], column: string, role: Role): Mapping {
  const changed: Mapping = { rater: null, winner: null, ...mapping };
  for (const list of LIST_ROLES) {
    changed[list] = columns.filter((name) => (name === column ? role === list : mapping[list]?.includes(name)));
  }
  for (const single of SINGLE_ROLES) {
    if (single === role) changed[single] = column;
    else if (changed[single] === column) changed[single] = null;
  }
  if (changed.expected !== mapping.expected) changed.expected_as = undefined;
  return changed.compared?.length ? changed : { ...changed, compared: null };
}

/** A path that the server refused is not among the preview's columns, and must stay in sight to be taken back. */
export const columnsShown = ({ columns }: ImportPreview, mapping: Mapping): string[] => [
  ...new Set([...columns, ...[...LIST_ROLES, ...SINGLE_ROLES].flatMap((role) => mapping[role] ?? [])]),
];
