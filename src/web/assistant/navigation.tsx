import { createContext, type ReactNode, use } from "react";
import { Id } from "../../core/ids.ts";
import { paths } from "../frame/paths.ts";
import { createPreference } from "../ui/store.ts";

/** The conversation that was last open, which the dock carries to other pages; empty for a new one. */
export const lastOpened = createPreference("conversation", Id.catch(""));

/** Shows a conversation, or with no id a new one. The page does that by its address, and the dock in place. */
export const OpenConversation = createContext<(id?: string) => void>(() => {});

interface ConversationLinkProps {
  id: string | undefined;
  current?: boolean;
  className?: string;
  children: ReactNode;
}

export function ConversationLink({ id, current, className, children }: ConversationLinkProps): ReactNode {
  const open = use(OpenConversation);
  return (
    <a
      href={id ? paths.conversation(id) : paths.assistant()}
      aria-current={current ? "page" : undefined}
      className={className}
      onClick={(event) => {
        if (event.metaKey || event.ctrlKey || event.shiftKey) return;
        event.preventDefault();
        open(id);
      }}
    >
      {children}
    </a>
  );
}
