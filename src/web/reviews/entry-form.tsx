import { ArrowLeft, ArrowRight } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { ApiError } from "../../core/client.ts";
import type { Assignment, ReviewEntry } from "../../core/reviews/queues.ts";
import { RATING_CHOICES, RatingButtons } from "../examples/rating.tsx";
import { Button } from "../ui/button.tsx";
import { TextField } from "../ui/fields.tsx";
import { ErrorNotice } from "../ui/states.tsx";
import { Exhibit, OutputValue, Value } from "../ui/value.tsx";
import type { RatingSession } from "./use-rating-session.ts";

type Draft = ReviewEntry["outputs"];

interface EntryFormProps {
  queue: Assignment;
  entry: ReviewEntry;
  rating: RatingSession;
}

const withChange = (draft: Draft, index: number, change: Partial<Draft[number]>): Draft =>
  draft.map((output, at) => (at === index ? { ...output, ...change } : output));

/** One item with its outputs. It is saved once each of them has a rating. */
export function EntryForm({ queue, entry, rating }: EntryFormProps): ReactNode {
  const { busy, error, back, next, isRevisit } = rating;
  const [draft, setDraft] = useState(entry.outputs);
  const [active, setActive] = useState(0);
  const stage = useRef<HTMLDivElement>(null);
  const isRated = entry.outputs.some(({ value }) => value !== null);
  const isComplete = draft.every(({ value }) => value !== null);
  const isGone = error instanceof ApiError && error.status === 409;
  const skip = (): Promise<void> => (isRated || isGone ? next() : rating.answer(entry.number, null));

  function save(outputs: Draft): void {
    const ratings = outputs.flatMap(({ value, note }) => (value === null ? [] : { value, note }));
    if (ratings.length === outputs.length) rating.answer(entry.number, ratings);
  }

  function rate(index: number, value: number): void {
    if (busy) return;
    const changed = withChange(draft, index, { value });
    setDraft(changed);
    setActive((index + 1) % draft.length);
    // On a second visit both have a rating already, and the first change may not be the last.
    if (!isRated || index === draft.length - 1) save(changed);
  }

  const onKeyDown = useEffectEvent((event: KeyboardEvent): void => {
    const { key, target } = event;
    if (event.metaKey || event.ctrlKey || event.altKey || event.repeat || !(target instanceof Element)) return;
    const isInside = stage.current?.parentElement?.contains(target) ?? false;
    if (target.matches("input, textarea, select, dialog *, [role=menu] *")) {
      if (isInside && (key === "Enter" || key === "Escape")) stage.current?.focus();
      return;
    }
    const choice = RATING_CHOICES[queue.scale].find((other) => other.key === key.toLowerCase());
    if (choice) rate(active, choice.value);
    else if (key.toLowerCase() === "s") skip();
    else if (key.toLowerCase() === "r") stage.current?.querySelectorAll("input")[active]?.focus();
    else if (key === "ArrowLeft") back?.();
    else if (key === "ArrowRight" && isRevisit) isComplete ? save(draft) : next();
    else if (key === "Enter" && target === stage.current) save(draft);
    else return;
    event.preventDefault();
  });
  useEffect(() => {
    stage.current?.focus();
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);

  const keys = RATING_CHOICES[queue.scale].map(({ key }) => key.toUpperCase()).join(" ");
  return (
    <div className="flex min-h-0 flex-1 flex-col">
      <div ref={stage} tabIndex={-1} aria-busy={busy} className="min-h-0 flex-1 overflow-y-auto outline-none">
        <div className="mx-auto flex max-w-6xl flex-col gap-4 p-4 @2xl:p-6">
          <Briefing queue={queue} />
          <Exhibit title="Input">
            <Value value={entry.input} />
          </Exhibit>
          {entry.expected !== null && (
            <Exhibit title="Expected output">
              <OutputValue text={entry.expected} />
            </Exhibit>
          )}
          <div className={`grid items-start gap-4 ${draft.length > 1 ? "@3xl:grid-cols-2" : ""}`}>
            {draft.map(({ text, context, tool_calls, value, note }, index) => {
              const title = draft.length > 1 ? `Output ${"AB"[index]}` : "Output";
              return (
                <section
                  key={title}
                  aria-label={title}
                  aria-current={(draft.length > 1 && index === active) || undefined}
                  className="panel flex min-w-0 flex-col gap-3 p-3 aria-[current]:border-primary @max-lg:[&_button]:h-11 @max-lg:[&_button]:flex-1"
                >
                  <h2 className="font-medium">{title}</h2>
                  <OutputValue text={text} />
                  <Grounds title="Retrieved context" texts={context} />
                  <Grounds title="Tool calls" texts={tool_calls} />
                  <TextField
                    label="Reason"
                    optional
                    maxLength={10_000}
                    value={note}
                    onChange={(typed) => setDraft(withChange(draft, index, { note: typed }))}
                  />
                  <RatingButtons
                    score={{ name: queue.question, type: queue.scale }}
                    value={value ?? undefined}
                    onRate={(given) => rate(index, given)}
                  />
                </section>
              );
            })}
          </div>
        </div>
      </div>
      <footer className="flex flex-wrap items-center gap-2 border-t border-line bg-base-200 px-4 py-2 @max-lg:[&_button]:h-11">
        <ErrorNotice error={error} className="w-full" />
        <Button icon={ArrowLeft} disabled={!back} onClick={back}>
          Back
        </Button>
        <p className="min-w-0 flex-1 truncate text-center text-xs text-muted @max-2xl:invisible">
          {keys} to rate{draft.length > 1 && " A, then B"} · R for a reason · S to skip · ← to go back
        </p>
        {isComplete && !isGone && (isRated || Boolean(error)) ? (
          <Button variant="primary" icon={ArrowRight} busy={busy} onClick={() => save(draft)}>
            {error ? "Save again" : "Save"}
          </Button>
        ) : (
          <Button busy={busy} onClick={skip}>
            {isGone ? "Next" : "Skip"}
          </Button>
        )}
      </footer>
    </div>
  );
}

function Briefing({ queue: { question, guidance, instruction } }: { queue: Assignment }): ReactNode {
  return (
    <div className="flex flex-col gap-1">
      <h2 className="text-base font-semibold wrap-anywhere">Rate: {question}</h2>
      {guidance && <p className="verbatim">{guidance}</p>}
      {instruction && (
        <details className="text-muted">
          <summary className="w-fit cursor-pointer">What the task asks for</summary>
          <p className="verbatim mt-1">{instruction}</p>
        </details>
      )}
    </div>
  );
}

function Grounds({ title, texts }: { title: string; texts: string[] }): ReactNode {
  if (texts.length === 0) return null;
  return (
    <Exhibit title={title} capped>
      <Value value={texts} />
    </Exhibit>
  );
}
