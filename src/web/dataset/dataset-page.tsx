import { Plus, Shuffle, Sparkles, Star, Table2, Upload } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { formatCount, humanize, plural } from "../../core/format.ts";
import { Split } from "../../core/schemas.ts";
import { variablesOf } from "../../core/workspace/prompts.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { skipToken, useApiList, useExtra } from "../api/queries.ts";
import { UnscaledRatings } from "../examples/unscaled-ratings.tsx";
import { paths } from "../frame/paths.ts";
import { useDescribePage } from "../frame/viewing.ts";
import { FollowsSuite } from "../suites/suite-notices.tsx";
import { DescribeDialog } from "../synthesis/describe-dialog.tsx";
import { Button } from "../ui/button.tsx";
import { SearchBox, Segmented, Select } from "../ui/fields.tsx";
import { MoreMenu } from "../ui/menu.tsx";
import { Page } from "../ui/page.tsx";
import { useQueryParams } from "../ui/query-params.ts";
import { EmptyState } from "../ui/states.tsx";
import { describeFilter, filterOf, type ItemFilter, SHOWN } from "./filter.ts";
import { ImportDialog } from "./import-dialog.tsx";
import { ItemDialog } from "./item-dialog.tsx";
import { ItemDrawer } from "./item-drawer.tsx";
import { ItemList } from "./item-list.tsx";
import { RateDialog } from "./rate-dialog.tsx";
import { ResplitDialog } from "./resplit-dialog.tsx";
import { exportMenuItems, useTicked, without } from "./selection.ts";

export function DatasetPage({ task }: { task: TaskDetail }): ReactNode {
  const [params, setParams] = useQueryParams();
  const [dialog, setDialog] = useState<"add" | "describe" | "import" | "rate" | "resplit" | null>(null);
  const close = () => setDialog(null);
  const filter = filterOf(params);
  const [ticked, setTicked] = useTicked(filter);
  const openItemId = params.get("item");
  const closeItem = () => setParams({ item: "" });
  const { total } = task.dataset.counts;
  // Until there are items, only a prompt can say which columns an item needs.
  const prompts = useApiList("list_prompts", total === 0 ? { task_id: task.id } : skipToken);
  const variables = variablesOf(useExtra(prompts)?.at(-1));
  const [, navigate] = useLocation();
  const plans = useExtra(useApiList("list_item_plans", { task_id: task.id })) ?? [];
  const [plan] = plans;
  const writeItems = () => (plan ? navigate(paths.itemPlan(task.id, plan.id)) : setDialog("describe"));
  useDescribePage({
    label: `Dataset of ${task.name}`,
    description: `the dataset of the task "${task.name}" (task_id ${task.id})${describeFilter(filter)}`,
  });

  const more = [
    ...exportMenuItems(task.id, filter, ticked),
    {
      label: plan ? "Open the item plan" : "Write items from a description",
      icon: Sparkles,
      separated: true,
      onSelect: writeItems,
    },
    { label: "Change the split", icon: Shuffle, onSelect: () => setDialog("resplit") },
  ];
  const actions = (
    <>
      {total > 0 && <MoreMenu label="Dataset actions" items={more} />}
      {task.dataset.with_output > 0 && (
        <Button icon={Star} onClick={() => setDialog("rate")}>
          Rate outputs
        </Button>
      )}
      <Button icon={Upload} onClick={() => setDialog("import")}>
        Import
      </Button>
      <Button variant="primary" icon={Plus} onClick={() => setDialog("add")}>
        Add example
      </Button>
    </>
  );

  return (
    <Page layout="fill" title="Dataset" note={total > 0 && plural(total, "item")} actions={actions}>
      {total === 0 ? (
        <EmptyState
          icon={Table2}
          title="No items yet"
          action={
            <>
              <Button onClick={() => setDialog("import")}>Choose a file</Button>
              <Button icon={Sparkles} onClick={writeItems}>
                {plan ? "Open the item plan" : "Write from a description"}
              </Button>
            </>
          }
        >
          An item is an input, with the right answer if you have one. Import a spreadsheet or a JSON Lines file, or add
          examples one at a time.
        </EmptyState>
      ) : (
        <>
          <FollowsSuite taskId={task.id} className="mx-6 mt-3" />
          <UnscaledRatings taskId={task.id} className="mx-6 mt-3" />
          <Filters task={task} filter={filter} hasSynthetic={plans.length > 0} />
          <ItemList
            task={task}
            filter={filter}
            ticked={ticked}
            onTick={setTicked}
            onOpen={(item) => setParams({ item })}
          />
        </>
      )}
      {openItemId && (
        <ItemDrawer
          task={task}
          itemId={openItemId}
          onDeleted={() => {
            setTicked(without(ticked, openItemId));
            closeItem();
          }}
          onClose={closeItem}
        />
      )}
      {dialog === "add" && !prompts.isLoading && <ItemDialog task={task} variables={variables} onClose={close} />}
      {dialog === "describe" && <DescribeDialog task={task} onClose={close} />}
      {dialog === "import" && <ImportDialog task={task} onClose={close} />}
      {dialog === "rate" && <RateDialog task={task} filter={filter} onClose={close} />}
      {dialog === "resplit" && <ResplitDialog task={task} onClose={close} />}
    </Page>
  );
}

function Filters({
  task,
  filter,
  hasSynthetic,
}: {
  task: TaskDetail;
  filter: ItemFilter;
  hasSynthetic: boolean;
}): ReactNode {
  const [params, setParams] = useQueryParams();
  const tags = useExtra(useApiList("list_tags", { task_id: task.id })) ?? [];
  const splits = Split.options.map((value) => ({
    value,
    label: `${humanize(value)} ${formatCount(task.dataset.counts[value])}`,
  }));
  const tagOptions = tags.map(({ tag, count }) => ({ value: tag, label: `${tag} (${formatCount(count)})` }));
  // A tag that was just taken off its last item is still what the table is filtered by.
  if (filter.tag && !tags.some(({ tag }) => tag === filter.tag))
    tagOptions.push({ value: filter.tag, label: filter.tag });
  return (
    <search className="flex flex-wrap gap-2 px-6 py-3">
      <SearchBox
        label="Search items"
        className="w-40 max-w-72 flex-1"
        value={filter.search ?? ""}
        onChange={(search) => setParams({ search })}
      />
      <Segmented
        label="Split"
        value={filter.split ?? ""}
        options={[{ value: "", label: "All" }, ...splits]}
        onChange={(split) => setParams({ split })}
      />
      {tagOptions.length > 0 && (
        <Select
          aria-label="Tag"
          className="w-40"
          value={filter.tag ?? ""}
          options={[{ value: "", label: "Any tag" }, ...tagOptions]}
          onChange={(tag) => setParams({ tag })}
        />
      )}
      {(task.dataset.with_output > 0 || filter.rated !== undefined) && (
        <Select<string>
          aria-label="Ratings"
          value={params.get("show") ?? ""}
          options={SHOWN}
          onChange={(show) => setParams({ show })}
        />
      )}
      {(hasSynthetic || filter.model_labelled) && (
        <Select
          aria-label="Labels"
          value={filter.model_labelled ? "model" : ""}
          options={[
            { value: "", label: "Any label" },
            { value: "model", label: "Model-labelled" },
          ]}
          onChange={(labels) => setParams({ labels })}
        />
      )}
    </search>
  );
}
