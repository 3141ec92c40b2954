import type { Role } from "../../core/people/roles.ts";
import type { Budget } from "../../core/schemas.ts";
import type { Json } from "../json.ts";

export interface PeopleTables {
  /** A revoked person keeps their row, so that what they made keeps its name. The first owner has one once named. */
  people: {
    id: string;
    number: number;
    name: Json<string>;
    role: Role;
    /** SHA-256 of their token. Null for the first owner, and once revoked. */
    token_hash: string | null;
    monthly_ceiling: Json<Budget> | null;
    revoked_at: number | null;
  };
}
