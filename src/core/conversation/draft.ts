export interface Draft {
  attempt: number;
  text: string;
  reasoning: string;
}

/** A piece of a reply in flight. Deltas are never logged. */
export interface Delta {
  conversation_id: string;
  /** The sequence number of the `round_started` that it belongs to. */
  attempt: number;
  kind: "text" | "reasoning";
  /** How many characters of this kind came before it. */
  offset: number;
  text: string;
}

export const emptyDraft = (attempt: number): Draft => ({ attempt, text: "", reasoning: "" });

/** Takes what is new in a delta. One that would leave a gap is ignored. */
export function addDelta(draft: Draft, { kind, offset, text }: Delta): Draft {
  const known = draft[kind].length;
  return offset > known ? draft : { ...draft, [kind]: draft[kind] + text.slice(known - offset) };
}

/** The deltas that bring a reader who has `seen` up to `draft`. */
export function deltasSince(conversation_id: string, draft: Draft, seen: Draft | null): Delta[] {
  return (["reasoning", "text"] as const).flatMap((kind) => {
    const offset = seen?.attempt === draft.attempt ? seen[kind].length : 0;
    const text = draft[kind].slice(offset);
    return text ? [{ conversation_id, attempt: draft.attempt, kind, offset, text }] : [];
  });
}
