import { type ReactNode, useEffect } from "react";
import { Link } from "wouter";
import { humanize } from "../../core/format.ts";
import type { Job, JobError } from "../../core/jobs/job.ts";
import { skipToken, useApi, useApiPages } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { Badge } from "../ui/badge.tsx";
import { Section } from "../ui/page.tsx";
import { ShowMore } from "../ui/show-more.tsx";
import { Loaded } from "../ui/states.tsx";
import { inputLine } from "../ui/value.tsx";

const PAGE_SIZE = 20;
const STAGES = new Map([
  ["generate", "Generating"],
  ["judge", "Judging"],
]);

export function ErrorLog({ job }: { job: Job }): ReactNode {
  const pages = useApiPages("list_job_errors", { id: job.id, limit: PAGE_SIZE });
  const errors = pages.data?.flatMap((page) => page.items) ?? [];

  // A running job adds errors without changing its status, which is all that refreshes a page by itself.
  const { refetch, hasNextPage, isSuccess } = pages;
  const unseen = isSuccess && !hasNextPage ? job.progress.error - errors.length : 0;
  useEffect(() => {
    if (unseen !== 0) refetch();
  }, [unseen, refetch]);

  return (
    <Section
      title="Error log"
      description="Faults of the provider or the judge. They count in no score, and can be retried."
    >
      <Loaded query={pages}>
        {() => (
          <ul className="panel divide-y divide-line">
            {errors.map((error, index) => (
              <ErrorRow key={index} error={error} />
            ))}
          </ul>
        )}
      </Loaded>
      <ShowMore pages={pages} />
    </Section>
  );
}

function ErrorRow({ error }: { error: JobError }): ReactNode {
  const item = useApi("get_item", error.item_id ? { id: error.item_id } : skipToken, { staleTime: Infinity });
  return (
    <li className="flex flex-col gap-1 px-3 py-2.5">
      <div className="flex items-center gap-2">
        {item.data ? (
          <Link
            href={paths.item(item.data.task_id, item.data.id)}
            className="flex-1 truncate font-medium hover:text-primary"
          >
            {inputLine(item.data.input)}
          </Link>
        ) : (
          <span className="flex-1 text-muted">
            {error.item_id && (item.error ? "An item that can't be read" : "Loading…")}
          </span>
        )}
        {error.repeat > 0 && <Badge>{`Repeat ${error.repeat + 1}`}</Badge>}
        <Badge>{STAGES.get(error.stage) ?? humanize(error.stage)}</Badge>
      </div>
      <p className="verbatim text-error">{error.message}</p>
      {error.replies && error.replies.length > 0 && (
        <details>
          <summary className="w-fit text-muted">What the judge replied</summary>
          {error.replies.map((reply, index) => (
            <p key={index} className="verbatim mt-1 rounded-field bg-base-200 px-2 py-1 font-mono text-xs">
              {reply}
            </p>
          ))}
        </details>
      )}
    </li>
  );
}
