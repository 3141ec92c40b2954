import type { ReactNode } from "react";
import { Link } from "wouter";
import type { InputOf } from "../../../core/client.ts";
import { formatCount, plural } from "../../../core/format.ts";
import { useApi } from "../../api/queries.ts";
import { Section } from "../../ui/page.tsx";
import { ErrorNotice, Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { excerptLine } from "../excerpt.ts";

const EXAMPLES = 3;
const MOST_CONFUSIONS = 5;

const CONFUSION_COLUMNS: Array<Column<{ expected: string; answered: string; count: number }>> = [
  { header: "Expected", className: "truncate", cell: ({ expected }) => excerptLine(expected) },
  { header: "Answered", className: "truncate", cell: ({ answered }) => excerptLine(answered) },
  { header: "Items", className: "w-20 text-right tabular-nums", cell: ({ count }) => formatCount(count) },
];

/** The wrong answers that a run config gives again and again. */
export function Confusions({ request }: { request: InputOf<"get_failure_digest"> }): ReactNode {
  const { data, error } = useApi("get_failure_digest", { ...request, limit: 0 });
  const repeated = data?.confusions.filter(({ count }) => count > 1).slice(0, MOST_CONFUSIONS) ?? [];
  if (repeated.length === 0) return <ErrorNotice error={error} />;
  return (
    <Section title="Most confused labels">
      <Table
        label="Most confused labels"
        columns={CONFUSION_COLUMNS}
        rows={repeated}
        rowKey={({ expected, answered }) => `${expected}\n${answered}`}
      />
    </Section>
  );
}

interface WinsAndLossesProps {
  request: InputOf<"get_wins_and_losses">;
  hrefOf(itemId: string): string;
}

export function WinsAndLosses({ request, hrefOf }: WinsAndLossesProps): ReactNode {
  const query = useApi("get_wins_and_losses", { ...request, limit: EXAMPLES });
  return (
    <Loaded query={query}>
      {({ wins, losses }) =>
        [
          { title: plural(wins.count, "win"), ...wins },
          { title: plural(losses.count, "loss", "losses"), ...losses },
        ]
          .filter(({ count }) => count > 0)
          .map(({ title, count, examples }) => (
            <Section key={title} title={count > examples.length ? `${examples.length} of ${title}` : title}>
              <ul className="panel divide-y divide-line overflow-hidden">
                {examples.map(({ item_id, input, baseline, candidate }) => (
                  <li key={item_id}>
                    <Link
                      href={hrefOf(item_id)}
                      className="grid grid-cols-[max-content_minmax(0,1fr)] gap-x-3 px-3 py-2 -outline-offset-2 hover:bg-base-200"
                    >
                      <span className="col-span-2 truncate font-medium">{excerptLine(input)}</span>
                      <span className="text-muted">Baseline</span>
                      <span className="truncate">{excerptLine(baseline.output)}</span>
                      <span className="text-muted">This one</span>
                      <span className="truncate">{excerptLine(candidate.output)}</span>
                    </Link>
                  </li>
                ))}
              </ul>
            </Section>
          ))
      }
    </Loaded>
  );
}
