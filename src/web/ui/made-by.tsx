import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Author } from "../../core/schemas.ts";
import { skipToken, useApi, useExtra } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { isMe, isOwner, nameOf } from "../people/me.ts";

export function authorName({ kind, conversation_id, person }: Author): string {
  if (kind === "person") return nameOf(person);
  if (isMe(person)) return conversation_id ? "The assistant" : "An MCP client";
  return `${nameOf(person)}'s ${conversation_id ? "assistant" : "MCP client"}`;
}

/** The person, or the conversation in which the assistant did it. */
export function MadeBy({ author }: { author: Author }): ReactNode {
  const id = (isMe(author.person) || isOwner()) && author.conversation_id;
  const conversation = useExtra(useApi("get_conversation", id ? { id } : skipToken));
  if (!conversation) return authorName(author);
  return (
    <>
      {authorName(author)}, in{" "}
      <Link href={paths.conversation(conversation.id)} className="text-link">
        {conversation.title}
      </Link>
    </>
  );
}
