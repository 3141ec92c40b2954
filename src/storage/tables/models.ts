import type { Price } from "../../core/models/model.ts";
import type { Json } from "../json.ts";

/** Whose spending a row is. There are no foreign keys to jobs or conversations: a ceiling counts deleted ones too. */
export interface Payer {
  holder_id: string;
  grant_id: string | null;
  /** The top of the grant's tree. */
  root_id: string | null;
  conversation_id: string | null;
  job_id: string | null;
  /** Whose monthly ceiling it counts against; null for the first owner, who has none. */
  person_id: string | null;
}

export interface ModelsTables {
  settings: { name: string; value: Json<unknown> };
  providers: {
    name: string;
    base_url: Json<string> | null;
    max_concurrency: number | null;
    timeout_seconds: number | null;
    /** 1 where it was saved as a built-in provider; null in rows from before this column. */
    built_in: number | null;
  };
  server_adaptations: { address: Json<string>; model: Json<string | null>; name: string };
  /** Apart from all else, so that a backup can leave it out. */
  secrets: { name: string; value: Json<string> };
  model_overrides: { model: Json<string>; price: Json<Price> | null; context_window: number | null };
  grants: {
    id: string;
    parent_id: string | null;
    root_id: string;
    usd: number | null;
    tokens: number | null;
    calls: number | null;
  };
  reservations: Payer & {
    id: string;
    usd: number;
    tokens: number;
    calls: number;
    /** 1 where all of it has been spent and only awaits settling, so that nobody waits for it. */
    firm: number;
    updated_at: number;
  };
  spend: Payer & {
    id: string;
    /** Such as `2026-01`, in UTC. Null without `person_id`. */
    month: string | null;
    usd: number;
    tokens: number;
    calls: number;
    unpriced_tokens: number;
    unpriced_calls: number;
    unconfirmed_usd: number;
    unconfirmed_tokens: number;
    unconfirmed_calls: number;
  };
}
