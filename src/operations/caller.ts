import type { Role } from "../core/people/roles.ts";
import { type Author, Split } from "../core/schemas.ts";

/** Who is acting. An agent's `conversation_id` is null for an MCP client. */
export type Actor = { kind: "person" } | { kind: "agent"; conversation_id: string | null; project_id?: string };

export interface Rights {
  /** A person's own role. An agent has that of the person whom it works for. */
  role: Role;
  /** May call the operations whose agent policy is `deny`. */
  restrictedOperations: boolean;
  /** May call those whose policy is `approval`: a person approved this call, or consented to steps without approval. */
  approved: boolean;
  /** A person approved this very call, which some changes need even in auto mode. */
  approvedThisCall: boolean;
  /** May choose addresses, headers and request fields, and so where items and keys are sent. */
  configureEndpoints: boolean;
}

export interface Payer {
  /** Whose spending a call, and any job that it starts, is listed under. */
  account: Author;
  /** The ceiling that it spends under. */
  grantId: string | null;
  /** Whether it may spend nothing while `grantId` is null. */
  needsGrant: boolean;
}

/** All that a read needs to know about who it is for. */
export interface Viewer {
  /** The splits whose items it may see. */
  splits: Split[];
}

export interface Caller extends Viewer {
  actor: Actor;
  rights: Rights;
  payer: Payer;
}

/** Whoever holds the token. Only the HTTP server, which has checked the token, calls as this. */
export const PERSON: Caller = {
  actor: { kind: "person" },
  rights: {
    role: "owner",
    restrictedOperations: true,
    approved: true,
    approvedThisCall: true,
    configureEndpoints: true,
  },
  splits: Split.options,
  payer: { account: { kind: "person", conversation_id: null }, grantId: null, needsGrant: false },
};

/** Whetstone's own reads, such as a job's. What they find is filtered again for whoever asks about it. */
export const SYSTEM: Viewer = { splits: Split.options };

/** For text that is written into a conversation, where an agent will read it. */
export const AGENT_VIEWER: Viewer = { splits: ["train", "val"] };

export interface AgentOptions {
  conversation_id?: string | null;
  /** The project that its conversation was started in. */
  project_id?: string;
  grant_id?: string | null;
  /** A person approved this call. */
  approved?: boolean;
  /** A person consented to steps without approval. */
  autonomous?: boolean;
}

export function agentCaller(options: AgentOptions = {}): Caller {
  const { conversation_id = null, project_id, grant_id = null, approved = false, autonomous = false } = options;
  return {
    actor: { kind: "agent", conversation_id, project_id },
    rights: {
      role: "owner",
      restrictedOperations: false,
      approved: approved || autonomous,
      approvedThisCall: approved,
      configureEndpoints: false,
    },
    splits: AGENT_VIEWER.splits,
    payer: { account: { kind: "agent", conversation_id }, grantId: grant_id, needsGrant: true },
  };
}

export const authorOf = ({ actor }: Caller): Author => ({
  kind: actor.kind,
  conversation_id: actor.kind === "agent" ? actor.conversation_id : null,
});

/** The project that a call means, where it may name none. */
export const projectOf = ({ actor }: Caller, named: string | undefined): string | undefined =>
  named ?? (actor.kind === "agent" ? actor.project_id : undefined);
