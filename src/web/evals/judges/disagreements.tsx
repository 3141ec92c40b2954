import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Disagreement } from "../../../core/evals/calibration.ts";
import { plural } from "../../../core/format.ts";
import { useApiPages } from "../../api/queries.ts";
import { paths } from "../../frame/paths.ts";
import { Section } from "../../ui/page.tsx";
import { ShowMore } from "../../ui/show-more.tsx";
import { Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { excerptLine } from "../excerpt.ts";
import { ScoreBadge } from "../grid/score-badge.tsx";
import type { Reading } from "../reading.ts";

const PAGE_SIZE = 20;

export function Disagreements({ reading, count }: { reading: Reading; count: number }): ReactNode {
  const { task, score, address } = reading;
  const { eval_id, eval_config_id } = address;
  const pages = useApiPages("list_disagreements", { eval_id, eval_config_id, score: score.key, limit: PAGE_SIZE });
  const opinion = (value: number, why: string | null) => (
    <div className="flex items-start gap-2">
      <ScoreBadge value={value} scale={score} />
      <p className="line-clamp-4 text-muted wrap-anywhere">{why}</p>
    </div>
  );
  const columns: Array<Column<Disagreement>> = [
    {
      header: "Item and output",
      className: "align-top",
      cell: ({ item_id, input, output }) => (
        <RatedExcerpt href={paths.item(task.id, item_id)} input={input} output={output} />
      ),
    },
    { header: "Person", className: "w-1/5 align-top", cell: ({ human, note }) => opinion(human, note) },
    { header: "Judge", className: "w-2/5 align-top", cell: ({ judge, reason }) => opinion(judge, reason) },
  ];
  return (
    <Section
      title={plural(count, "disagreement")}
      description="Where this judge and the person differ, the largest difference first."
    >
      <Loaded query={pages}>
        {(loaded) => (
          <Table
            label="Disagreements"
            columns={columns}
            rows={loaded.flatMap(({ items }) => items)}
            rowKey={({ rating_id }) => rating_id}
          />
        )}
      </Loaded>
      <ShowMore pages={pages} />
    </Section>
  );
}

export function RatedExcerpt({ href, input, output }: Record<"href" | "input" | "output", string>): ReactNode {
  return (
    <Link href={href} className="block wrap-anywhere">
      <span className="line-clamp-2 font-medium group-hover:text-primary">{excerptLine(input)}</span>
      <span className="line-clamp-2 text-muted">{excerptLine(output)}</span>
    </Link>
  );
}
