import type { ReactNode } from "react";
import type { ChatTurn } from "../../core/workspace/items.ts";
import type { Conversation } from "../../core/workspace/outputs.ts";
import { Exhibit, OutputValue } from "../ui/value.tsx";
import { ToolCalls } from "./tool-calls.tsx";

const ENDINGS: Record<Conversation["ended"], string> = {
  script: "The item has no more turns.",
  user: "The simulated user ended the conversation.",
  turn_limit: "The simulated user reached its turn limit.",
  tool_call: "It ended early, at a call of a tool that has no result. Give the tool one to go on.",
  flaw: "It ended early, at an answer that can't be used.",
};

/** All that followed an item's input. A tool's result is folded into its call. */
export function ConversationView({ conversation: { turns, ended } }: { conversation: Conversation }): ReactNode {
  return (
    <Exhibit title="Conversation">
      <ol className="flex flex-col gap-2">
        {turns.map((turn, index) => turn.role !== "tool" && <Turn key={index} turn={turn} all={turns} />)}
      </ol>
      <p className="mt-2 border-t border-line pt-2 text-muted">{ENDINGS[ended]}</p>
    </Exhibit>
  );
}

function Turn({ turn: { role, content, tool_calls = [] }, all }: { turn: ChatTurn; all: ChatTurn[] }): ReactNode {
  const calls = tool_calls.map(({ id, function: call }) => ({
    ...call,
    result: all.find(({ tool_call_id }) => tool_call_id === id)?.content ?? null,
    failed: false,
  }));
  return (
    <li className={role === "user" ? "ml-8 rounded-field border border-line bg-base-100 px-2 py-1" : "mr-8"}>
      <div className="text-xs leading-5 text-muted">{role === "user" ? "User" : "Assistant"}</div>
      {(content !== "" || calls.length === 0) && <OutputValue text={content} />}
      <ToolCalls calls={calls} withoutResult="None." />
    </li>
  );
}
