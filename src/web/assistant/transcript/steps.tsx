import { Ban, Check, CircleDashed, CircleHelp, Lightbulb, ListChecks, TriangleAlert } from "lucide-react";
import { type ReactNode, use } from "react";
import type { Call } from "../../../core/conversation/state.ts";
import { formatCount, humanize, plural } from "../../../core/format.ts";
import { isJsonObject } from "../../../core/json.ts";
import { isMe, nameOf } from "../../people/me.ts";
import { Markdown } from "../markdown/markdown.tsx";
import { Disclosure } from "./disclosure.tsx";
import { KnownNames, readable } from "./names.ts";
import type { Step } from "./rows.ts";
import { isReading, sentenceOf } from "./sentences.ts";

const NAMED_IN_SUMMARY = 3;

const ICONS = {
  open: CircleDashed,
  ok: Check,
  error: TriangleAlert,
  declined: Ban,
  cancelled: Ban,
  unknown: CircleHelp,
};

export function Steps({ steps }: { steps: Step[] }): ReactNode {
  const names = use(KnownNames);
  const calls = steps.flatMap((step) => (step.kind === "call" ? [step.call] : []));
  const lines = steps.map((step) =>
    step.kind === "call" ? <CallStep key={step.key} call={step.call} /> : <Reasoning key={step.key} text={step.text} />,
  );
  if (calls.length <= 1) return <div>{lines}</div>;

  const failed = calls.filter(({ result }) => result?.status === "error").length;
  // Where not all can be named, what was changed matters more than what was read.
  const changes = calls.length > NAMED_IN_SUMMARY ? calls.filter((call) => !isReading(call, names)) : [];
  const sentences = [...new Set((changes.length > 0 ? changes : calls).map((call) => sentenceOf(call, names)))];
  const label = sentences
    .slice(0, NAMED_IN_SUMMARY)
    .map((sentence, index) => (index === 0 ? sentence : sentence.charAt(0).toLowerCase() + sentence.slice(1)))
    .join(", ");
  const note = (
    <span className="rounded-selector bg-base-200 px-1.5 py-0.5 text-xs tabular-nums">
      {plural(calls.length, "step")}
      {failed > 0 && <span className="text-warning"> · {formatCount(failed)} failed</span>}
    </span>
  );
  return (
    <Disclosure icon={ListChecks} label={sentences.length > NAMED_IN_SUMMARY ? `${label}…` : label} note={note}>
      {lines}
    </Disclosure>
  );
}

export function Reasoning({ text }: { text: string }): ReactNode {
  return (
    <Disclosure icon={Lightbulb} label="Reasoning">
      <div className="text-muted">
        <Markdown text={text} />
      </div>
    </Disclosure>
  );
}

function CallStep({ call }: { call: Call }): ReactNode {
  const status = call.result?.status ?? "open";
  return (
    <Disclosure
      icon={ICONS[status]}
      iconClassName={status === "error" ? "text-warning" : ""}
      label={sentenceOf(call, use(KnownNames))}
    >
      <CallDetails call={call} />
    </Disclosure>
  );
}

function CallDetails({ call: { input, result, proposal, decided } }: { call: Call }): ReactNode {
  const names = use(KnownNames);
  const parts = { Request: readable(input, names), Result: result?.status === "ok" && readable(result.output, names) };
  const shown = Object.entries(parts).filter(([, value]) => value && Object.keys(value).length > 0);
  const note = result && result.status !== "ok" ? result.message : proposal?.summary;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a long result scrolls, also from the keyboard.
    <div tabIndex={0} className="flex max-h-80 flex-col gap-3 overflow-y-auto rounded-field bg-base-200 px-3 py-2">
      {note && <p className="verbatim">{note}</p>}
      {decided && (
        <p className="text-muted">
          {result?.status === "declined" ? "Declined" : "Approved"} by{" "}
          {isMe(decided.person) ? "you" : nameOf(decided.person)}
        </p>
      )}
      {shown.map(([title, value]) => (
        <div key={title}>
          <p className="mb-0.5 text-xs font-medium">{title}</p>
          <Fields value={value} />
        </div>
      ))}
      {!note && shown.length === 0 && <p className="text-muted">This step has no details.</p>}
    </div>
  );
}

const isNested = (value: unknown): boolean =>
  [value].flat().some((inner) => typeof inner === "object" && inner !== null);

function wordsOf(value: unknown): string {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  return typeof value === "number" ? value.toLocaleString("en-US", { maximumFractionDigits: 5 }) : String(value);
}

/** Names beside values, as densely as a step's details call for. */
function Fields({ value }: { value: unknown }): ReactNode {
  if (!isNested(value)) return <p className="verbatim">{[value].flat().map(wordsOf).join(", ")}</p>;
  if (!isJsonObject(value)) {
    return [value].flat().map((entry, index) => (
      <div key={index} className="border-line not-first:mt-1 not-first:border-t not-first:pt-1">
        <Fields value={entry} />
      </div>
    ));
  }
  return (
    <dl className="grid grid-cols-[fit-content(40%)_minmax(0,1fr)] gap-x-4">
      {Object.entries(value).map(([name, inner]) => (
        <div key={name} className="contents">
          <dt className="text-muted wrap-anywhere">{humanize(name)}</dt>
          <dd className={isNested(inner) ? "col-span-2 mb-1 border-l border-line pl-3" : ""}>
            <Fields value={inner} />
          </dd>
        </div>
      ))}
    </dl>
  );
}
