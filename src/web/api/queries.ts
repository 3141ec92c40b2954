import {
  keepPreviousData,
  QueryClient,
  replaceEqualDeep,
  type SkipToken,
  skipToken,
  type UseInfiniteQueryResult,
  type UseMutationOptions,
  type UseMutationResult,
  type UseQueryResult,
  useInfiniteQuery,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { ApiError, type InputOf, type OperationName, type OutputOf } from "../../core/client.ts";
import { allOf, LARGEST_PAGE, type Page } from "../../core/paging.ts";
import { toastError } from "../ui/toast.tsx";
import { api } from "./client.ts";

export { skipToken };

const READ_TIMEOUT_MS = 10_000;
const SCAN_TIMEOUT_MS = 120_000;
/** These read every item of a task or trace of a project, which takes a while where there are very many. */
const SCANS: OperationName[] = [
  "get_leaderboard",
  "get_results",
  "list_item_results",
  "get_failure_digest",
  "get_wins_and_losses",
  "find_wrong_labels",
  "get_job_result",
  "estimate_eval",
  "estimate_optimisation",
  "count_items",
  "list_traces",
  "count_traces",
];
const REFRESH_GAP_MS = 750;

// The server is usually on this machine, so whether the browser is online says nothing about it.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { networkMode: "always", retry: false, staleTime: 2_000 },
    mutations: { networkMode: "always" },
  },
});

/** Calls an operation that changes nothing, and gives up if the server is silent. */
export async function read<N extends OperationName>(
  name: N,
  input: InputOf<N>,
  signal: AbortSignal,
): Promise<OutputOf<N>> {
  const patience = SCANS.includes(name) ? SCAN_TIMEOUT_MS : READ_TIMEOUT_MS;
  const timeout = AbortSignal.timeout(patience);
  try {
    return await api.call(name, input, { signal: AbortSignal.any([signal, timeout]) });
  } catch (error) {
    if (!signal.aborted) console.warn(`Reading ${name} failed`, error);
    if (timeout.aborted)
      throw new ApiError(0, "timeout", `The server did not answer within ${patience / 1000} seconds.`);
    throw error;
  }
}

export interface ReadOptions {
  /** Goes on showing the last answer while a changed input loads, as a filtered table should. */
  keepPrevious?: boolean;
  /** `Infinity` for what never changes, which is then left out of every refresh. */
  staleTime?: number;
}

const queryOptions = ({ keepPrevious, staleTime }: ReadOptions) => ({
  ...(keepPrevious && { placeholderData: keepPreviousData }),
  ...(staleTime !== undefined && { staleTime: staleTime === Infinity ? ("static" as const) : staleTime }),
});

export function useApi<N extends OperationName>(
  name: N,
  input: InputOf<N> | SkipToken,
  options: ReadOptions = {},
): UseQueryResult<OutputOf<N>> {
  return useQuery<OutputOf<N>>({
    queryKey: [name, input === skipToken ? null : input],
    queryFn: input === skipToken ? skipToken : ({ signal }) => read(name, input, signal),
    ...queryOptions(options),
  });
}

type ListingName = { [N in OperationName]: OutputOf<N> extends Page<unknown> ? N : never }[OperationName];
type PageOf<N extends ListingName> = OutputOf<N> & Page<EntryOf<N>>;
export type EntryOf<N extends ListingName> = OutputOf<N> extends { items: Array<infer Entry> } ? Entry : never;

// TypeScript can't work out, for a name that is still generic, what `ListingName` has already established.
const readPage = read as <N extends ListingName>(name: N, input: InputOf<N>, signal: AbortSignal) => Promise<PageOf<N>>;

/** A listing that grows a page at a time with `fetchNextPage`. Its data is the pages so far. */
export function useApiPages<N extends ListingName>(
  name: N,
  input: InputOf<N> | SkipToken,
  options: ReadOptions = {},
): UseInfiniteQueryResult<OutputOf<N>[]> {
  return useInfiniteQuery<PageOf<N>, Error, OutputOf<N>[], unknown[], string | undefined>({
    queryKey: [name, input === skipToken ? null : input, "pages"],
    queryFn:
      input === skipToken
        ? skipToken
        : ({ signal, pageParam }) => readPage(name, { ...input, cursor: pageParam }, signal),
    initialPageParam: undefined,
    getNextPageParam: (page) => page.next_cursor,
    select: (data) => data.pages,
    ...queryOptions(options),
  });
}

/** Every entry of a listing that stays short, such as a project's tasks. */
export function useApiList<N extends ListingName>(
  name: N,
  input: InputOf<N> | SkipToken,
): UseQueryResult<EntryOf<N>[]> {
  const readAll = (first: InputOf<N>, signal: AbortSignal): Promise<EntryOf<N>[]> =>
    allOf((cursor) => readPage(name, { ...first, cursor, limit: LARGEST_PAGE }, signal));
  return useQuery({
    queryKey: [name, input === skipToken ? null : input, "all"],
    queryFn: input === skipToken ? skipToken : ({ signal }) => readAll(input, signal),
  });
}

/**
 * The data of a read that only adds to a page, and so has no place there for its error. A failure is a toast, unless
 * the thing has been deleted or the token is refused, which the page itself finds out.
 */
export function useExtra<Data>({ data, error }: UseQueryResult<Data>): Data | undefined {
  const isExpected = error instanceof ApiError && [401, 404].includes(error.status);
  const failure = data === undefined && !isExpected ? error : null;
  useEffect(() => {
    if (failure) toastError(`Part of this page could not be loaded. ${failure.message}`);
  }, [failure]);
  return data;
}

export interface WriteOptions<Input, Output> {
  onSuccess?(output: Output, input: Input): void;
  /** The caller shows `error` itself, as a form does. Otherwise, or once the caller is gone, a failure is a toast. */
  inlineError?: boolean;
}

/**
 * `useMutation` that can't fire twice: a call that repeats the one still running shares its result. `isPending` can't
 * guard against that, because it only changes at a later render. Use this directly only for work that changes nothing on screen.
 */
export function useMutationOnce<Input, Output>(
  options: UseMutationOptions<Output, Error, Input>,
): UseMutationResult<Output, Error, Input> {
  const mutation = useMutation(options);
  const running = useRef<{ input: unknown; result: Promise<Output> }>(undefined);
  const mutateAsync: typeof mutation.mutateAsync = (...call) => {
    const [input] = call;
    const last = running.current;
    if (last && replaceEqualDeep(last.input, input) === last.input) return last.result;
    const result = mutation.mutateAsync(...call).finally(() => {
      if (running.current?.result === result) running.current = undefined;
    });
    running.current = { input, result };
    return result;
  };
  // As with `useMutation`, a failure of `mutate` goes to `error` and `onError`.
  const mutate: typeof mutation.mutate = (...call) => void mutateAsync(...call).catch(() => {});
  return { ...mutation, mutate, mutateAsync };
}

/** Any work that writes. It can't fire twice, and stays pending until what is on screen has been read again. */
export function useWrite<Input, Output>(
  work: (input: Input) => Promise<Output>,
  { onSuccess, inlineError }: WriteOptions<Input, Output> = {},
): UseMutationResult<Output, Error, Input> {
  const onScreen = useRef(false);
  useEffect(() => {
    onScreen.current = true;
    return () => {
      onScreen.current = false;
    };
  }, []);
  return useMutationOnce({
    mutationFn: work,
    async onSuccess(output, input) {
      onSuccess?.(output, input);
      // A page that `onSuccess` leaves goes first, so that nothing asks for what was just deleted.
      await delay(0);
      await queryClient.invalidateQueries();
    },
    onError(error) {
      if (!inlineError || !onScreen.current) toastError(error);
    },
  });
}

export const useApiMutation = <N extends OperationName>(
  name: N,
  options?: WriteOptions<InputOf<N>, OutputOf<N>>,
): UseMutationResult<OutputOf<N>, Error, InputOf<N>> => useWrite((input) => api.call(name, input), options);

/** For an upload or an import: it is cancelled when its dialog closes, and `onCancelled` is then told. */
export function useCancellable<Input, Output>(
  work: (input: Input, signal: AbortSignal) => Promise<Output>,
  { onSuccess, onCancelled }: { onSuccess?(output: Output): void; onCancelled?(): void } = {},
): UseMutationResult<Output, Error, Input> {
  const closed = useRef<AbortSignal>(AbortSignal.abort());
  useEffect(() => {
    const controller = new AbortController();
    closed.current = controller.signal;
    return () => controller.abort();
  }, []);
  return useMutationOnce({
    mutationFn: (input) => work(input, closed.current),
    onSuccess,
    onError: () => closed.current.aborted && onCancelled?.(),
    // After a cancellation too, which may have come just too late.
    onSettled: () => void refreshQueries(),
  });
}

const delay = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

let refreshing = false;
let refreshWanted = false;

/** Reads again what is on screen, because someone else changed something. A burst of calls causes few reads. */
export async function refreshQueries(): Promise<void> {
  refreshWanted = true;
  if (refreshing) return;
  refreshing = true;
  while (refreshWanted) {
    refreshWanted = false;
    // Invalidating restarts a read only if it has had an answer before. A first one may be bringing the old state.
    const firstReads = queryClient
      .getQueryCache()
      .findAll({ fetchStatus: "fetching", predicate: ({ state }) => state.data === undefined });
    await queryClient.invalidateQueries();
    await queryClient.invalidateQueries({ predicate: (query) => firstReads.includes(query) });
    await delay(REFRESH_GAP_MS);
  }
  refreshing = false;
}
