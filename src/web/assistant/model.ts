import type { Conversation } from "../../core/conversation/summary.ts";
import { useApi } from "../api/queries.ts";

interface Model {
  /** Null where none has been picked, and undefined until that is known. */
  model: string | null | undefined;
  /** Whether a budget is known to need a ceiling in tokens. The server has the last word. */
  needsTokens: boolean;
}

/** The model that a conversation keeps to, or else the one in the settings. */
export function useModel(summary: Conversation | undefined): Model {
  const assistant = useApi("get_assistant", {}).data;
  if (summary?.model) return { model: summary.model, needsTokens: false };
  return { model: assistant?.model, needsTokens: assistant?.needs_token_ceiling ?? false };
}
