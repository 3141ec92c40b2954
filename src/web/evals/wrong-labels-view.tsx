import { CircleCheck, Users } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Link } from "wouter";
import type { SuspectItem, WrongLabels } from "../../core/evals/wrong-labels.ts";
import { formatCount, plural } from "../../core/format.ts";
import type { Item } from "../../core/workspace/items.ts";
import { api } from "../api/client.ts";
import { refreshQueries, useApi, useMutationOnce } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Scroller } from "../ui/page.tsx";
import { EmptyState, Loaded, Notice } from "../ui/states.tsx";
import { RowButton, Table } from "../ui/table.tsx";
import { toastError } from "../ui/toast.tsx";
import { Exhibit, inputLine, OutputValue, outputLine, Value } from "../ui/value.tsx";
import type { Reading } from "./reading.ts";

const LISTED = 100;

type Change = Partial<Pick<Item, "expected" | "also_accepted" | "confirmed">>;

const DECISIONS: Array<{ key: string; label: string; change(item: SuspectItem): Change }> = [
  { key: "k", label: "Keep the label", change: () => ({}) },
  { key: "c", label: "Correct it to their answer", change: ({ answer }) => ({ expected: answer, also_accepted: [] }) },
  {
    key: "a",
    label: "Accept both",
    change: ({ also_accepted, answer }) => ({ also_accepted: [...also_accepted, answer] }),
  },
];

export function WrongLabelsView({ reading }: { reading: Reading }): ReactNode {
  const { eval_id, eval_config_id, score } = reading.address;
  const query = useApi("find_wrong_labels", { eval_id, eval_config_id, score, limit: LISTED });
  return (
    <Scroller className="flex flex-col gap-4 p-6">
      <Loaded query={query}>{(found) => <Review key={eval_config_id} taskId={reading.task.id} found={found} />}</Loaded>
    </Scroller>
  );
}

function Review({ taskId, found }: { taskId: string; found: WrongLabels }): ReactNode {
  // A changed item has no results until it is run again, so one that is taken back stays only by being kept here.
  const [restored, setRestored] = useState<SuspectItem[]>([]);
  const [decided, setDecided] = useState<Array<{ item: SuspectItem; revision: number }>>([]);
  const [chosenId, setChosenId] = useState<string>();
  const isIn = (list: SuspectItem[], { item_id }: SuspectItem): boolean => list.some((it) => it.item_id === item_id);
  const done = decided.map(({ item }) => item);
  const items = [...restored, ...found.items.filter((item) => !isIn(restored, item))].filter(
    (item) => !isIn(done, item),
  );
  const at = Math.max(
    0,
    items.findIndex(({ item_id }) => item_id === chosenId),
  );
  const [current, last] = [items[at], decided.at(-1)];

  const save = useMutationOnce({
    mutationFn: ({ item, revision, change }: { item: SuspectItem; revision: number; change: Change }) =>
      api.call("update_item", { id: item.item_id, if_revision: revision, ...change }),
    onSuccess({ revision, confirmed }, { item }) {
      if (confirmed) setDecided([...decided, { item, revision }]);
      else {
        setDecided(decided.slice(0, -1));
        setRestored([{ ...item, revision }, ...restored.filter((it) => it.item_id !== item.item_id)]);
      }
      setChosenId((confirmed ? items[at + 1] : item)?.item_id);
    },
    onError(error, { item }) {
      setRestored(restored.filter((it) => it.item_id !== item.item_id));
      toastError(error);
    },
    onSettled: () => void refreshQueries(),
  });

  const actions = [
    ...DECISIONS.map(({ key, label, change }) => ({
      key,
      label,
      run:
        current &&
        (() =>
          save.mutate({ item: current, revision: current.revision, change: { ...change(current), confirmed: true } })),
    })),
    { key: "s", label: "Skip", run: items.length > 1 && (() => setChosenId(items[(at + 1) % items.length]?.item_id)) },
    {
      key: "u",
      label: "Undo",
      run:
        last &&
        (() =>
          save.mutate({
            ...last,
            change: { expected: last.item.expected, also_accepted: last.item.also_accepted, confirmed: false },
          })),
    },
  ];

  useEffect(() => {
    function onKey({ key, target, repeat, ctrlKey, metaKey, altKey }: KeyboardEvent): void {
      const isTyping =
        target instanceof Element && target.closest("input, textarea, select, dialog, [role=menu], [contenteditable]");
      const run = actions.find((action) => action.key === key.toLowerCase())?.run;
      if (run && !(isTyping || repeat || ctrlKey || metaKey || altKey || save.isPending)) run();
    }
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  });

  const buttons = (
    <div className="flex flex-wrap gap-2">
      {actions.map(({ key, label, run }) =>
        current || run ? (
          <Button key={key} aria-keyshortcuts={key} disabled={!run} onClick={() => run && !save.isPending && run()}>
            {label}
            <kbd aria-hidden className="text-xs text-muted">
              {key.toUpperCase()}
            </kbd>
          </Button>
        ) : null,
      )}
    </div>
  );
  const rerun = decided.some(({ item, revision }) => revision !== item.revision) && (
    <Notice>Run the eval again to score the changed items. Their stored outputs are reused.</Notice>
  );

  if (!current) {
    const isUnasked = found.compared === 0 && decided.length === 0;
    return (
      <>
        {rerun}
        <EmptyState
          icon={isUnasked ? Users : CircleCheck}
          title={isUnasked ? "Nothing to compare yet" : "No suspect labels"}
          action={last && buttons}
        >
          {isUnasked
            ? "Run two or more run configs on train or val. Where all give the same answer and the label says otherwise, the label may be wrong."
            : "There is no unconfirmed train or val item on which every run config gives the same wrong answer."}
        </EmptyState>
      </>
    );
  }
  return (
    <>
      <p role="status" className="text-muted">
        {plural(items.length + found.total - found.items.length, "item")} on which every run config gives the same
        answer, and the label another. Test items are left out, so that test stays a fair measure.
      </p>
      <section aria-label="Item to check" className="panel flex flex-col gap-4 p-4">
        <Exhibit
          capped
          title="Input"
          aside={
            <Link href={paths.item(taskId, current.item_id)} className="text-link">
              Open the item
            </Link>
          }
        >
          <Value value={current.input} />
        </Exhibit>
        <div className="grid grid-cols-2 gap-4">
          <Exhibit capped title="Label" aside={current.synthetic && <Badge tone="warning">Model-labelled</Badge>}>
            <OutputValue text={[current.expected, ...current.also_accepted].join("\n")} />
          </Exhibit>
          <Exhibit
            capped
            title={`Answer of all ${formatCount(current.run_configs)} run configs, on ${plural(current.models, "model")}`}
          >
            <OutputValue text={current.answer} />
          </Exhibit>
        </div>
        {buttons}
      </section>
      {rerun}
      <Table
        label="Suspect items"
        rows={items}
        rowKey={({ item_id }) => item_id}
        currentKey={current.item_id}
        columns={[
          {
            header: "Input",
            cell: (item) => <RowButton onClick={() => setChosenId(item.item_id)}>{inputLine(item.input)}</RowButton>,
          },
          { header: "Label", className: "w-1/5 truncate", cell: ({ expected }) => outputLine(expected) },
          { header: "Their answer", className: "w-1/5 truncate", cell: ({ answer }) => outputLine(answer) },
          { header: "Split", className: "w-20", cell: ({ split }) => split },
        ]}
      />
    </>
  );
}
