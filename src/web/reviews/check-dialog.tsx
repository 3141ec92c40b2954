import { Users } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import type { InputOf } from "../../core/client.ts";
import { plural } from "../../core/format.ts";
import { FEWEST_REVIEWED, MOST_REVIEWED, USUAL_REVIEWED } from "../../core/reviews/sizes.ts";
import { useApiMutation } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { Button } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { TextArea, TextField } from "../ui/fields.tsx";
import { RaterChoice, useActivePeople } from "./rater-choice.tsx";

type Request = InputOf<"create_review_queue">;

export function CheckButton({ request }: { request: Request }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button icon={Users} onClick={() => setOpen(true)}>
        Check with people
      </Button>
      {open && <CheckDialog request={request} onClose={() => setOpen(false)} />}
    </>
  );
}

function CheckDialog({ request, onClose }: { request: Request; onClose(): void }): ReactNode {
  const [, navigate] = useLocation();
  const people = useActivePeople();
  const [size, setSize] = useState(String(USUAL_REVIEWED));
  const [raterIds, setRaterIds] = useState<string[] | null>(null);
  const [perItem, setPerItem] = useState("1");
  const [guidance, setGuidance] = useState("");
  const create = useApiMutation("create_review_queue", {
    inlineError: true,
    onSuccess({ task_id, eval_id }) {
      onClose();
      navigate(paths.eval(task_id, eval_id, "reviews"));
    },
  });
  return (
    <FormDialog
      size="small"
      title="Check with people"
      description="Whetstone draws items at random and shows their outputs blind. The ratings then correct the judge's figure."
      submitLabel={`Draw ${plural(Number(size), "item")}`}
      status={create}
      disabled={raterIds?.length === 0}
      onClose={onClose}
      onSubmit={() =>
        create.mutate({
          ...request,
          size: Number(size),
          rater_ids: raterIds,
          raters_per_item: Number(perItem),
          guidance: guidance || undefined,
        })
      }
    >
      <TextField
        required
        type="number"
        min={FEWEST_REVIEWED}
        max={MOST_REVIEWED}
        label="Items to rate"
        hint="Choose it once: adding more after you have seen the result raises the bar."
        value={size}
        onChange={setSize}
      />
      {people.length > 1 && (
        <>
          <RaterChoice people={people} chosen={raterIds} onChange={setRaterIds} />
          <TextField
            required
            type="number"
            min={1}
            max={(raterIds ?? people).length}
            label="Raters for each item"
            hint="With two or more, the Judges tab shows how well people agree."
            value={perItem}
            onChange={setPerItem}
          />
        </>
      )}
      <TextArea
        optional
        rows={2}
        label="What to look for"
        placeholder="By default the judge's rubric"
        value={guidance}
        onChange={setGuidance}
      />
    </FormDialog>
  );
}
