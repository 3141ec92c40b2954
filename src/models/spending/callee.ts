/** What a budget has to know about the user's own app. */
export interface AppTerms {
  id: string;
  name: string;
  /** The most that one call costs, by its owner's word. Null where they gave none. */
  maxCostUsd: number | null;
}

/** What is called. */
export type Callee = { type: "model"; id: string } | ({ type: "app" } & AppTerms);
