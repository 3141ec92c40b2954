import { useInfiniteQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, CircleCheck } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { z } from "zod";
import { formatCount } from "../../core/format.ts";
import type { Item } from "../../core/workspace/items.ts";
import { OVERALL_SCORE } from "../../core/workspace/ratings.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { read, skipToken, useApi, useApiList, useExtra } from "../api/queries.ts";
import { generalQuestion, pressedFor, type Question, questionsOf, useSaveRating } from "../examples/rated-scores.ts";
import { RATING_CHOICES, RatingButtons } from "../examples/rating.tsx";
import { ReasonField, useReason } from "../examples/reason-field.tsx";
import { me, myRating } from "../people/me.ts";
import { IconButton } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Select } from "../ui/fields.tsx";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { createPreference, useStore } from "../ui/store.ts";
import { Exhibit, OutputValue, Value } from "../ui/value.tsx";
import type { ItemFilter } from "./filter.ts";

const OVERALL: [Question, Question] = [
  generalQuestion(OVERALL_SCORE, "pass_fail", "Overall, pass or fail"),
  generalQuestion(OVERALL_SCORE, "five_star", "Overall, in stars"),
];

/** The items to rate, as they were when each page was read: one that has just been rated stays, to go back to. */
function useQueue(task_id: string, filter: ItemFilter, index: number) {
  const input = {
    task_id,
    ...filter,
    ...(filter.rated === undefined && { rated: false, rater_id: me().id }),
    has_output: true,
  };
  const pages = useInfiniteQuery({
    queryKey: ["rating queue", input],
    queryFn: ({ signal, pageParam }) => read("list_items", { ...input, cursor: pageParam || undefined }, signal),
    initialPageParam: "",
    getNextPageParam: (page) => page.next_cursor,
    staleTime: "static",
    gcTime: 0,
  });
  const ids = pages.data?.pages.flatMap((page) => page.items.map(({ id }) => id)) ?? [];
  const { fetchNextPage, hasNextPage } = pages;
  const runningOut = hasNextPage && index >= ids.length - 5;
  useEffect(() => {
    if (runningOut) fetchNextPage();
  }, [runningOut, fetchNextPage]);
  const finished = pages.isSuccess && !hasNextPage && index >= ids.length;
  // With `refetch` a second try would read only the pages that are there already.
  const awaited = { data: undefined, error: pages.error, refetch: fetchNextPage };
  return { awaited, ids, finished, more: hasNextPage };
}

interface RateDialogProps {
  task: TaskDetail;
  filter: ItemFilter;
  onClose(): void;
}

/** One output at a time. A key rates it and moves on, and the arrow keys go back and forth. */
export function RateDialog({ task, filter, onClose }: RateDialogProps): ReactNode {
  const [index, setIndex] = useState(0);
  const { awaited, ids, finished, more } = useQueue(task.id, filter, index);
  const [id, nextId] = [ids[index], ids[index + 1]];
  const current = useApi("get_item", id ? { id } : skipToken);
  useApi("get_item", nextId ? { id: nextId } : skipToken);

  const evalsQuery = useApiList("list_evals", { task_id: task.id });
  const evals = useExtra(evalsQuery) ?? [];
  const questions = [...evals.flatMap((evaluation) => questionsOf(evaluation, evals)), ...OVERALL];
  const [chosen] = useState(() => createPreference(`rated-score.${task.id}`, z.string().catch("")));
  const chosenId = useStore(chosen);
  const question = questions.find((other) => other.id === chosenId) ?? questions[0] ?? OVERALL[0];
  const { scale } = question.score;

  const save = useSaveRating();
  const item = current.data;
  const rating = item && myRating(item.ratings, item.output);
  const stage = useRef<HTMLDivElement>(null);
  const reason = useReason(id ?? "", item?.output ?? "", rating);

  /** It needs only the item's id, so a key that comes before the item has loaded is not lost. */
  function store(value?: number): void {
    if (!id) return;
    const score = value === undefined ? undefined : { ...question.score, value };
    // The next output shows at once. If saving fails, a toast says why and this one comes back.
    save
      .mutateAsync({ item_id: id, output: item?.output ?? undefined, score, note: reason.unsaved })
      .then(reason.saved, () => setIndex((now) => Math.min(now, index)));
  }

  function rate(value: number): void {
    store(value);
    go(1);
  }

  function saveNote(): void {
    if (rating && reason.unsaved !== undefined) store();
  }

  function go(step: number): void {
    setIndex(Math.max(0, Math.min(ids.length, index + step)));
    stage.current?.focus();
  }

  function press(key: string): void {
    const choice = RATING_CHOICES[scale].find((other) => other.key === key.toLowerCase());
    if (choice) rate(choice.value);
    if (key === "ArrowLeft") go(-1);
    if (key === "ArrowRight") go(1);
  }

  // Keys wait their turn while the evals, or the next page of the queue, are on their way.
  const [waitingKeys, setWaitingKeys] = useState<string[]>([]);
  const isReady = !evalsQuery.isPending && (id !== undefined || finished);
  const pressWaitingKey = useEffectEvent(() => {
    const [key, ...rest] = waitingKeys;
    if (key === undefined) return;
    setWaitingKeys(rest);
    press(key);
  });
  useEffect(() => {
    if (isReady) pressWaitingKey();
  }, [isReady, waitingKeys]);

  function onKeyDown(event: KeyboardEvent): void {
    const { key, target } = event;
    if (event.metaKey || event.ctrlKey || event.altKey) return;
    if (target instanceof HTMLInputElement) {
      if (key === "Enter") stage.current?.focus();
      return;
    }
    const moves = key === "ArrowLeft" || key === "ArrowRight";
    // Nothing is rated before the first output has been shown.
    if (!(moves || (key.length === 1 && key !== " " && !event.repeat)) || ids.length === 0) return;
    // The select would pick another score by these keys.
    event.preventDefault();
    setWaitingKeys((keys) => [...keys, key]);
  }

  const keys =
    scale === "five_star" ? "1 to 5" : RATING_CHOICES[scale].map(({ key }) => key.toUpperCase()).join(" or ");
  const footer = (
    <>
      {id && (
        <ReasonField
          reason={reason}
          className="w-full"
          placeholder="Enter returns to the rating shortcuts."
          disabled={!item}
          onLeave={saveNote}
        />
      )}
      <Select
        aria-label="Score"
        className="w-48"
        value={question.id}
        options={questions.map(({ id, label }) => ({ value: id, label }))}
        onChange={chosen.set}
      />
      {!finished && (
        <RatingButtons
          showKeys
          score={{ name: question.label, type: scale }}
          value={pressedFor(question, question.valueIn(rating?.values ?? []))}
          onRate={rate}
        />
      )}
      <span role="status" className="ml-auto text-muted tabular-nums">
        {id && `${formatCount(index + 1)} of ${formatCount(ids.length)}${more ? "+" : ""}`}
      </span>
      <IconButton
        data-repeatable
        icon={ChevronLeft}
        label="Previous output"
        disabled={index === 0}
        onClick={() => go(-1)}
      />
      <IconButton data-repeatable icon={ChevronRight} label="Skip this output" disabled={!id} onClick={() => go(1)} />
    </>
  );

  return (
    <Dialog
      size="large"
      title="Rate outputs"
      description={`Press ${keys} to rate and move on. The arrow keys go back or skip.`}
      footer={footer}
      onClose={onClose}
      onKeyDown={onKeyDown}
    >
      {/* Of a fixed height, so that the buttons stay under the pointer from one output to the next. */}
      <div ref={stage} data-autofocus tabIndex={-1} className="h-[54vh] outline-none">
        {finished ? (
          <EmptyState
            icon={CircleCheck}
            title={ids.length > 0 ? "That was the last one" : "No output here is left to rate"}
          >
            An eval's calibration view uses ratings to show which judge agrees with you.
          </EmptyState>
        ) : (
          <Loaded query={id ? current : awaited}>{(shown) => <RatedPair key={shown.id} item={shown} />}</Loaded>
        )}
      </div>
    </Dialog>
  );
}

function RatedPair({ item }: { item: Item }): ReactNode {
  return (
    <div className="grid min-h-full grid-cols-2 gap-4">
      <div className="grid gap-4">
        <Exhibit title="Input">
          <Value value={item.input} />
        </Exhibit>
        {item.expected !== null && (
          <Exhibit title="Expected output">
            <OutputValue text={item.expected} />
          </Exhibit>
        )}
        {Object.keys(item.metadata).length > 0 && (
          <Exhibit title="Metadata">
            <Value value={item.metadata} />
          </Exhibit>
        )}
      </div>
      <Exhibit title="Output to rate">
        <OutputValue text={item.output ?? ""} />
      </Exhibit>
    </div>
  );
}
