import { forbidden } from "../core/errors.ts";
import type { Split } from "../core/schemas.ts";
import type { Viewer } from "../operations/caller.ts";

/** The splits whose items a viewer may see, narrowed to `split` if it names one. */
export function visibleSplits({ splits }: Viewer, split?: Split): Split[] {
  if (split && !splits.includes(split)) throw forbidden("The test split is sealed from agents. Use train or val.");
  return split ? [split] : splits;
}
