import { ClipboardCheck } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { plural } from "../../core/format.ts";
import { useApiList } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { me } from "../people/me.ts";
import { Page } from "../ui/page.tsx";
import { EmptyState, Loaded } from "../ui/states.tsx";

export function MyQueuesPage(): ReactNode {
  return (
    <Page
      title="Review"
      note={me().role === "rater" && <span className="max-w-48 truncate">as {me().name}</span>}
      layout="narrow"
    >
      <Loaded query={useApiList("list_my_queues", {})}>
        {(queues) =>
          queues.length === 0 ? (
            <EmptyState icon={ClipboardCheck} title="Nothing to rate">
              Queues that you are asked to rate will show here.
            </EmptyState>
          ) : (
            <ul aria-label="Your queues" className="panel divide-y divide-line overflow-hidden">
              {queues.map(({ id, task_name, question, left }) => (
                <li key={id}>
                  <Link
                    href={paths.rate(id)}
                    className="flex items-center gap-4 px-4 py-3 -outline-offset-2 hover:bg-base-200"
                  >
                    <span className="min-w-0 flex-1 wrap-anywhere">
                      <span className="block font-medium">{task_name}</span>
                      <span className="text-muted">{question}</span>
                    </span>
                    <span className="text-muted tabular-nums">{plural(left, "item")} left</span>
                  </Link>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Page>
  );
}
