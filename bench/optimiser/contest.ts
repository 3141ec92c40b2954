import type { Row } from "./help-desk.ts";

/** What both optimisers are given. */
export interface Contest {
  rows: Row[];
  prompt: string;
  calls: number;
  seed: number;
  /** Whetstone's check, such as `{type: "exact"}`. It scores GEPA's outputs too. */
  judge: { type: string; ignore_case?: boolean; extract?: string };
  /** The task model, and the one that rewrites prompts. */
  task: Model;
  reflection: Model;
}

export interface Model {
  url: string;
  name: string;
  maxTokens: number;
  temperature: number;
}

export interface Winner {
  prompt: string;
  /** To the task model and the reflection model. */
  calls: number;
}
