import type { Verdict } from "../../core/evals/scores.ts";
import type { ModelRef } from "../../core/models/model.ts";
import type { Item } from "../../core/workspace/items.ts";
import type { Output } from "../../core/workspace/outputs.ts";
import type { ModelRequest } from "../../models/index.ts";
import type { Call } from "../call.ts";

export type JudgedItem = Pick<Item, "input" | "expected" | "checks" | "metadata">;

export interface Subject {
  item: JudgedItem;
  output: Output;
}

export type { Verdict };

/** A judge made ready for many items. */
export interface Judge {
  /** Null where it calls no model, so that its verdicts are free and not worth storing. */
  model: ModelRef | null;
  /** Why this item can't be judged whatever its output, so that none is paid for. */
  problemWith(item: JudgedItem): string | null;
  /** Stands for all that the judge sees. */
  keyOf(subject: Subject): string;
  /** What it would ask its model, for estimates. */
  requestsFor(subject: Subject): ModelRequest[];
  /** Throws a `JudgeError`, or whatever `call` throws. */
  score(subject: Subject, call: Call): Promise<Verdict>;
}

/** A fault of the judge. It is the item's error, and never a score. */
export class JudgeError extends Error {
  override readonly name = "JudgeError";

  constructor(
    message: string,
    /** The model's replies that could not be read. */
    readonly replies: string[] = [],
  ) {
    super(message);
  }
}
