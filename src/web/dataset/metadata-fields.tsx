import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import type { JsonObject } from "../../core/json.ts";
import { type Draft, draftOf, draftValue, isValid } from "../examples/draft.ts";
import { DraftField } from "../examples/draft-field.tsx";
import { shapeOfValue } from "../examples/shape.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { TextField } from "../ui/fields.tsx";

interface Entry {
  name: string;
  draft: Draft;
}

const entryOf = (name: string, value: unknown): Entry => ({ name, draft: draftOf(shapeOfValue(value), value, false) });

export const metadataEntries = (metadata: JsonObject = {}): Entry[] =>
  Object.entries(metadata).map(([name, value]) => entryOf(name, value));

function nameProblem({ name }: Entry, index: number, entries: Entry[]): string | undefined {
  if (name.trim() === "") return "Fill this in.";
  return entries.findIndex((other) => other.name === name) < index ? "This name is taken." : undefined;
}

/** Undefined while an entry has a problem. An emptied value stays, as an empty cell of a file does. */
export function metadataOf(entries: Entry[]): JsonObject | undefined {
  if (entries.some((entry, index) => nameProblem(entry, index, entries) || !isValid(entry.draft))) return undefined;
  return Object.fromEntries(
    entries.map(({ name, draft }) => {
      const value = draftValue(draft);
      return [name, value === undefined ? "" : value];
    }),
  );
}

interface MetadataFieldsProps {
  entries: Entry[];
  submitted: boolean;
  onChange(entries: Entry[]): void;
}

export function MetadataFields({ entries, submitted, onChange }: MetadataFieldsProps): ReactNode {
  return (
    <fieldset className="min-w-0">
      <legend className="font-medium">Metadata</legend>
      <p className="text-xs text-muted">A model sees only what a rubric names.</p>
      {entries.map((entry, index) => (
        <div key={entry.draft.key} className="mt-2 grid grid-cols-[minmax(0,1fr)_minmax(0,2fr)_auto] items-start gap-3">
          <TextField
            label={`Name ${index + 1}`}
            value={entry.name}
            error={submitted ? nameProblem(entry, index, entries) : undefined}
            onChange={(name) => onChange(entries.with(index, { ...entry, name }))}
          />
          <DraftField
            label={`Value ${index + 1}`}
            draft={entry.draft}
            submitted={submitted}
            onChange={(draft) => onChange(entries.with(index, { ...entry, draft }))}
          />
          <IconButton
            icon={X}
            label={`Remove metadata ${index + 1}`}
            className="mt-6"
            onClick={() => onChange(entries.toSpliced(index, 1))}
          />
        </div>
      ))}
      <Button small icon={Plus} className="mt-2" onClick={() => onChange([...entries, entryOf("", "")])}>
        Add metadata
      </Button>
    </fieldset>
  );
}
