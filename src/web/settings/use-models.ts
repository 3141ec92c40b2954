import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { OutputOf } from "../../core/client.ts";
import { LARGEST_PAGE } from "../../core/paging.ts";
import { read } from "../api/queries.ts";

type Listing = OutputOf<"list_models">;

async function readFrom(
  cursor: string | undefined,
  provider: string | undefined,
  signal: AbortSignal,
): Promise<Listing> {
  const page = await read("list_models", { provider, cursor, limit: LARGEST_PAGE }, signal);
  if (page.next_cursor === null) return page;
  const rest = await readFrom(page.next_cursor, provider, signal);
  return { ...rest, items: [...page.items, ...rest.items] };
}

/** The models of one provider, or of all that are connected. */
export const useModels = (provider?: string): UseQueryResult<Listing> =>
  useQuery({
    queryKey: ["list_models", { provider }],
    queryFn: ({ signal }) => readFrom(undefined, provider, signal),
    staleTime: 60_000,
  });
