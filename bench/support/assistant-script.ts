// What the benchmark's user says, and how the model server's assistant answers it.

export interface ChatMessage {
  role: string;
  content: string | null;
}

const LOOK_UPS_PER_TURN = 9;
export const SUBAGENTS = 8;
export const SPAWN = "Send the sub-agents.";
export const lookInto = (taskId: string): string => `Look into ${taskId}, and tell me what its tickets are about.`;

const CONCLUSION = `Most tickets are about **orders**, and they fall into a few groups.

| Category | Share | Usual wording |
|---|--:|---|
| billing | 20% | \`charged twice\` |
| delivery | 20% | \`never arrived\` |

- A refund is asked for in nearly every group, so it says little about the category.
- Password resets belong to *account*.

That is all that I found.`;

/** The assistant's next reply, as one delta. `serial` makes its calls differ from the last ones. */
export function nextReply(messages: ChatMessage[], serial: number): object {
  const isSaid = ({ role, content }: ChatMessage): boolean =>
    role === "user" && !content?.startsWith("<system-reminder");
  const sinceUser = messages.slice(messages.findLastIndex(isSaid));
  const said = sinceUser[0]?.content ?? "";
  const results = sinceUser.filter(({ role }) => role === "tool").length;
  const calling = (name: string, all: object[]): object => ({
    content: "Let me check a few more of them before I sum up.",
    tool_calls: all.map((args, index) => ({
      index,
      id: `call_${serial}_${index}`,
      type: "function",
      function: { name, arguments: JSON.stringify(args) },
    })),
  });

  const task_id = said.match(/^Look into (\w+)/)?.[1];
  if (task_id && results < LOOK_UPS_PER_TURN) {
    const input = { task_id, tag: `region-${serial % 20}`, limit: 2 };
    return calling("call_operation", [{ name: "list_items", input }]);
  }
  if (said.startsWith(SPAWN) && results === 0) {
    const children = Array.from({ length: SUBAGENTS }, (_, n) => ({ name: `Reader ${n}`, prompt: "Sum up." }));
    return calling("spawn_subagent", children);
  }
  return { content: CONCLUSION };
}
