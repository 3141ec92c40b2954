import type { UseQueryResult } from "@tanstack/react-query";
import type { OutputOf } from "../../core/client.ts";
import { useApi } from "../api/queries.ts";

/** The models of one provider, or of all that are connected. */
export const useModels = (provider?: string): UseQueryResult<OutputOf<"list_models">> =>
  useApi("list_models", { provider, limit: 1000 }, { staleTime: 60_000 });
