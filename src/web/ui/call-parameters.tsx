import { type ReactNode, useState } from "react";
import { parseArguments } from "../../core/json.ts";
import { parseHeader } from "../../core/models/headers.ts";
import { CallParameters, ReasoningEffort } from "../../core/models/parameters.ts";
import { isOwner } from "../people/me.ts";
import { type Labelled, numberOrUnset, type Option, SelectField, TextArea, TextField } from "./fields.tsx";

const EFFORT_LABELS: Record<ReasoningEffort, string> = {
  none: "None",
  minimal: "Minimal",
  low: "Low",
  medium: "Medium",
  high: "High",
  xhigh: "Extra high",
};

const EFFORTS: Array<Option<ReasoningEffort | "">> = [
  { value: "", label: "The provider's default" },
  ...ReasoningEffort.options.map((value) => ({ value, label: EFFORT_LABELS[value] })),
];

interface Props {
  value: CallParameters;
  onChange(value: CallParameters): void;
  disabled?: boolean;
}

/** How a model is called. An empty field leaves no key, and one that can't be read stops its form from submitting. */
export function CallParameterFields({ value, onChange, disabled }: Props): ReactNode {
  // A member can only clear the fields that an edit inherited, which a change of provider requires.
  const [showsBody] = useState(isOwner() || value.extra_body !== undefined);
  function set<Name extends keyof CallParameters>(name: Name, next: CallParameters[Name]): void {
    const changed = { ...value, [name]: next };
    if (next === undefined) delete changed[name];
    onChange(changed);
  }
  return (
    <fieldset disabled={disabled} className="flex min-w-0 flex-col gap-4">
      <div className="grid grid-cols-2 gap-4">
        <SelectField
          label="Reasoning effort"
          options={EFFORTS}
          value={value.reasoning_effort ?? ""}
          onChange={(effort) => set("reasoning_effort", effort || undefined)}
        />
        <TextField
          label="Seed"
          optional
          type="number"
          step={1}
          value={String(value.seed ?? "")}
          onChange={(text) => set("seed", numberOrUnset(text))}
        />
      </div>
      <ParsedField
        label="Stop sequences"
        hint="One on each line. Write a line break as \n, and a backslash as \\."
        format={STOP}
        value={value.stop}
        onChange={(stop) => set("stop", stop)}
      />
      {showsBody && (
        <ParsedField
          label="Extra request fields"
          hint={'A JSON object, such as {"top_k": 20}. It can\'t change the output limit.'}
          format={BODY}
          value={value.extra_body}
          onChange={(body) => set("extra_body", body)}
        />
      )}
      {isOwner() && (
        <ParsedField
          label="Extra headers"
          hint="One on each line, as Name: value."
          format={HEADERS}
          value={value.extra_headers}
          onChange={(headers) => set("extra_headers", headers)}
        />
      )}
    </fieldset>
  );
}

/** How a value is written as text. */
interface Format<Value> {
  print(value: Value): string;
  parse(text: string): Value | null;
  /** Shown where `parse` gives null. */
  problem: string;
}

const STOP: Format<string[]> = {
  print: (stop) => stop.map((text) => text.replaceAll("\\", "\\\\").replaceAll("\n", "\\n")).join("\n"),
  parse(text) {
    const lines = text.split("\n").filter(Boolean);
    const stop = lines.map((line) => line.replace(/\\([n\\])/g, (_, letter) => (letter === "n" ? "\n" : "\\")));
    return CallParameters.shape.stop.safeParse(stop).data ?? null;
  },
  problem: "Give at most 16 stop sequences, each of at most 1,000 characters.",
};

const BODY: Format<Record<string, unknown>> = {
  print: (body) => JSON.stringify(body, null, 2),
  parse: (text) => parseArguments(text) ?? null,
  problem: 'Write a JSON object, such as {"top_k": 20}.',
};

const HEADERS: Format<Record<string, string>> = {
  print: (headers) =>
    Object.entries(headers)
      .map(([name, value]) => `${name}: ${value}`)
      .join("\n"),
  parse(text) {
    const lines = text.split("\n").filter((line) => line.trim());
    const headers = lines.flatMap((line) => parseHeader(line) ?? []);
    return headers.length < lines.length ? null : Object.fromEntries(headers.map(({ name, value }) => [name, value]));
  },
  problem: "Write each header on its own line, as Name: value.",
};

interface ParsedFieldProps<Value> extends Labelled {
  format: Format<Value>;
  value: Value | undefined;
  onChange(value: Value | undefined): void;
}

function ParsedField<Value>({ format, value, onChange, ...labelled }: ParsedFieldProps<Value>): ReactNode {
  const print = (it: Value | undefined): string => (it === undefined ? "" : format.print(it));
  // The text stays as it was typed, until the value is changed from outside.
  const [typed, setTyped] = useState<{ text: string; printed: string; valid: boolean } | null>(null);
  const current = typed?.printed === print(value) ? typed : null;
  const problem = current?.valid === false ? format.problem : undefined;
  return (
    <TextArea
      {...labelled}
      optional
      mono
      rows={1}
      spellCheck={false}
      error={problem}
      ref={(element) => element?.setCustomValidity(problem ?? "")}
      value={current?.text ?? print(value)}
      onChange={(text) => {
        const parsed = text.trim() ? format.parse(text) : undefined;
        setTyped({ text, printed: print(parsed === null ? value : parsed), valid: parsed !== null });
        if (parsed !== null) onChange(parsed);
      }}
    />
  );
}
