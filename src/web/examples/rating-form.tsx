import { type ReactNode, useState } from "react";
import type { Score } from "../../core/evals/scores.ts";
import type { Rating } from "../../core/workspace/items.ts";
import { useApi, useApiMutation } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { ErrorNotice } from "../ui/states.tsx";
import { RATING_CHOICES, RatingBadge, RatingButtons } from "./rating.tsx";
import { ReasonField, useReason } from "./reason-field.tsx";

interface RatingFormProps {
  itemId: string;
  output: string;
  scores: Score[];
  title?: string;
  aside?: ReactNode;
}

/** A person's own scores for one output, which judges are calibrated against. Each press is saved at once. */
export function RatingForm(props: RatingFormProps): ReactNode {
  const { data: item, error } = useApi("get_item", { id: props.itemId });
  if (!item) return <ErrorNotice error={error} />;
  return <Form {...props} stored={item.ratings.find(({ output }) => output === props.output)} />;
}

function Form({
  itemId,
  output,
  scores,
  title = "Your rating",
  aside,
  stored,
}: RatingFormProps & { stored: Rating | undefined }): ReactNode {
  // What is stored may first be an old copy from the cache, so the form follows it until it is touched.
  const [pressed, setPressed] = useState<Rating["scores"]>();
  const reason = useReason(itemId, stored);
  const given = pressed ?? stored?.scores ?? {};
  const note = reason.text;
  const rate = useApiMutation("rate_output", { inlineError: true });
  const rated = Object.keys(given).length > 0;
  const unsavedNote = note !== (rate.variables?.note ?? stored?.note ?? "");

  function save(values: Rating["scores"]): void {
    setPressed(values);
    rate.mutate({ item_id: itemId, output, scores: values, note });
  }

  function saveNote(): void {
    if (rated && unsavedNote) save(given);
  }

  return (
    <form
      aria-label={title}
      className="panel flex flex-col gap-3 p-3"
      onSubmit={(event) => {
        event.preventDefault();
        if (rated) save(given);
      }}
    >
      <div className="flex items-center gap-2">
        <h3 className="mr-auto font-medium">{title}</h3>
        <p role="status" className="text-muted">
          {rate.isPending ? "Saving…" : stored && !unsavedNote && !rate.error && "Saved"}
        </p>
        {aside}
      </div>
      {scores.map((score) => (
        <div key={score.key} className="flex flex-wrap items-center gap-2">
          <span className="mr-auto wrap-anywhere">{score.name}</span>
          <Between score={score} value={given[score.key]} />
          <RatingButtons
            score={score}
            value={given[score.key]}
            onRate={(value) => save({ ...given, [score.key]: value })}
          />
        </div>
      ))}
      <div className="flex items-end gap-2">
        <ReasonField
          reason={reason}
          className="flex-1"
          hint={unsavedNote && !rated ? "It is saved once you give a score." : undefined}
          onLeave={saveNote}
        />
        {rate.error && <Button type="submit">Save again</Button>}
      </div>
      <ErrorNotice error={rate.error} />
    </form>
  );
}

/** An imported rating, such as the mean of several people's, may be one that no button stands for. */
function Between({ score: { type }, value }: { score: Score; value: number | undefined }): ReactNode {
  if (value === undefined || RATING_CHOICES[type].some((choice) => choice.value === value)) return null;
  return <RatingBadge value={value} type={type} />;
}
