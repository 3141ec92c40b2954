import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { humanize } from "../../core/format.ts";
import { cellText } from "../../core/workspace/template.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { afterClick } from "../ui/clicks.ts";
import { Checkbox, SelectField, TextArea, TextField } from "../ui/fields.tsx";
import {
  choicesOf,
  type Draft,
  draftOf,
  type GroupDraft,
  isLeftOut,
  isOptional,
  type ListDraft,
  problemOf,
  type ScalarDraft,
} from "./draft.ts";

interface Props<Kind extends Draft> {
  label: string;
  draft: Kind;
  onChange(draft: Draft): void;
  /** Submitting has been tried, so fields that were never visited show their problems too. */
  submitted: boolean;
  /** The starting height of a text that stands alone. */
  rows?: number;
  /** A problem that only the form as a whole can see. */
  problem?: string;
  /** It is part of something optional, so leaving it blank may mean leaving that out. */
  inOptional?: boolean;
}

/** The field, or the fields, for any part of an example. */
export function DraftField({ draft, ...props }: Props<Draft>): ReactNode {
  if (draft.kind === "scalar") return <ScalarField draft={draft} {...props} />;
  return draft.kind === "list" ? <ListField draft={draft} {...props} /> : <GroupField draft={draft} {...props} />;
}

function ScalarField({ label, draft, onChange, submitted, problem, rows = 1 }: Props<ScalarDraft>): ReactNode {
  const { shape, text } = draft;
  const [visited, setVisited] = useState(false);
  const field = {
    label,
    hint: shape.description,
    optional: isOptional(draft),
    error: submitted || (visited && text !== "") ? (problemOf(draft) ?? problem) : undefined,
    value: text,
    onChange: (typed: string) => onChange({ ...draft, text: typed }),
    onBlur: () => afterClick(() => setVisited(true)),
  };
  if (shape.kind === "text" || shape.kind === "json")
    return <TextArea {...field} rows={rows} mono={shape.kind === "json"} />;
  if (shape.kind === "number") return <TextField {...field} inputMode="decimal" />;
  const options = choicesOf(shape).map((value) => ({
    value: JSON.stringify(value),
    label: shape.kind === "boolean" ? (value ? "Yes" : "No") : cellText(value),
  }));
  return (
    <SelectField {...field} options={[{ value: "", label: field.optional ? "Not set" : "Choose…" }, ...options]} />
  );
}

function ListField({ label, draft, onChange, submitted, problem, inOptional }: Props<ListDraft>): ReactNode {
  const { shape, entries } = draft;
  const setEntries = (changed: Draft[]) => onChange({ ...draft, entries: changed });
  const isAmbiguous = entries.length === 0 && !shape.min && (inOptional || isOptional(draft));
  const entryLabel = (index: number) => `${shape.entry.title ?? label} ${index + 1}`;
  return (
    <Nest label={label} draft={draft} problem={submitted ? (problemOf(draft) ?? problem) : undefined}>
      {entries.map((entry, index) => (
        <div key={entry.key} className="relative">
          <DraftField
            label={entryLabel(index)}
            draft={entry}
            submitted={submitted}
            onChange={(changed) => setEntries(entries.with(index, changed))}
          />
          <RemoveButton label={entryLabel(index)} onClick={() => setEntries(entries.toSpliced(index, 1))} />
        </div>
      ))}
      {isAmbiguous && (
        <Checkbox
          label="None: save an empty list"
          checked={draft.meansEmpty}
          onChange={(meansEmpty) => onChange({ ...draft, meansEmpty })}
        />
      )}
      <Button
        data-repeatable
        small
        icon={Plus}
        aria-label={`Add to ${label}`}
        className="w-fit"
        disabled={entries.length >= (shape.max ?? Infinity)}
        onClick={() => setEntries([...entries, draftOf(shape.entry, undefined)])}
      >
        Add
      </Button>
    </Nest>
  );
}

function GroupField({ label, draft, onChange, submitted, problem, inOptional }: Props<GroupDraft>): ReactNode {
  const setFields = (fields: GroupDraft["fields"]) => onChange({ ...draft, fields });
  return (
    <Nest label={label} draft={draft} problem={problemOf(draft) ?? (submitted ? problem : undefined)}>
      {draft.fields.map((field, index) => (
        <div key={field.name} className="relative">
          <DraftField
            label={
              field.unlisted ? `${field.name} (not in the schema)` : (field.draft.shape.title ?? humanize(field.name))
            }
            draft={field.draft}
            submitted={submitted && !isLeftOut(draft)}
            inOptional={inOptional || isOptional(draft)}
            onChange={(changed) => setFields(draft.fields.with(index, { ...field, draft: changed }))}
          />
          {field.unlisted && (
            <RemoveButton label={field.name} onClick={() => setFields(draft.fields.toSpliced(index, 1))} />
          )}
        </div>
      ))}
    </Nest>
  );
}

function RemoveButton({ label, onClick }: { label: string; onClick(): void }): ReactNode {
  return (
    <IconButton small icon={X} label={`Remove ${label}`} className="absolute -top-0.5 right-0" onClick={onClick} />
  );
}

interface NestProps {
  label: string;
  draft: Draft;
  problem?: string;
  children: ReactNode;
}

function Nest({ label, draft, problem, children }: NestProps): ReactNode {
  return (
    <fieldset className="min-w-0" aria-invalid={problem ? true : undefined} tabIndex={problem ? -1 : undefined}>
      <legend className="font-medium wrap-anywhere">
        {label} {isOptional(draft) && <span className="ml-0.5 text-xs font-normal text-muted">optional</span>}
      </legend>
      {draft.shape.description && <p className="text-xs text-muted wrap-anywhere">{draft.shape.description}</p>}
      <div className="mt-2 flex flex-col gap-3 border-l-2 border-line pl-3.5">{children}</div>
      {problem && <p className="mt-1 text-xs text-error">{problem}</p>}
    </fieldset>
  );
}
