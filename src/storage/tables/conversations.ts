export type ConversationsTables = Record<never, never>;
