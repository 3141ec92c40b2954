import { type ReactNode, use } from "react";
import { createPortal } from "react-dom";
import { type ConversationStatus, hasStalled, isWorking, needsUser } from "../../../core/conversation/control.ts";
import type { Conversation } from "../../../core/conversation/summary.ts";
import { isActive } from "../../../core/jobs/job.ts";
import { useWrite } from "../../api/queries.ts";
import { history, loadOlder, mainOf, useConversations, useSubagents } from "../../live/conversations.ts";
import { useLiveJobs } from "../../live/index.tsx";
import { Button } from "../../ui/button.tsx";
import { type MenuItem, MoreMenu } from "../../ui/menu.tsx";
import { useStore } from "../../ui/store.ts";
import { ConversationLink, OpenConversation } from "../navigation.tsx";
import { StatusIcon } from "../status.tsx";
import { useActions } from "./actions.tsx";

const GROUPS = ["Needs you", "Working", "Today", "Earlier"] as const;
const LINK = "flex h-8 min-w-0 flex-1 items-center gap-2 rounded-field px-2 -outline-offset-2";
const ROW = "group flex items-center rounded-field hover:bg-base-200 has-[[aria-current]]:bg-base-300";

/** One that rests is waiting if a sub-agent's report, or in auto mode a job's ending, will make it go on by itself. */
function useStatus(all: ReadonlyMap<string, Conversation>): (root: Conversation) => ConversationStatus {
  const active = useLiveJobs().filter((job) => isActive(job.status));
  const withJobs = new Set(active.map(({ charged_to }) => mainOf(all, charged_to.conversation_id ?? "")));
  return ({ id, state, auto, can_retry, live_subagents }) => {
    if (state !== "idle") return state;
    if (live_subagents > 0 || (auto && withJobs.has(id))) return "waiting";
    return can_retry ? "failed" : "idle";
  };
}

function groupOf(status: ConversationStatus, root: Conversation): (typeof GROUPS)[number] {
  if (needsUser(status) || hasStalled(root)) return "Needs you";
  if (isWorking(status)) return "Working";
  return root.updated_at >= new Date().setHours(0, 0, 0, 0) ? "Today" : "Earlier";
}

/** Every conversation, with those that need the user or are working above the rest. */
export function History({ selected }: { selected: string | undefined }): ReactNode {
  const open = use(OpenConversation);
  const all = useConversations();
  const statusOf = useStatus(all);
  const listing = useStore(history);
  const older = useWrite(loadOlder);
  const openId = selected && mainOf(all, selected);
  const { itemsFor, dialog } = useActions((id) => id === openId && open());
  const roots = [...all.values()].filter(({ parent_id }) => parent_id === null);
  const cursor = listing.status === "loaded" && listing.next_cursor;

  return (
    <nav aria-label="Conversations" className="relative flex min-h-0 flex-1 flex-col gap-4 overflow-y-auto p-2">
      {GROUPS.map((group) => {
        // Working ones change all the time, and would keep trading places.
        const order = group === "Working" ? "created_at" : "updated_at";
        const members = roots
          .filter((root) => groupOf(statusOf(root), root) === group)
          .sort((a, b) => b[order] - a[order]);
        if (members.length === 0) return null;
        return (
          <section key={group} aria-label={group}>
            <h2 className="px-2 py-1 text-xs font-medium text-muted">{group}</h2>
            <ul className="flex flex-col gap-px">
              {members.map((root) => (
                <Entry
                  key={root.id}
                  conversation={root}
                  status={statusOf(root)}
                  actions={itemsFor(root)}
                  selected={selected}
                >
                  {(root.id === openId || root.live_subagents > 0) && <Children parent={root.id} selected={selected} />}
                </Entry>
              ))}
            </ul>
          </section>
        );
      })}
      {listing.status === "failed" && <p className="px-2 py-1 text-error">{listing.message}</p>}
      {listing.status === "loaded" && roots.length === 0 && (
        <p className="px-2 py-1 text-muted">No conversations yet</p>
      )}
      {cursor && (
        <Button variant="ghost" className="text-muted" busy={older.isPending} onClick={() => older.mutate(cursor)}>
          Show older
        </Button>
      )}
      {/* A window that narrows hides this list, and would hide a dialog that still blocks the page. */}
      {createPortal(dialog, document.body)}
    </nav>
  );
}

interface EntryProps {
  conversation: Conversation;
  status: ConversationStatus;
  selected: string | undefined;
  actions: MenuItem[];
  children: ReactNode;
}

function Entry({ conversation: { id, title }, status, selected, actions, children }: EntryProps): ReactNode {
  return (
    <li>
      <div className={ROW}>
        <ConversationLink id={id} current={id === selected} className={`${LINK} pr-0`}>
          {status !== "idle" && <StatusIcon status={status} />}
          <span className="truncate" title={title}>
            {title}
          </span>
        </ConversationLink>
        <MoreMenu small label={`Actions for ${title}`} className="reveal mr-1" items={actions} />
      </div>
      {children}
    </li>
  );
}

function Children({ parent, selected }: { parent: string; selected: string | undefined }): ReactNode {
  const subagents = useSubagents(parent);
  if (subagents.length === 0) return null;
  return (
    <ul className="my-0.5 ml-3.5 flex flex-col gap-px border-l border-line pl-1">
      {subagents.map(({ id, parent_id, title, state }) => (
        <li key={id} className={`${ROW} ${parent_id === parent ? "" : "ml-3"}`}>
          <ConversationLink
            id={id}
            current={id === selected}
            className={`${LINK} max-h-7 text-muted aria-[current]:text-base-content`}
          >
            <StatusIcon status={state} />
            <span className="truncate">{title}</span>
          </ConversationLink>
        </li>
      ))}
    </ul>
  );
}
