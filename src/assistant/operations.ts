import type { Operations } from "../operations/define.ts";
import type { Assistant } from "./index.ts";
import { onlyOwnConversations } from "./operations/access.ts";
import { conversationOperations } from "./operations/conversations.ts";
import { decisionOperations } from "./operations/decisions.ts";
import { messageOperations } from "./operations/messages.ts";
import { streamOperations } from "./operations/streams.ts";
import { outsideOperations } from "./outside/operations.ts";

/** All are for people alone: through them an agent could approve its own steps. */
export const assistantOperations = ({ services, debugLog }: Assistant): Operations => ({
  ...onlyOwnConversations({
    ...conversationOperations(services, debugLog),
    ...messageOperations(services),
    ...decisionOperations(services),
    ...streamOperations(services),
  }),
  ...outsideOperations(services),
});
