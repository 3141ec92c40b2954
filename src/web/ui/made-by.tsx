import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Author } from "../../core/schemas.ts";
import { skipToken, useApi, useExtra } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";

export const authorName = ({ kind, conversation_id }: Author): string =>
  kind === "person" ? "You" : conversation_id ? "The assistant" : "An MCP client";

/** The user, or the conversation in which the assistant did it. */
export function MadeBy({ author }: { author: Author }): ReactNode {
  const id = author.conversation_id;
  const conversation = useExtra(useApi("get_conversation", id ? { id } : skipToken));
  if (!conversation) return authorName(author);
  return (
    <>
      The assistant, in{" "}
      <Link href={paths.conversation(conversation.id)} className="text-link">
        {conversation.title}
      </Link>
    </>
  );
}
