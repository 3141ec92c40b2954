import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { InputOf } from "../../core/client.ts";
import type { Assignment, ReviewEntry } from "../../core/reviews/queues.ts";
import { api } from "../api/client.ts";
import { refreshQueries } from "../api/queries.ts";
import { toast } from "../ui/toast.tsx";

export type Ratings = InputOf<"rate_review_entry">["ratings"];

/** A request that hangs would otherwise leave the keys dead. Every one of them is safe to send again. */
const PATIENCE_MS = 20_000;

interface Session {
  queue: Assignment;
  /** Null where nothing is left. */
  entry: ReviewEntry | null;
}

/** One rater's way through a queue. An entry stays on screen until the server has its ratings. */
export function useRatingSession(id: string) {
  const [session, setSession] = useState<Session>();
  const [answered, setAnswered] = useState<number[]>([]);
  const [status, setStatus] = useState<{ busy: boolean; error: unknown }>({ busy: false, error: null });
  const running = useRef(false);

  async function run(work: (options: { signal: AbortSignal }) => Promise<Session>): Promise<void> {
    if (running.current) return;
    running.current = true;
    setStatus({ busy: true, error: null });
    try {
      setSession(await work({ signal: AbortSignal.timeout(PATIENCE_MS) }));
      setStatus({ busy: false, error: null });
    } catch (error) {
      setStatus({ busy: false, error });
    } finally {
      running.current = false;
    }
  }

  const next = (): Promise<void> => run((options) => api.call("take_review_entry", { id }, options));
  const start = useEffectEvent(next);
  useEffect(() => void start(), []);

  const place = answered.indexOf(session?.entry?.number ?? 0);
  const previous = place === -1 ? answered.at(-1) : answered[place - 1];

  return {
    session,
    ...status,
    next,
    /** Whether the entry on screen has been rated or skipped before. */
    isRevisit: place !== -1,
    back:
      session && previous !== undefined
        ? () =>
            run(async (options) => ({
              ...session,
              entry: await api.call("get_review_entry", { id, number: previous }, options),
            }))
        : undefined,
    answer: (number: number, ratings: Ratings): Promise<void> =>
      run(async (options) => {
        const { counted } = await api.call("rate_review_entry", { id, number, ratings }, options);
        if (!counted && ratings) toast("Your rating is saved. The queue's result was fixed before it came.");
        setAnswered((numbers) => (numbers.includes(number) ? numbers : [...numbers, number]));
        refreshQueries();
        return api.call("take_review_entry", { id }, options);
      }),
  };
}

export type RatingSession = ReturnType<typeof useRatingSession>;
