import { SearchX, X } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { useApiList, useApiPages, useExtra } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { SearchBox, Segmented, Select } from "../../ui/fields.tsx";
import { useQueryParams } from "../../ui/query-params.ts";
import { EmptyState, ErrorNotice, Loaded } from "../../ui/states.tsx";
import { excerptLine } from "../excerpt.ts";
import { baselineOf, type Reading } from "../reading.ts";
import { CellDrawer } from "./cell-drawer.tsx";
import { ColumnsButton } from "./columns.tsx";
import { gridQuery } from "./query.ts";
import { ResultsGrid } from "./results-grid.tsx";

const PAGE_SIZE = 50;

const FILTERS = [
  { value: "", label: "Every item" },
  { value: "failures", label: "Failures" },
  { value: "errors", label: "Errors" },
  { value: "differs", label: "Differs" },
] as const;

export function ItemsView({ reading }: { reading: Reading }): ReactNode {
  const [params, setParams] = useQueryParams();
  const tags = useExtra(useApiList("list_tags", { task_id: reading.task.id })) ?? [];
  const request = { ...gridQuery(params, reading), limit: PAGE_SIZE };
  const { only, search, tag, label, answered } = request;
  const pages = useApiPages("list_item_results", request, { keepPrevious: true });
  const rows = useMemo(() => pages.data?.flatMap(({ items }) => items) ?? [], [pages.data]);
  const columns = pages.data?.[0]?.run_configs ?? [];
  const itemId = params.get("item");
  const { hasNextPage, isFetching, isError, isPlaceholderData: stale } = pages;
  const loadMore = hasNextPage && !isFetching && !isError ? pages.fetchNextPage : undefined;

  return (
    <>
      <search className="flex flex-wrap gap-2 px-6 py-2.5">
        <SearchBox
          label="Search results"
          className="w-40 max-w-72 flex-1"
          value={search ?? ""}
          onChange={(typed) => setParams({ search: typed })}
        />
        <Segmented label="Show" value={only ?? ""} options={FILTERS} onChange={(value) => setParams({ only: value })} />
        {tags.length > 0 && (
          <Select
            aria-label="Tag"
            className="w-36 truncate"
            value={tag ?? ""}
            options={[{ value: "", label: "Any tag" }, ...tags.map(({ tag }) => ({ value: tag, label: tag }))]}
            onChange={(value) => setParams({ tag: value })}
          />
        )}
        {label && (
          <Button icon={X} title="Show every label" className="max-w-56" onClick={() => setParams({ label: "" })}>
            <span className="truncate">Label: {excerptLine(label).trim() || "Empty"}</span>
          </Button>
        )}
        {answered && (
          <Button icon={X} title="Show every answer" className="max-w-56" onClick={() => setParams({ answered: "" })}>
            <span className="truncate">Answered: {excerptLine(answered).trim() || "Empty"}</span>
          </Button>
        )}
        <ColumnsButton reading={reading} />
      </search>
      <Loaded query={pages}>
        {() =>
          rows.length === 0 ? (
            <EmptyState icon={SearchX} title="No item matches">
              {only === "errors" && !search && !tag && !label && !answered
                ? "Nothing here has an error."
                : "Try other words, or fewer filters."}
            </EmptyState>
          ) : (
            <ResultsGrid
              place={JSON.stringify(request)}
              score={reading.score}
              baselineId={reading.runConfigs.length > 1 ? baselineOf(reading) : undefined}
              columns={columns}
              rows={rows}
              complete={!hasNextPage}
              stale={stale}
              onNearEnd={loadMore}
              onOpen={(item, column) => setParams({ item, column })}
            />
          )
        }
      </Loaded>
      {pages.data && <ErrorNotice error={pages.error} className="mx-6 my-2" />}
      {itemId && pages.data && (
        <CellDrawer
          reading={reading}
          itemId={itemId}
          columns={columns}
          rows={rows}
          columnId={params.get("column")}
          onMove={(item, column) => {
            setParams({ item, column });
            if (item === rows.at(-2)?.item_id) loadMore?.();
          }}
          onClose={() => setParams({ item: "", column: "" })}
        />
      )}
    </>
  );
}
