import { ArrowDown } from "lucide-react";
import { memo, type ReactNode, useEffect, useEffectEvent, useMemo } from "react";
import type { ConversationState } from "../../../core/conversation/state.ts";
import { Button } from "../../ui/button.tsx";
import { ReportChips } from "../cards/report.tsx";
import type { Pending } from "../composer/pending.ts";
import type { AtWork } from "../family.ts";
import { ActivityLine } from "./activity-line.tsx";
import { UserBubble } from "./messages.tsx";
import { KnownNames, type Names } from "./names.ts";
import { DraftRow, TranscriptRow } from "./row.tsx";
import { rowsOf } from "./rows.ts";
import { useScrolling } from "./scrolling.ts";

/** The transcript and what is under it share one centred column. */
export const COLUMN = "mx-auto w-full max-w-3xl px-3 @xl:px-6";

const StillRow = memo(TranscriptRow);

interface TranscriptProps {
  id: string;
  state: ConversationState;
  names: Names;
  arriving: Pending["arriving"];
  atWork: AtWork;
}

/** One conversation, live or past, Main or a sub-agent. Give it the id as its key. */
export function Transcript({ id, state, names, arriving, atWork }: TranscriptProps): ReactNode {
  const rows = useMemo(() => rowsOf(state.entries), [state.entries]);
  const { viewport, content, first, following, onScroll, showEarlier, follow, hold } = useScrolling(id, rows.length);
  const failure = state.halted && state.halted !== "stopped" ? rows.findLast(({ kind }) => kind === "failure") : null;
  // The model reads these at its next turn, and the user need not wait for that.
  const unread = state.halted ? state.inbox.filter((message) => message.kind === "report") : [];

  // Whoever sends a message wants to see the answer.
  const sending = arriving.length > 0;
  const followAnswer = useEffectEvent(follow);
  useEffect(() => {
    if (sending) followAnswer();
  }, [sending]);

  return (
    <div className="relative min-h-0 flex-1">
      <section
        ref={viewport}
        aria-label="Transcript"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also from the keyboard.
        tabIndex={0}
        className="relative h-full overflow-y-auto -outline-offset-2 [overflow-anchor:none] @4xl:[scrollbar-gutter:stable_both-edges]"
        onScroll={onScroll}
        onClickCapture={({ target }) => target instanceof Element && target.closest("[aria-expanded=false]") && hold()}
      >
        <div ref={content} className={`${COLUMN} flex flex-col gap-3 pt-6 pb-2`}>
          {first > 0 && (
            <Button small variant="ghost" className="self-center text-muted" onClick={showEarlier}>
              Show earlier messages
            </Button>
          )}
          <KnownNames value={names}>
            {rows.slice(first).map((row) => (
              <StillRow key={row.key} row={row} retryIn={row === failure && !state.lineage ? id : undefined} />
            ))}
            {unread.length > 0 && <ReportChips reports={unread} />}
            {arriving.map((message) => (
              <UserBubble key={"id" in message ? message.id : message.client_id} message={message} />
            ))}
            {state.draft && <DraftRow draft={state.draft} />}
            <ActivityLine id={id} state={state} atWork={atWork} />
          </KnownNames>
        </div>
      </section>
      <div className="pointer-events-none absolute right-3 bottom-0 left-0 h-3 bg-linear-to-t from-base-100" />
      {!following && (
        <Button
          small
          icon={ArrowDown}
          className="absolute bottom-3 left-1/2 -translate-x-1/2 rounded-full shadow-md"
          onClick={follow}
        >
          Latest
        </Button>
      )}
    </div>
  );
}
