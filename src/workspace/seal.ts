import { forbidden } from "../core/errors.ts";
import { Split } from "../core/schemas.ts";
import type { Caller } from "../operations/caller.ts";

const OPEN_SPLITS: Split[] = ["train", "val"];

/** The splits whose items a caller may see, narrowed to `split` if it names one. */
export function visibleSplits(caller: Caller, split?: Split): Split[] {
  if (caller.kind === "agent" && split === "test") {
    throw forbidden("The test split is sealed from agents. Use train or val.");
  }
  if (split) return [split];
  return caller.kind === "agent" ? OPEN_SPLITS : Split.options;
}
