import { useMemo } from "react";
import { isWorking } from "../../core/conversation/control.ts";
import { initialState } from "../../core/conversation/state.ts";
import type { Conversation } from "../../core/conversation/summary.ts";
import { Id } from "../../core/ids.ts";
import { isActive, isJobOf } from "../../core/jobs/job.ts";
import { mainOf, subagentsOf, useConversations, useSubagents } from "../live/conversations.ts";
import { useLiveJobs } from "../live/index.tsx";
import { outbox } from "../live/outbox.ts";
import { type Transcript, useTranscripts } from "../live/transcripts.ts";
import { useStore } from "../ui/store.ts";
import { type Names, namesIn } from "./transcript/names.ts";

/** How many of the latest sub-agents are loaded before their tab is picked, so that switching is instant. */
const PRELOADED = 16;

export const UNSTARTED: Transcript = { state: initialState(), received: new Set() };

/** The open conversation, together with its parents and its sub-agents. */
export interface Family {
  /** Undefined for a new conversation. */
  id: string | undefined;
  /** Undefined while it loads. */
  transcript: Transcript | "gone" | undefined;
  summary: Conversation | undefined;
  /** Of all that any of them has touched. */
  names: Names;
  /** The conversation of the Main tab, which may be the open one. */
  main: { id: string; summary: Conversation | undefined; transcript: Transcript | undefined } | undefined;
  /** Main's sub-agents, and theirs. */
  subagents: Conversation[];
  atWork: AtWork;
}

/** How many sub-agents and jobs work for the open conversation. */
export interface AtWork {
  subagents: number;
  jobs: number;
}

export function useFamily(id: string | undefined): Family {
  const conversations = useConversations();
  const unsent = useStore(outbox).filter(({ conversation_id }) => conversation_id === id);
  // A mistyped address would make the server refuse the tab's whole stream.
  const impossible = id !== undefined && !Id.safeParse(id).success;
  const onServer = impossible || unsent.some(({ create }) => create) ? undefined : id;
  const summary = conversations.get(id ?? "");
  const mainId = summary && mainOf(conversations, summary.id);
  const subagents = useSubagents(mainId);
  const wanted = [onServer, mainId, ...subagents.slice(-PRELOADED).map((child) => child.id)];
  const ids = [...new Set(wanted.filter((each) => each !== undefined))].sort();
  const transcripts = useTranscripts(ids);
  const states = ids.map((each) => transcripts.get(each)).flatMap((it) => (typeof it === "object" ? it.state : []));
  // They change with events, and not with every token.
  const names = useMemo(
    () => namesIn(states.flatMap(({ entries }) => entries)),
    [ids.join(), states.map(({ seq }) => seq).join()],
  );

  // A first message shows at once, while its conversation is still being made.
  const loaded = impossible ? "gone" : transcripts.get(id ?? "");
  const transcript = loaded ?? (!id || unsent.length > 0 ? UNSTARTED : undefined);
  const ofMain = transcripts.get(mainId ?? "");
  const main = mainId
    ? { id: mainId, summary: conversations.get(mainId), transcript: ofMain === "gone" ? undefined : ofMain }
    : undefined;
  return { id, transcript, summary, names, main, subagents, atWork: useAtWork(id, subagentsOf(conversations, id)) };
}

/** `below` is the conversation's sub-agents, and theirs. */
export function useAtWork(id: string | undefined, below: Conversation[]): AtWork {
  const own = new Set([id ?? "", ...below.map((child) => child.id)]);
  return {
    subagents: below.filter((child) => isWorking(child.state)).length,
    jobs: useLiveJobs().filter((job) => isActive(job.status) && isJobOf(own, job)).length,
  };
}
