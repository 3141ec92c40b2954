import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Leaderboard } from "../../../core/evals/comparisons.ts";
import { describeFormFailures } from "../../../core/evals/figures.ts";
import { paths } from "../../frame/paths.ts";
import { Notice } from "../../ui/states.tsx";
import { optionsOf } from "../judges/kinds.ts";

const labelOf = (option: string): string => `“${optionsOf("exact").find(({ name }) => name === option)?.label}”`;

/** For the best run config whose failures are mostly of form. One notice is enough, since the way out is the same. */
export function FormNotice({ board: { task_id, eval_id, results } }: { board: Leaderboard }): ReactNode {
  const { run_config_name, form_failures } = results.find((result) => result.form_failures) ?? {};
  if (!form_failures) return null;
  return (
    <Notice>
      {run_config_name}: {describeFormFailures(form_failures, labelOf)} If the form doesn't matter to you,{" "}
      <Link href={paths.eval(task_id, eval_id, "judges")} className="text-link">
        edit the judge
      </Link>
      . Stored outputs are not paid for again.
    </Notice>
  );
}
