import type { Usage } from "../core/models/model.ts";
import type { Amount } from "./spending/amount.ts";

/** A provider that asks for a longer wait than this is not waited for. */
const LONGEST_WAIT_MS = 5 * 60_000;

export type FailureKind =
  /** A 5xx, a timeout or a broken stream. */
  | "transient"
  /** A 429 that passes with time. */
  | "rate_limited"
  /** No connection could be made. */
  | "unreachable"
  | "bad_key"
  /** The account's quota or credit is spent, or a limit of its plan forbids the request. No short wait helps. */
  | "quota"
  /** The provider is not set up, or has no such model. */
  | "unavailable"
  /** The request is larger than the model's window. */
  | "overflow"
  /** The provider refuses this request, and would again. */
  | "bad_request"
  /** A grant's ceiling is near, or can't bound this model. Nothing was sent, or the reply was cut off for its sake. */
  | "budget";

const PASSES_WITH_TIME = new Set<FailureKind>(["transient", "rate_limited", "unreachable"]);

export interface FailureDetails {
  status?: number;
  /** How long the provider asked to be left alone. */
  retryAfterMs?: number;
  /** For `overflow`: the window, where it is known. */
  window?: number;
  /** For `budget`: the grant that has to be raised, which may be above the account's own. */
  grantId?: string;
  /** For `budget`: it is a person's monthly ceiling or role that refuses, which no grant can lift. */
  needsOwner?: boolean;
  /** For `budget`: the worst case that didn't fit. */
  need?: Amount;
  /** For `budget`: the most that could still fit under that grant. */
  left?: Amount;
  /** What the provider reported beside its error. */
  usage?: Usage;
  /** Whether the provider may have charged for more than it reported. */
  billable?: boolean;
  /** The call reached its deadline. */
  timedOut?: boolean;
}

/** Why a model call failed. The message is the provider's own text where it gave one, and never holds a key. */
export class ModelFailure extends Error {
  override readonly name = "ModelFailure";

  constructor(
    readonly kind: FailureKind,
    message: string,
    readonly details: FailureDetails = {},
  ) {
    super(message);
  }

  /** Whether the same request may succeed after a short wait. */
  get retryable(): boolean {
    return PASSES_WITH_TIME.has(this.kind) && !this.needsUser;
  }

  /** Whether every other request to this model would fail too, until a person acts or a long wait is over. */
  get needsUser(): boolean {
    if (PASSES_WITH_TIME.has(this.kind)) return (this.details.retryAfterMs ?? 0) > LONGEST_WAIT_MS;
    return this.kind === "bad_key" || this.kind === "quota" || this.kind === "unavailable" || this.kind === "budget";
  }
}
