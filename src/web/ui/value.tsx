import type { ReactNode } from "react";
import { humanize } from "../../core/format.ts";
import { isJsonObject } from "../../core/json.ts";
import { isTooDeep } from "../../core/limits.ts";
import { ChatTurn, turnText } from "../../core/workspace/chat-turns.ts";
import type { ItemInput } from "../../core/workspace/items.ts";
import { inputGist } from "../../core/workspace/template.ts";

/** The object or list that a text spells in JSON. Undefined for other texts, and where parsing would change digits. */
export function parseStructured(text: string): object | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    const value: object = JSON.parse(text, (_key, inner) => {
      if (Number.isInteger(inner) && !Number.isSafeInteger(inner)) throw new RangeError("Too many digits");
      return inner;
    });
    return isTooDeep(value) ? undefined : value;
  } catch {
    return undefined;
  }
}

const ChatTurns = ChatTurn.array();

const isScalar = (value: unknown): boolean => typeof value !== "object" || value === null;

const isTurn = (value: unknown): value is { role: string; content: unknown } =>
  isJsonObject(value) && typeof value.role === "string" && "content" in value && Object.keys(value).length === 2;

/** An input, an output or metadata, as a person would lay it out: named fields, lists and chat turns. */
export function Value({ value }: { value: unknown }): ReactNode {
  if (value === null || value === undefined) return <span className="text-muted">None</span>;
  if (isScalar(value)) {
    return value === "" ? <span className="text-muted">Empty</span> : <div className="verbatim">{String(value)}</div>;
  }
  if (Object.keys(value).length === 0) return <span className="text-muted">Empty</span>;
  if (!Array.isArray(value)) return <Named entries={Object.entries(value)} />;
  const turns = ChatTurns.safeParse(value).data;
  if (turns)
    return <Named entries={turns.map((turn) => [turn.role === "tool" ? "tool result" : turn.role, turnText(turn)])} />;
  if (value.every(isTurn)) return <Named entries={value.map(({ role, content }) => [role, content])} />;
  return (
    <ol className="flex list-decimal flex-col gap-1 pl-6 marker:text-xs marker:text-muted">
      {value.map((entry, index) => (
        <li key={index}>
          <Value value={entry} />
        </li>
      ))}
    </ol>
  );
}

function Named({ entries }: { entries: Array<[string, unknown]> }): ReactNode {
  return (
    <dl className="flex flex-col gap-2">
      {entries.map(([name, value], index) => (
        <div key={index}>
          <dt className="text-xs leading-5 text-muted wrap-anywhere">{humanize(name)}</dt>
          <dd className={isJsonObject(value) ? "border-l border-line pl-3" : ""}>
            <Value value={value} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** An output or an expected output, which is JSON text where the task is structured. */
export const OutputValue = ({ text }: { text: string }): ReactNode => <Value value={parseStructured(text) ?? text} />;

/** The same on one line, for a table's cell. */
export function valueLine(value: unknown): string {
  if (isScalar(value)) return String(value ?? "");
  if (Array.isArray(value)) return value.map(valueLine).join(value.every(isScalar) ? ", " : " · ");
  if (isTurn(value)) return `${humanize(value.role)}: ${valueLine(value.content)}`;
  return Object.entries(value ?? {})
    .map(([name, inner]) => `${humanize(name)}: ${valueLine(inner)}`)
    .join(" · ");
}

const LINE_LENGTH = 300;

/** An input's values on one line. Its columns' names are the same in every row, and would only crowd them out. */
export function inputLine(input: ItemInput): string {
  const line = isJsonObject(input) ? Object.values(input).map(valueLine).filter(Boolean).join(" · ") : inputGist(input);
  return line.trim().slice(0, LINE_LENGTH) || "An empty input";
}

export const outputLine = (text: string | null): string =>
  text === null ? "" : valueLine(parseStructured(text) ?? text).slice(0, LINE_LENGTH);

interface ExhibitProps {
  title: string;
  aside?: ReactNode;
  /** A long text scrolls, and leaves room for what follows it. */
  capped?: boolean;
  children: ReactNode;
}

/** A titled box for a text that a user or a model wrote. */
export function Exhibit({ title, aside, capped, children }: ExhibitProps): ReactNode {
  return (
    <div className="flex min-w-0 flex-col gap-1">
      <div className="flex min-h-6 items-center justify-between gap-2">
        <h3 className="font-medium">{title}</h3>
        {aside}
      </div>
      <div
        tabIndex={capped ? 0 : undefined}
        className={`flex-auto rounded-field border border-line bg-base-200 px-3 py-2 ${capped ? "max-h-64 overflow-y-auto" : ""}`}
      >
        {children}
      </div>
    </div>
  );
}
