import type { ReactNode } from "react";
import type { AnswerPaths } from "../../core/programs/http.ts";
import { isPythonFile } from "../../core/programs/program.ts";
import { DEFAULT_TIMEOUT_SECONDS } from "../../core/programs/timeout.ts";
import { Segmented, SelectField, TextArea, TextField } from "../ui/fields.tsx";
import type { ProgramDraft, TextName } from "./program-draft.ts";

const TYPES = [
  { value: "http", label: "An endpoint" },
  { value: "function", label: "A function" },
  { value: "command", label: "A command" },
] as const;

const METHODS = (["POST", "GET", "PUT", "PATCH"] as const).map((value) => ({ value, label: value }));

const PATHS: Array<[field: keyof AnswerPaths, label: string, example: string]> = [
  ["output", "Path to the output", "choices[0].message.content"],
  ["context", "Path to the passages", "sources[*].text"],
  ["tool_calls", "Path to the tool calls", "steps"],
  ["usage", "Path to the token counts", "usage"],
  ["cost_usd", "Path to the cost", "billing.usd"],
  ["metadata", "Path to the metadata", "debug"],
];

interface DraftProps {
  draft: ProgramDraft;
  onChange(draft: ProgramDraft): void;
}

const textOf = ({ draft, onChange }: DraftProps, name: TextName) => ({
  spellCheck: false,
  value: draft[name] ?? "",
  onChange: (typed: string) => onChange({ ...draft, [name]: typed }),
});

/** `local` leaves out endpoints, which a scorer can't be. */
export function ProgramFields({ local, ...props }: DraftProps & { local?: boolean }): ReactNode {
  const { draft, onChange } = props;
  return (
    <>
      <Segmented<ProgramDraft["type"]>
        label="How it is called"
        options={TYPES.filter(({ value }) => !local || value !== "http")}
        value={draft.type}
        onChange={(type) => onChange({ ...draft, type })}
      />
      {draft.type === "http" ? <EndpointFields {...props} /> : <LocalFields {...props} />}
      <div className="grid grid-cols-2 gap-3">
        <TextField
          label="Timeout, in seconds"
          type="number"
          min={0.1}
          step="any"
          placeholder={`${DEFAULT_TIMEOUT_SECONDS}`}
          {...textOf(props, "timeout")}
        />
        {draft.type === "http" && (
          <TextField
            label="Most calls at once"
            type="number"
            min={1}
            placeholder="No limit"
            {...textOf(props, "limit")}
          />
        )}
      </div>
    </>
  );
}

function EndpointFields(props: DraftProps): ReactNode {
  const { draft, onChange } = props;
  return (
    <>
      <div className="grid grid-cols-[6rem_1fr] gap-3">
        <SelectField
          label="Method"
          options={METHODS}
          value={draft.method ?? "POST"}
          onChange={(method) => onChange({ ...draft, method })}
        />
        <TextField label="Address" required placeholder="http://localhost:3000/answer" {...textOf(props, "url")} />
      </div>
      <TextArea
        mono
        optional
        rows={1}
        label="Headers"
        placeholder="Authorization: Bearer …"
        hint="One on each line. A credential is moved to the secrets, and never shown again."
        {...textOf(props, "headers")}
      />
      {draft.method !== "GET" && (
        <TextArea
          mono
          optional
          rows={2}
          label="Body"
          placeholder={'{"question": "{{input}}", "system": "{{prompts.answer}}"}'}
          hint={
            'Fills in {{input}}, {{COLUMN}}, {{prompts.NAME}} and {{secrets.NAME}}. By default {"input": …, "prompts": …}.'
          }
          {...textOf(props, "body")}
        />
      )}
      <details open={Object.keys(draft.answer ?? {}).length > 0 || undefined}>
        <summary className="w-fit text-muted">
          Paths into its answer, unless that is a text or {'{"output": …}'}
        </summary>
        <div className="mt-3 grid grid-cols-2 gap-3">
          {PATHS.map(([field, label, example]) => (
            <TextField
              key={field}
              label={label}
              spellCheck={false}
              placeholder={example}
              value={draft.answer?.[field] ?? ""}
              onChange={(path) => onChange({ ...draft, answer: { ...draft.answer, [field]: path } })}
            />
          ))}
        </div>
      </details>
    </>
  );
}

function LocalFields(props: DraftProps): ReactNode {
  const { type, file = "" } = props.draft;
  const isPython = isPythonFile(file.trim());
  return (
    <>
      {type === "function" ? (
        <div className="grid grid-cols-[1fr_12rem] gap-3">
          <TextField
            label="File"
            required
            placeholder="/home/me/bot/bot.py"
            hint="TypeScript, JavaScript or Python. It runs on the server's machine with your rights."
            {...textOf(props, "file")}
          />
          <TextField label="Function" optional placeholder={isPython ? "main" : "default"} {...textOf(props, "name")} />
        </div>
      ) : (
        <>
          <TextField
            label="Program"
            required
            hint="It reads calls and writes answers as JSON Lines. It runs on the server's machine with your rights, and not through a shell."
            {...textOf(props, "command")}
          />
          <TextArea mono optional rows={2} label="Arguments" hint="One on each line." {...textOf(props, "args")} />
        </>
      )}
      <TextField label="Folder to run in" optional {...textOf(props, "cwd")} />
      {type === "function" && isPython && (
        <TextField label="Python" optional placeholder="That of the nearest .venv" {...textOf(props, "python")} />
      )}
    </>
  );
}
