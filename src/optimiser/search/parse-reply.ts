const FENCE = /^\s*(`{3,}|~{3,})\s*([^`\s]*)\s*$/;
const FENCED_IN_LINE = /```(?:[\w-]+\r?\n)?([\s\S]*?)```/g;

export type ParsedReply = { text: string; reason: string } | { unclosed: true };

/** The new text is the reply's last fenced block, or else the whole reply. What comes before the block is the reason. */
export function parseReply(reply: string): ParsedReply {
  const lines = reply.split(/\r?\n/);
  const open: Array<{ fence: string; line: number }> = [];
  let last: { from: number; to: number } | undefined;
  for (const [line, content] of lines.entries()) {
    const [, fence, language] = FENCE.exec(content) ?? [];
    if (fence === undefined) continue;
    const inner = open.at(-1);
    if (inner && !fence.startsWith(inner.fence)) continue;
    // Models put a block such as ```json inside one with the same fence, which Markdown would not allow.
    if (!inner || language) open.push({ fence, line });
    else if (open.pop() && open.length === 0) last = { from: inner.line, to: line };
  }
  if (last && open.length === 0) {
    const between = (from: number, to: number): string => lines.slice(from, to).join("\n").trim();
    return { text: between(last.from + 1, last.to), reason: between(0, last.from) };
  }
  const inline = last ? undefined : [...reply.matchAll(FENCED_IN_LINE)].at(-1);
  if (inline) return { text: (inline[1] ?? "").trim(), reason: reply.slice(0, inline.index).trim() };
  return open.length > 0 ? { unclosed: true } : { text: reply.trim(), reason: "" };
}

/** In a fence that nothing inside it can close. */
export function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}
