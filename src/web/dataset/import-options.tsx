import { type ReactNode, useId, useState } from "react";
import type { ExpectedAs, ImportPreview, Mapping } from "../../core/transfer/imports.ts";
import { SelectField, TextField } from "../ui/fields.tsx";
import { columnsShown, ROLES, type Role, withRole } from "./import-roles.ts";

const READINGS: Array<{ value: ExpectedAs | ""; label: string }> = [
  { value: "", label: "As its column suggests" },
  { value: "whole", label: "The answer, whole" },
  { value: "any_of", label: "A list of right answers" },
  { value: "choice_from_0", label: "A choice's place, from 0" },
  { value: "choice_from_1", label: "A choice's place, from 1" },
];

interface MappingOptionsProps {
  preview: ImportPreview;
  mapping: Mapping;
  onChange(mapping: Mapping): void;
}

/** What a file with lists and nested values needs beside a role for each column. */
export function MappingOptions({ preview, mapping, onChange }: MappingOptionsProps): ReactNode {
  const listId = useId();
  const [path, setPath] = useState("");
  const isNested = preview.rows.some(({ cells }) => cells.some((cell) => /^\s*[[{]/.test(cell)));
  if (!isNested) return null;

  function addPath(role: Role): void {
    const added = path.trim();
    // The field takes the place of the whole value, which may hold the answer.
    const input = mapping.input.filter((column) => role !== "input" || !added.startsWith(`${column}.`));
    onChange(withRole({ ...mapping, input }, [...new Set([...columnsShown(preview, mapping), added])], added, role));
    setPath("");
  }

  return (
    <div className="grid grid-cols-3 gap-3">
      <TextField
        label="Field inside a column"
        list={listId}
        spellCheck={false}
        placeholder={preview.paths?.[0] ?? "column.field or column[0]"}
        value={path}
        onChange={setPath}
        // Enter would start the import without the field.
        onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
      />
      <datalist id={listId}>
        {preview.paths?.map((value) => (
          <option key={value} value={value} />
        ))}
      </datalist>
      <SelectField<Role | "">
        label="Use that field as"
        disabled={path.trim() === ""}
        value=""
        options={[{ value: "", label: "Choose…" }, ...ROLES.filter(({ value }) => value !== "metadata")]}
        onChange={(role) => role && addPath(role)}
      />
      {mapping.expected !== null && (
        <SelectField
          label="An expected cell is"
          value={mapping.expected_as ?? ""}
          options={READINGS}
          onChange={(as) => onChange({ ...mapping, expected_as: as || undefined })}
        />
      )}
    </div>
  );
}
