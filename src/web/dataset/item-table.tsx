import { Sparkles } from "lucide-react";
import type { ReactNode } from "react";
import type { Schemas } from "../../core/client.ts";
import { OVERALL_SCORE } from "../../core/workspace/ratings.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { RatingBadge } from "../examples/rating.tsx";
import { Badge } from "../ui/badge.tsx";
import { inputLine, outputLine } from "../ui/value.tsx";

type ListedItem = Schemas["ListedItem"];

interface ItemTableProps {
  task: TaskDetail;
  items: ListedItem[];
  selected: ReadonlySet<string>;
  onSelect(ids: Set<string>): void;
  onOpen(id: string): void;
}

export function ItemTable({ task, items, selected, onSelect, onOpen }: ItemTableProps): ReactNode {
  const hasExpected = task.dataset.with_expected > 0;
  const hasOutput = task.dataset.with_output > 0;
  const hasTags = items.some(({ tags }) => tags.length > 0);
  const hasRatings = hasOutput || items.some(({ rated }) => rated);
  // Where there is room for only one of the two, it is the one that this page has more of.
  const filled = (field: "expected" | "output"): number => items.filter((item) => item[field] !== null).length;
  const spare = hasExpected && hasOutput && (filled("output") > filled("expected") ? "expected" : "output");
  const ifNarrow = (field: "expected" | "output"): string => (field === spare ? "@max-5xl:hidden" : "");

  function setSelected(some: ListedItem[], on: boolean): void {
    const next = new Set(selected);
    for (const { id } of some) on ? next.add(id) : next.delete(id);
    onSelect(next);
  }
  const box = (label: string, some: ListedItem[]) => (
    <input
      type="checkbox"
      aria-label={label}
      className="block size-4 accent-primary"
      checked={some.length > 0 && some.every(({ id }) => selected.has(id))}
      onChange={(event) => setSelected(some, event.target.checked)}
    />
  );

  return (
    <table aria-label="Items" className="table table-fixed rounded-none">
      <thead className="sticky top-0 z-10 bg-base-200">
        <tr>
          <td className="w-11 pr-0 pl-6">{box("Select this page", items)}</td>
          <th scope="col">Input</th>
          {hasExpected && (
            <th scope="col" className={`w-1/4 ${ifNarrow("expected")}`}>
              Expected output
            </th>
          )}
          {hasOutput && (
            <th scope="col" className={`w-1/4 ${ifNarrow("output")}`}>
              Logged output
            </th>
          )}
          {hasTags && (
            <th scope="col" className="w-32 @4xl:w-48">
              Tags
            </th>
          )}
          {hasRatings && (
            <th scope="col" className="w-20">
              Rating
            </th>
          )}
          <th scope="col" className="w-20">
            Split
          </th>
        </tr>
      </thead>
      <tbody>
        {items.map((item, index) => (
          <tr key={item.id} className="relative hover:bg-base-200 has-checked:bg-primary/8">
            <td className="relative z-1 pr-0 pl-6">{box(`Select row ${index + 1}`, [item])}</td>
            <td>
              {/* The button reaches over the whole row. */}
              <button
                type="button"
                className="block w-full truncate text-left after:absolute after:inset-0"
                onClick={() => onOpen(item.id)}
              >
                {inputLine(item.input)}
              </button>
            </td>
            {hasExpected && (
              <td className={`truncate text-muted ${ifNarrow("expected")}`}>
                {item.synthetic && !item.confirmed && (
                  <Sparkles
                    role="img"
                    aria-label="Model-written and model-labelled"
                    className="mr-1.5 inline align-[-2px]"
                  />
                )}
                {[item.expected, ...item.also_accepted].map(outputLine).join(" · ")}
              </td>
            )}
            {hasOutput && <td className={`truncate text-muted ${ifNarrow("output")}`}>{outputLine(item.output)}</td>}
            {hasTags && (
              <td>
                <Tags tags={item.tags} />
              </td>
            )}
            {hasRatings && (
              <td>
                <div className="flex">
                  <Rated item={item} />
                </div>
              </td>
            )}
            <td className="text-muted">{item.split}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Tags({ tags: [first, ...others] }: { tags: string[] }): ReactNode {
  if (first === undefined) return null;
  return (
    <div className="flex items-center gap-1">
      <span className="flex min-w-0">
        <Badge>{first}</Badge>
      </span>
      {others.length > 0 && <span className="text-xs text-muted">+{others.length}</span>}
    </div>
  );
}

/** The overall score where there is one, or else the first. */
function Rated({ item }: { item: ListedItem }): ReactNode {
  const values = item.rating?.values ?? [];
  const shown = values.find(({ key }) => key === OVERALL_SCORE) ?? values[0];
  if (!shown) return item.rated && <Badge>Rated</Badge>;
  return <RatingBadge value={shown.value} type={shown.scale} />;
}
