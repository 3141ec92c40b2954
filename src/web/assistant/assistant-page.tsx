import { PanelLeft, SquarePen, X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { useLocation } from "wouter";
import { paths } from "../frame/paths.ts";
import { useTitle } from "../frame/title.ts";
import { IconButton } from "../ui/button.tsx";
import { ConversationView } from "./conversation-view.tsx";
import { useFamily } from "./family.ts";
import { useFollowScope } from "./follow-scope.ts";
import { History } from "./history/history.tsx";
import { ConversationLink, lastOpened, OpenConversation } from "./navigation.tsx";

export function AssistantPage({ conversationId }: { conversationId?: string }): ReactNode {
  const [, navigate] = useLocation();
  const family = useFamily(conversationId);
  useFollowScope(family);
  /** A narrow window has room for the history only on top of the conversation. */
  const [historyOnTop, setHistoryOnTop] = useState(false);
  const title = family.main?.summary?.title ?? "Assistant";
  useTitle(family.summary?.title ?? title);
  useEffect(() => lastOpened.set(conversationId ?? ""), [conversationId]);

  useEffect(() => {
    if (!historyOnTop) return;
    const closeOnEscape = ({ key }: KeyboardEvent): void => setHistoryOnTop(key !== "Escape");
    window.addEventListener("keydown", closeOnEscape);
    return () => window.removeEventListener("keydown", closeOnEscape);
  }, [historyOnTop]);

  function open(id?: string): void {
    setHistoryOnTop(false);
    if (id !== conversationId) navigate(id ? paths.conversation(id) : paths.assistant());
  }

  return (
    <OpenConversation value={open}>
      <div className="relative flex min-h-0 flex-1">
        <div
          className={`flex w-60 shrink-0 flex-col border-r border-line bg-base-100 max-lg:absolute max-lg:inset-y-0 max-lg:z-20 max-lg:shadow-xl ${historyOnTop ? "" : "max-lg:hidden"}`}
        >
          <div className="flex h-13 shrink-0 items-center gap-1 border-b border-line px-2">
            <ConversationLink id={undefined} className="btn btn-ghost flex-1 justify-start gap-2 px-2">
              <SquarePen className="text-muted" />
              New conversation
            </ConversationLink>
            <IconButton
              icon={X}
              label="Hide conversations"
              className="lg:hidden"
              onClick={() => setHistoryOnTop(false)}
            />
          </div>
          <History selected={conversationId} />
        </div>
        <div className="flex min-w-0 flex-1 flex-col" onPointerDown={() => setHistoryOnTop(false)}>
          <header className="flex h-13 shrink-0 items-center gap-2 border-b border-line px-6 max-lg:px-2">
            <IconButton
              icon={PanelLeft}
              label="Show conversations"
              className="lg:hidden"
              aria-expanded={historyOnTop}
              onClick={() => setHistoryOnTop(true)}
            />
            <h1 className="truncate text-base font-semibold">{title}</h1>
          </header>
          <ConversationView family={family} />
        </div>
      </div>
    </OpenConversation>
  );
}
