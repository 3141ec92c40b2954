import { ArrowLeft, CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { formatCount } from "../../core/format.ts";
import { paths } from "../frame/paths.ts";
import { Button } from "../ui/button.tsx";
import { Page } from "../ui/page.tsx";
import { EmptyState, ErrorState, Loading } from "../ui/states.tsx";
import { EntryForm } from "./entry-form.tsx";
import { useRatingSession } from "./use-rating-session.ts";

export function RatingPage({ queueId }: { queueId: string }): ReactNode {
  const rating = useRatingSession(queueId);
  const { session, error, next, back } = rating;
  return (
    <Page
      layout="fill"
      title={session?.queue.task_name ?? "Queue"}
      parent={{ label: "Review", href: paths.myQueues() }}
      note={session && <span role="status">{formatCount(session.queue.left)} left</span>}
    >
      {!session && (error ? <ErrorState error={error} onRetry={next} /> : <Loading />)}
      {session?.entry && (
        <EntryForm key={session.entry.number} queue={session.queue} entry={session.entry} rating={rating} />
      )}
      {session?.entry === null && (
        <EmptyState
          icon={CircleCheck}
          title="Nothing left to rate"
          action={
            <>
              {back && (
                <Button icon={ArrowLeft} onClick={back}>
                  Back
                </Button>
              )}
              <Link href={paths.myQueues()} className="btn">
                Your other queues
              </Link>
            </>
          }
        >
          All of your ratings are saved.
        </EmptyState>
      )}
    </Page>
  );
}
