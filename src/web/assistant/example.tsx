import { FlaskConical, Play } from "lucide-react";
import { type ReactNode, use } from "react";
import { newId } from "../../core/ids.ts";
import { PRACTICE_ASSISTANT } from "../../core/models/practice.ts";
import { useApiMutation } from "../api/queries.ts";
import { selectTask } from "../frame/scope.tsx";
import { send } from "../live/outbox.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { OpenConversation } from "./navigation.tsx";

const EXAMPLE_REQUEST = "Improve the prompt for the support tickets, and tell me whether the gain is real.";

/** One press sets the example up, and asks the simulated assistant to work on it. */
export function useExample(): { run(): void; busy: boolean } {
  const open = use(OpenConversation);
  const setUp = useApiMutation("set_up_example", {
    onSuccess(task) {
      const conversation_id = newId("conv");
      selectTask(task);
      const create = { project_id: task.project_id, model: PRACTICE_ASSISTANT };
      send({ conversation_id, create, content: EXAMPLE_REQUEST, attachments: [] });
      open(conversation_id);
    },
  });
  return { run: () => setUp.mutate({}), busy: setUp.isPending };
}

export function OfflineExample(): ReactNode {
  const { run, busy } = useExample();
  return (
    <section className="panel flex flex-col gap-3 p-5" aria-label="Offline example">
      <div className="flex items-center gap-2">
        <FlaskConical className="text-muted" />
        <h3 className="flex-1 font-semibold">No key? Try the offline example</h3>
        <Badge tone="warning">Simulation</Badge>
      </div>
      <p className="text-muted">
        Watch a weak prompt get improved on some 500 model-written support tickets, in about a minute. Fixed rules play
        the assistant and a small classifier plays the model. The jobs, scores and verdict are real.
      </p>
      <Button icon={Play} className="self-end" busy={busy} onClick={run}>
        Run the example
      </Button>
    </section>
  );
}
