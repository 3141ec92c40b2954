import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, IconButton } from "../ui/button.tsx";
import { Checkbox, type Option, Segmented, Select, TextArea } from "../ui/fields.tsx";
import {
  type FieldDraft,
  type FieldType,
  keywordsFor,
  newField,
  type SchemaDraft,
  schemaDraftOf,
  schemaOf,
  schemaProblem,
} from "./schema-draft.ts";

const MODES = [
  { value: "text", label: "Plain text" },
  { value: "fields", label: "Fields" },
  { value: "json", label: "JSON Schema" },
] as const;

const FIELD_TYPES: Array<Option<FieldType>> = [
  { value: "string", label: "Text" },
  { value: "number", label: "Number" },
  { value: "integer", label: "Whole number" },
  { value: "boolean", label: "Yes or no" },
  { value: "enum", label: "Choice" },
  { value: "object", label: "Group" },
  { value: "custom", label: "Set in JSON" },
];

interface SchemaEditorProps {
  label: string;
  draft: SchemaDraft;
  onChange(draft: SchemaDraft): void;
  submitted: boolean;
}

/** A schema as a list of fields, or as JSON for what such a list can't say. Both views hold the same schema. */
export function SchemaEditor({ label, draft, onChange, submitted }: SchemaEditorProps): ReactNode {
  // A look at another view loses nothing: what can't be carried over is here to come back to.
  const [parked, setParked] = useState<SchemaDraft[]>([]);
  const problem = submitted ? schemaProblem(draft) : undefined;

  function switchTo(mode: SchemaDraft["mode"]): void {
    setParked([draft, ...parked]);
    onChange(converted(draft, mode) ?? parked.find((other) => other.mode === mode) ?? blank(mode));
  }

  return (
    <fieldset
      aria-label={label}
      aria-invalid={problem ? true : undefined}
      tabIndex={-1}
      className="flex min-w-0 flex-col gap-2 outline-none"
    >
      <div className="flex items-center justify-between gap-2">
        <h3 className="font-medium">{label}</h3>
        <Segmented
          label={`Form of the ${label.toLowerCase()}`}
          value={draft.mode}
          options={MODES}
          onChange={switchTo}
        />
      </div>
      {draft.mode === "fields" && (
        <div className="rounded-box border border-line bg-base-200 p-3">
          <FieldList fields={draft.fields} onChange={(fields) => onChange({ ...draft, fields })} />
        </div>
      )}
      {draft.mode === "json" && (
        <TextArea
          mono
          rows={6}
          label={`${label} schema`}
          spellCheck={false}
          placeholder='{"type": "object", "properties": {…}}'
          value={draft.text}
          onChange={(text) => onChange({ mode: "json", text })}
        />
      )}
      {problem && (
        <p role="alert" className="text-xs text-error">
          {problem}
        </p>
      )}
    </fieldset>
  );
}

function converted(draft: SchemaDraft, mode: SchemaDraft["mode"]): SchemaDraft | undefined {
  const schema = schemaProblem(draft) ? null : schemaOf(draft);
  if (schema === null) return undefined;
  const other: SchemaDraft = mode === "json" ? { mode, text: JSON.stringify(schema, null, 2) } : schemaDraftOf(schema);
  return other.mode === mode ? other : undefined;
}

function blank(mode: SchemaDraft["mode"]): SchemaDraft {
  if (mode === "fields") return { mode, fields: [newField()], kept: keywordsFor("object") };
  return mode === "json" ? { mode, text: "" } : { mode };
}

function FieldList({ fields, onChange }: { fields: FieldDraft[]; onChange(fields: FieldDraft[]): void }): ReactNode {
  return (
    <div className="flex flex-col gap-2">
      {fields.map((field, index) => (
        <FieldRow
          key={field.key}
          field={field}
          title={`Field ${index + 1}`}
          onChange={(changes) => onChange(fields.with(index, { ...field, ...changes }))}
          onRemove={() => onChange(fields.toSpliced(index, 1))}
        />
      ))}
      <Button small icon={Plus} className="w-fit" onClick={() => onChange([...fields, newField()])}>
        Add field
      </Button>
    </div>
  );
}

interface FieldRowProps {
  field: FieldDraft;
  title: string;
  onChange(changes: Partial<FieldDraft>): void;
  onRemove(): void;
}

function FieldRow({ field, title, onChange, onRemove }: FieldRowProps): ReactNode {
  const types = FIELD_TYPES.filter(({ value }) => value !== "custom" || field.type === "custom");
  const setType = (type: FieldType) =>
    onChange({ type, kept: keywordsFor(type), fields: field.fields.length > 0 ? field.fields : [newField()] });
  return (
    <fieldset aria-label={title} className="flex min-w-0 flex-col gap-2">
      <div className="flex flex-wrap items-center gap-2">
        <input
          aria-label="Field name"
          placeholder="Name"
          className="input w-36"
          value={field.name}
          onChange={(event) => onChange({ name: event.target.value })}
        />
        <Select aria-label="Type" className="w-34" value={field.type} options={types} onChange={setType} />
        <input
          aria-label="Description"
          placeholder="Description"
          className="input w-24 flex-1"
          value={field.description}
          onChange={(event) => onChange({ description: event.target.value })}
        />
        <Checkbox label="List" checked={field.list} onChange={(list) => onChange({ list })} />
        <Checkbox label="Required" checked={field.required} onChange={(required) => onChange({ required })} />
        <IconButton small icon={X} label={`Remove ${field.name || title}`} onClick={onRemove} />
      </div>
      {(field.type === "enum" || field.type === "object") && (
        <div className="mb-1 ml-2 border-l-2 border-edge pl-3">
          {field.type === "enum" ? (
            <TextArea
              label="Choices, one to a line"
              rows={2}
              value={field.choices}
              onChange={(choices) => onChange({ choices })}
            />
          ) : (
            <FieldList fields={field.fields} onChange={(fields) => onChange({ fields })} />
          )}
        </div>
      )}
    </fieldset>
  );
}
