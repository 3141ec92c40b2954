import { History as HistoryIcon, Maximize2, SquarePen, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { paths } from "../frame/paths.ts";
import { useViewing } from "../frame/viewing.ts";
import { IconButton } from "../ui/button.tsx";
import { useStore } from "../ui/store.ts";
import { ConversationView } from "./conversation-view.tsx";
import { useFamily } from "./family.ts";
import { History } from "./history/history.tsx";
import { lastOpened, OpenConversation } from "./navigation.tsx";

/** The assistant beside another page. It carries on the conversation that was last open. */
export function Dock({ onClose }: { onClose(): void }): ReactNode {
  const [, navigate] = useLocation();
  const id = useStore(lastOpened) || undefined;
  const family = useFamily(id);
  const viewing = useViewing();
  const [browsing, setBrowsing] = useState(false);

  function open(next?: string): void {
    setBrowsing(false);
    lastOpened.set(next ?? "");
  }

  return (
    <OpenConversation value={open}>
      <header className="flex h-13 shrink-0 items-center border-b border-line pr-2 pl-3">
        <h2 className="mr-2 flex-1 truncate font-semibold">{family.main?.summary?.title ?? "Assistant"}</h2>
        <IconButton icon={SquarePen} label="New conversation" onClick={() => open()} />
        <IconButton
          icon={HistoryIcon}
          label="Conversations"
          aria-pressed={browsing}
          onClick={() => setBrowsing(!browsing)}
        />
        <IconButton
          icon={Maximize2}
          label="Open as a page"
          onClick={() => navigate(id ? paths.conversation(id) : paths.assistant())}
        />
        <IconButton icon={X} label="Close the assistant" onClick={onClose} />
      </header>
      {browsing ? <History selected={id} /> : <ConversationView family={family} viewing={viewing} />}
    </OpenConversation>
  );
}
