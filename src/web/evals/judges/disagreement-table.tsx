import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { paths } from "../../frame/paths.ts";
import { ShowMore } from "../../ui/show-more.tsx";
import { Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { excerptLine } from "../excerpt.ts";

export const PAGE_SIZE = 20;

type RatedOutput = Record<"item_id" | "rating_id" | "input" | "output", string>;

interface DisagreementTableProps<Row> {
  label: string;
  taskId: string;
  pages: UseInfiniteQueryResult<Array<{ items: Row[] }>>;
  /** The columns after the item and its output. */
  columns: Array<Column<Row>>;
}

export function DisagreementTable<Row extends RatedOutput>({
  label,
  taskId,
  pages,
  columns,
}: DisagreementTableProps<Row>): ReactNode {
  const excerpt: Column<Row> = {
    header: "Item and output",
    className: "align-top",
    cell: ({ item_id, input, output }) => (
      <Link href={paths.item(taskId, item_id)} className="block wrap-anywhere">
        <span className="line-clamp-2 font-medium group-hover:text-primary">{excerptLine(input)}</span>
        <span className="line-clamp-2 text-muted">{excerptLine(output)}</span>
      </Link>
    ),
  };
  return (
    <>
      <Loaded query={pages}>
        {(loaded) => (
          <Table
            label={label}
            columns={[excerpt, ...columns]}
            rows={loaded.flatMap(({ items }) => items)}
            rowKey={({ rating_id }) => rating_id}
          />
        )}
      </Loaded>
      <ShowMore pages={pages} />
    </>
  );
}
