import type { ReactNode } from "react";
import type { Group } from "../../core/evals/results.ts";
import { formatCount, plural } from "../../core/format.ts";

/** The errors and cut-off outputs that stand beside a mean, one to a line. */
export const ProblemCounts = ({ errors, cut_off }: Pick<Group, "errors" | "cut_off">): ReactNode =>
  errors + cut_off > 0 && (
    <span className="block w-full text-xs text-warning *:block">
      {errors > 0 && <span>{plural(errors, "error")}</span>}
      {cut_off > 0 && <span>{formatCount(cut_off)} cut off</span>}
    </span>
  );
