import type { ReactNode } from "react";
import { skipToken, useApi } from "../../api/queries.ts";
import { useLiveCopy } from "../../jobs/live-copy.ts";
import { ComparisonCard } from "./comparison.tsx";

/** Once a job that optimises has ended: its verdict, as the server stored it. Any other job has none. */
export function OptimisationVerdict({ jobId: id }: { jobId: string }): ReactNode {
  const liveCopy = useLiveCopy();
  const { data: stored } = useApi("get_job", { id }, { staleTime: Infinity });
  const job = stored && liveCopy(stored);
  const { data } = useApi(
    "get_optimisation",
    job?.type === "optimise" && job.status === "succeeded" ? { id } : skipToken,
  );
  if (!data) return null;
  const comparisonId = data.comparison?.comparison_id;
  // The comparison knows nothing of guards, so where one broke its card would claim too much.
  const isWholeStory = comparisonId && data.comparison?.guards.every(({ held }) => held);
  return (
    <div className="mt-2">
      {isWholeStory ? (
        <ComparisonCard id={comparisonId} />
      ) : (
        <p className="panel px-3 py-2.5 wrap-anywhere">{data.summary}</p>
      )}
    </div>
  );
}
