import { useInfiniteQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, CircleCheck } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import type { Score } from "../../core/evals/scores.ts";
import { formatCount } from "../../core/format.ts";
import { type Item, OVERALL_SCORE, type Rating } from "../../core/workspace/items.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { read, skipToken, useApi, useApiMutation } from "../api/queries.ts";
import { RATING_CHOICES, RatingButtons } from "../examples/rating.tsx";
import { ReasonField, useReason } from "../examples/reason-field.tsx";
import { IconButton } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Select } from "../ui/fields.tsx";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { Exhibit, OutputValue, Value } from "../ui/value.tsx";
import type { ItemFilter } from "./filter.ts";
import { useTaskScores } from "./task-scores.ts";

const OVERALL: [Score, Score] = [
  { key: OVERALL_SCORE, name: "Overall, pass or fail", type: "pass_fail" },
  { key: OVERALL_SCORE, name: "Overall, in stars", type: "five_star" },
];

/** The items to rate, as they were when each page was read: one that has just been rated stays, to go back to. */
function useQueue(task_id: string, filter: ItemFilter, index: number) {
  const input = { task_id, ...filter, rated: filter.rated ?? false, has_output: true };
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

  const scores = [...(useTaskScores(task.id) ?? []), ...OVERALL];
  const [scoreName, setScoreName] = useState<string>();
  const score = scores.find(({ name }) => name === scoreName) ?? scores[0] ?? OVERALL[0];
  const save = useApiMutation("rate_output");
  const item = current.data;
  const rating = item?.ratings.find(({ output }) => output === item.output);
  const stage = useRef<HTMLDivElement>(null);
  const reason = useReason(id ?? "", rating);
  const note = reason.text;

  function store(values: Rating["scores"]): void {
    if (!item || item.output === null) return;
    // The next output shows at once. If saving fails, a toast says why and this one comes back.
    save.mutateAsync({ item_id: item.id, output: item.output, scores: values, note }).catch(() => setIndex(index));
  }

  function rate(value: number): void {
    if (!item) return;
    store({ ...rating?.scores, [score.key]: value });
    go(1);
  }

  function saveNote(): void {
    if (rating && note !== rating.note) store(rating.scores);
  }

  function go(step: number): void {
    setIndex(Math.max(0, Math.min(ids.length, index + step)));
    stage.current?.focus();
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.metaKey || event.ctrlKey || event.altKey || event.target instanceof HTMLSelectElement) return;
    if (event.target instanceof HTMLInputElement) {
      if (event.key === "Enter") stage.current?.focus();
      return;
    }
    const choice = RATING_CHOICES[score.type].find(({ key }) => key === event.key.toLowerCase());
    if (choice && !event.repeat) rate(choice.value);
    if (event.key === "ArrowLeft") go(-1);
    if (event.key === "ArrowRight") go(1);
  }

  const keys =
    score.type === "five_star" ? "1 to 5" : RATING_CHOICES[score.type].map(({ key }) => key.toUpperCase()).join(" or ");
  const footer = (
    <>
      {id && (
        <ReasonField
          reason={reason}
          className="w-full"
          placeholder="Saved with your rating. Enter goes back to the keys."
          onLeave={saveNote}
        />
      )}
      <Select
        aria-label="Score"
        className="w-48"
        value={score.name}
        options={scores.map(({ name }) => ({ value: name, label: name }))}
        onChange={setScoreName}
      />
      {!finished && <RatingButtons showKeys score={score} value={rating?.scores[score.key]} onRate={rate} />}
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
