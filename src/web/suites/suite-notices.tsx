import type { ReactNode } from "react";
import type { Schemas } from "../../core/client.ts";
import { promptIdsOf, type RunConfig } from "../../core/workspace/run-configs.ts";
import { useApiList, useExtra } from "../api/queries.ts";
import { CopyButton } from "../ui/copy-button.tsx";
import { Notice } from "../ui/states.tsx";

const useSuiteOf = (taskId: string): Schemas["AppliedSuite"] | undefined =>
  useExtra(useApiList("list_suites", {}))?.find(({ task_id }) => task_id === taskId);

export function FollowsSuite({ taskId, className }: { taskId: string; className?: string }): ReactNode {
  const suite = useSuiteOf(taskId);
  if (!suite) return null;
  return (
    <Notice className={className}>
      These items follow the suite <code>{suite.source}</code>, so change them there. Its next run moves what you add or
      edit here to another task.
    </Notice>
  );
}

/** The server may not be on the machine that has the repository, so writing to it is left to a command. */
export function PullCommand({ config }: { config: RunConfig }): ReactNode {
  const suite = useSuiteOf(config.task_id);
  if (!suite || suite.run_config_id === config.id || promptIdsOf(config).length === 0) return null;
  const command = `whetstone pull --run-config ${config.id}`;
  return (
    <Notice>
      To write its prompts to the files of the suite, run this in the suite's folder:
      <span className="flex items-center gap-1">
        <code>{command}</code>
        <CopyButton text={command} label="Copy the command" />
      </span>
    </Notice>
  );
}
