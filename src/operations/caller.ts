import type { Author } from "../core/schemas.ts";

export interface AgentCaller {
  kind: "agent";
  /** Null for an MCP client. */
  conversation_id: string | null;
  /** The project that its conversation was started in. */
  project_id?: string;
  /** What the call, and any job that it starts, is charged to. An agent without a grant can't spend. */
  grant_id: string | null;
  /** Whether a person approved this call, or consented to steps without approval. */
  approved: boolean;
}

export type Caller = { kind: "person" } | AgentCaller;

export const PERSON: Caller = { kind: "person" };

export const authorOf = (caller: Caller): Author => ({
  kind: caller.kind,
  conversation_id: caller.kind === "agent" ? caller.conversation_id : null,
});

/** The project that a call means, where it may name none. */
export const projectOf = (caller: Caller, named: string | undefined): string | undefined =>
  named ?? (caller.kind === "agent" ? caller.project_id : undefined);
