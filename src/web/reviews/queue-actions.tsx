import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { plural } from "../../core/format.ts";
import type { ReviewQueue } from "../../core/reviews/queues.ts";
import { MOST_REVIEWED, USUAL_REVIEWED } from "../../core/reviews/sizes.ts";
import { useApiList, useApiMutation } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog, FormDialog } from "../ui/dialog.tsx";
import { TextField } from "../ui/fields.tsx";
import { RaterChoice, useActivePeople } from "./rater-choice.tsx";

interface QueueDialogProps {
  queue: ReviewQueue;
  onClose(): void;
}

const roomIn = ({ population, size }: ReviewQueue): number => Math.min(MOST_REVIEWED, population) - size;

export function QueueActions({ queue }: { queue: ReviewQueue }): ReactNode {
  const [dialog, setDialog] = useState<"raters" | "finish" | "extend" | null>(null);
  const close = () => setDialog(null);
  const isOpen = queue.status === "open";
  const hasOthers = useActivePeople().length > 1;
  const isMine = useApiList("list_my_queues", {}).data?.some(({ id }) => id === queue.id);
  return (
    <>
      {isOpen && hasOthers && <Button onClick={() => setDialog("raters")}>Raters</Button>}
      {isOpen && <Button onClick={() => setDialog("finish")}>Finish now</Button>}
      {!isOpen && (roomIn(queue) > 0 || queue.rated < queue.size) && (
        <Button onClick={() => setDialog("extend")}>Extend</Button>
      )}
      {isOpen && isMine && (
        <Link href={paths.rate(queue.id)} className="btn btn-primary">
          Rate
        </Link>
      )}
      {dialog === "raters" && <RatersDialog queue={queue} onClose={close} />}
      {dialog === "finish" && <FinishDialog queue={queue} onClose={close} />}
      {dialog === "extend" && <ExtendDialog queue={queue} onClose={close} />}
    </>
  );
}

function RatersDialog({ queue, onClose }: QueueDialogProps): ReactNode {
  const people = useActivePeople();
  const [chosen, setChosen] = useState(queue.rater_ids);
  const active = chosen?.filter((id) => people.some((person) => person.id === id)) ?? null;
  const save = useApiMutation("set_review_raters", { inlineError: true, onSuccess: onClose });
  return (
    <FormDialog
      size="small"
      title="Raters"
      submitLabel="Save"
      status={save}
      disabled={active?.length === 0}
      onClose={onClose}
      onSubmit={() => save.mutate({ id: queue.id, rater_ids: active })}
    >
      <RaterChoice people={people} chosen={active} onChange={setChosen} />
    </FormDialog>
  );
}

function FinishDialog({ queue: { id, size, rated }, onClose }: QueueDialogProps): ReactNode {
  const finish = useApiMutation("finish_review_queue", { inlineError: true, onSuccess: onClose });
  return (
    <ConfirmDialog
      title="Finish this queue?"
      submitLabel="Finish"
      status={finish}
      onClose={onClose}
      onSubmit={() => finish.mutate({ id })}
    >
      The interval will allow for any rating of the {plural(size - rated, "item")} not yet rated, so it may be too wide
      to show anything.
    </ConfirmDialog>
  );
}

function ExtendDialog({ queue, onClose }: QueueDialogProps): ReactNode {
  const [more, setMore] = useState(
    String(Math.min(roomIn(queue), queue.result?.comparison?.more_ratings ?? USUAL_REVIEWED)),
  );
  const extend = useApiMutation("extend_review_queue", { inlineError: true, onSuccess: onClose });
  return (
    <FormDialog
      size="small"
      title="Extend this queue"
      description="Skipped items open again. It counts as another look, so a difference then needs more evidence."
      submitLabel="Extend"
      status={extend}
      onClose={onClose}
      onSubmit={() => extend.mutate({ id: queue.id, more: Number(more) })}
    >
      <TextField
        required
        type="number"
        min={0}
        max={roomIn(queue)}
        label="More items"
        value={more}
        onChange={setMore}
      />
    </FormDialog>
  );
}
