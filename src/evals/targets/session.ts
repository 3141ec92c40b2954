import type { OutputStep, StepContext, Target, TargetItem, TimedOutput } from "../executor/steps.ts";

/** Each call is one turn. The first is made without a message, and answers the item's input. */
export type Session = (context: StepContext, message?: string) => Promise<TimedOutput>;

/** A model or an app, which can go on after its first answer. */
export interface ChatTarget extends Omit<Target, "plan"> {
  plan(item: TargetItem): Promise<ChatStep>;
}

export interface ChatStep extends OutputStep {
  /** Calls nothing. Throws a `UserError` if this item can have no second turn. */
  startSession(): Session;
}
