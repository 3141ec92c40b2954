import type { ReactNode } from "react";
import type { Disagreement } from "../../../core/evals/calibration.ts";
import { plural } from "../../../core/format.ts";
import { useApiPages } from "../../api/queries.ts";
import { Section } from "../../ui/page.tsx";
import type { Column } from "../../ui/table.tsx";
import { ScoreBadge } from "../grid/score-badge.tsx";
import type { Reading } from "../reading.ts";
import { DisagreementTable, PAGE_SIZE } from "./disagreement-table.tsx";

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
    { header: "Person", className: "w-1/5 align-top", cell: ({ human, note }) => opinion(human, note) },
    { header: "Judge", className: "w-2/5 align-top", cell: ({ judge, reason }) => opinion(judge, reason) },
  ];
  return (
    <Section
      title={plural(count, "disagreement")}
      description="Where this judge and the person differ, the largest difference first."
    >
      <DisagreementTable label="Disagreements" taskId={task.id} pages={pages} columns={columns} />
    </Section>
  );
}
