import { type ReactNode, useEffect } from "react";
import { isActive, type Job } from "../../core/jobs/job.ts";
import { queryClient, useApi, useApiList, useExtra } from "../api/queries.ts";
import { Section } from "../ui/page.tsx";
import { useQueryParams } from "../ui/query-params.ts";
import { ErrorNotice, Loading } from "../ui/states.tsx";
import { CandidateDrawer, TextChanges } from "./candidate-drawer.tsx";
import { CandidateTree } from "./candidate-tree.tsx";
import { Outcome } from "./outcome.tsx";
import { ScoreChart } from "./score-chart.tsx";

const REFRESH_MS = 1000;

/** The event stream tells only of the job, so while that runs the search is read again every second. */
function useRefreshWhile(isRunning: boolean): void {
  useEffect(() => {
    if (!isRunning) return;
    const predicate = ({ queryKey: [name] }: { queryKey: readonly unknown[] }): boolean =>
      String(name).includes("optimisation");
    const timer = setInterval(() => queryClient.invalidateQueries({ predicate }, { cancelRefetch: false }), REFRESH_MS);
    return () => clearInterval(timer);
  }, [isRunning]);
}

/** What an optimisation's job has found, on the job's page. */
export function OptimisationView({ job }: { job: Job }): ReactNode {
  const [params, setParams] = useQueryParams();
  const { data: optimisation, error } = useApi("get_optimisation", { id: job.id });
  const candidates = useExtra(useApiList("list_optimisation_candidates", { id: job.id })) ?? [];
  useRefreshWhile(isActive(job.status));
  if (!optimisation) return error ? <ErrorNotice error={error} /> : <Loading />;

  const { baseline, best, stage } = optimisation;
  const open = candidates.find(({ number }) => String(number) === params.get("candidate"));
  const shared = { optimisation, onOpen: (number: number) => setParams({ candidate: String(number) }) };
  return (
    <>
      <Outcome optimisation={optimisation} />
      {baseline.score !== null && <ScoreChart {...shared} candidates={candidates} />}
      {best.number > 0 && best.model === null && (
        <Section title={`${stage === "search" ? "The leader" : "The winner"}, #${best.number}, against the baseline`}>
          <TextChanges before={baseline.texts} after={best.texts} />
        </Section>
      )}
      <CandidateTree {...shared} candidates={candidates} />
      {open && <CandidateDrawer {...shared} number={open.number} onClose={() => setParams({ candidate: "" })} />}
    </>
  );
}
