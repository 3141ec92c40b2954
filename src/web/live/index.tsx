import { type ReactNode, useEffect } from "react";
import { hasStalled, needsUser } from "../../core/conversation/control.ts";
import type { TabMessage } from "../../core/conversation/stream.ts";
import { refreshQueries } from "../api/queries.ts";
import { titlePrefix } from "../frame/title.ts";
import { useStore } from "../ui/store.ts";
import { trackAttention } from "./attention.ts";
import { forgetConversation, loadHistory, noteConversation, useConversations } from "./conversations.ts";
import { forgetJob, loadJobs, noteJob } from "./jobs.ts";
import { streamsOpened, useListing } from "./listing.ts";
import { flushOutbox } from "./outbox.ts";
import { type Connection, connection, keepStream } from "./stream.ts";
import { forgetTranscript, noteCaughtUp, noteDelta, noteEvents, watched } from "./transcripts.ts";

export { useLiveJobs } from "./jobs.ts";

export const useConnection = (): Connection => useStore(connection);

const useNeedsUser = (): number =>
  [...useConversations().values()].filter((it) => needsUser(it.state) || hasStalled(it)).length;

/** Holds the tab's one event stream, and keeps all that it feeds current. */
export function LiveProvider({ children }: { children: ReactNode }): ReactNode {
  useEffect(() => {
    const closed = new AbortController();
    trackAttention(closed.signal);
    keepStream({ watch: watched, receive }, closed.signal);
    flushOutbox();
    return () => closed.abort();
  }, []);
  useListing(loadHistory);
  useListing(loadJobs);

  const waiting = useNeedsUser();
  useEffect(() => titlePrefix.set(waiting > 0 ? `(${waiting}) Needs you · ` : ""), [waiting]);
  return children;
}

function receive({ event, data }: TabMessage): void {
  switch (event) {
    case "ready":
      streamsOpened.set(streamsOpened.get() + 1);
      if (connection.get() === "reconnecting") refreshQueries();
      flushOutbox();
      break;
    case "events":
      noteEvents(data.conversation_id, data.events);
      break;
    case "delta":
      noteDelta(data);
      break;
    case "caught_up":
      noteCaughtUp(data.conversation_id);
      break;
    case "conversation":
      noteConversation(data);
      break;
    case "conversation_deleted":
      forgetConversation(data.id);
      forgetTranscript(data.id);
      break;
    case "job":
      noteJob(data);
      break;
    case "job_deleted":
      forgetJob(data.id);
      break;
  }
}
