import { FIRST_OWNER_ID } from "../core/people/people.ts";
import type { Role } from "../core/people/roles.ts";
import { type Author, type PersonRef, Split } from "../core/schemas.ts";

/** Whose token a call came with. `person` is absent for the first owner, who holds the server's own. */
export interface Identity {
  person?: PersonRef;
  role: Role;
}

export const FIRST_OWNER: Identity = { role: "owner" };

/** Who is acting, and for which person. An agent's `conversation_id` is null for an MCP client. */
export type Actor = Pick<Identity, "person"> &
  ({ kind: "person" } | { kind: "agent"; conversation_id: string | null; project_id?: string });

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

/** Only the HTTP server, which has checked the token, calls as a person. */
export const personCaller = ({ person, role }: Identity): Caller => ({
  actor: { kind: "person", person },
  rights: {
    role,
    restrictedOperations: true,
    approved: true,
    approvedThisCall: true,
    configureEndpoints: role === "owner",
  },
  splits: Split.options,
  payer: { account: { kind: "person", conversation_id: null, person }, grantId: null, needsGrant: false },
});

export const PERSON: Caller = personCaller(FIRST_OWNER);

/** Whetstone's own reads, such as a job's. What they find is filtered again for whoever asks about it. */
export const SYSTEM: Viewer = { splits: Split.options };

/** For text that is written into a conversation, where an agent will read it. */
export const AGENT_VIEWER: Viewer = { splits: ["train", "val"] };

export interface AgentOptions {
  /** Whom it works for. It has no right that they lack, and spends under their monthly ceiling. */
  worksFor?: Identity;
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
  const { person, role } = options.worksFor ?? FIRST_OWNER;
  return {
    actor: { kind: "agent", conversation_id, project_id, person },
    rights: {
      role,
      restrictedOperations: false,
      approved: approved || autonomous,
      approvedThisCall: approved,
      configureEndpoints: false,
    },
    splits: AGENT_VIEWER.splits,
    payer: { account: { kind: "agent", conversation_id, person }, grantId: grant_id, needsGrant: true },
  };
}

export const authorOf = ({ actor }: Caller): Author => ({
  kind: actor.kind,
  conversation_id: actor.kind === "agent" ? actor.conversation_id : null,
  person: actor.person,
});

export const identityOf = ({ actor, rights }: Caller): Identity => ({ person: actor.person, role: rights.role });

export const personIdOf = ({ actor }: Caller): string => actor.person?.id ?? FIRST_OWNER_ID;

/** As `personIdOf`, for the columns in which null is the first owner. */
export const storedPersonId = ({ actor }: Caller): string | null => actor.person?.id ?? null;

/** The project that a call means, where it may name none. */
export const projectOf = ({ actor }: Caller, named: string | undefined): string | undefined =>
  named ?? (actor.kind === "agent" ? actor.project_id : undefined);
