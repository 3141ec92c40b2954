import type { Message, ToolCallPart } from "../../core/models/messages.ts";
import type { ChatTurn } from "../../core/workspace/items.ts";

/** Files often give every call the same id, which some providers refuse. Mistral takes only nine letters and digits. */
const callId = (number: number): string => `call${String(number).padStart(5, "0")}`;

/** Chat turns as a model is sent them. `nameFor` gives the name under which it is offered a tool. */
export function toMessages(turns: ChatTurn[], nameFor: (tool: string) => string): Message[] {
  let unanswered: Array<{ givenId: string | undefined; call: ToolCallPart }> = [];
  let calls = 0;

  return turns.map(({ role, content: text, tool_calls = [], tool_call_id }): Message => {
    if (role === "tool") {
      const index = unanswered.findIndex(({ givenId }) => givenId === tool_call_id);
      const [answered] = unanswered.splice(Math.max(index, 0), 1);
      // No provider takes a result without its call, and leaving it out would change the item.
      if (!answered) return { role: "user", text };
      return { role, call_id: answered.call.id, name: answered.call.name, text };
    }
    unanswered = [];
    if (role !== "assistant") return { role, text };
    for (const { id, function: called } of tool_calls) {
      const call = { id: callId(++calls), name: nameFor(called.name), arguments: called.arguments };
      unanswered.push({ givenId: id, call: { type: "tool_call", ...call } });
    }
    return { role, parts: [{ type: "text", text }, ...unanswered.map(({ call }) => call)] };
  });
}
