import { type ReactNode, useState } from "react";
import type { InputOf } from "../../core/client.ts";
import type { Eval } from "../../core/evals/evals.ts";
import type { RatingScale } from "../../core/evals/scores.ts";
import { humanize } from "../../core/format.ts";
import type { Item } from "../../core/workspace/items.ts";
import { OVERALL_SCORE, type RatedScore, type Rating, ratingKey } from "../../core/workspace/ratings.ts";
import { skipToken, useApi, useApiList } from "../api/queries.ts";
import { isMe, myRating } from "../people/me.ts";
import { Button } from "../ui/button.tsx";
import { Select } from "../ui/fields.tsx";
import { ErrorNotice } from "../ui/states.tsx";
import { OthersRatings } from "./others-ratings.tsx";
import { generalQuestion, pressedFor, type Question, questionsOf, useSaveRating } from "./rated-scores.ts";
import { RATING_CHOICES, RatingBadge, RatingButtons, SCALE_OPTIONS } from "./rating.tsx";
import { ReasonField, useReason } from "./reason-field.tsx";

interface RatingFormProps {
  itemId: string;
  output: string;
  /** Asks only for this eval's scores. Without it, the form has those of every eval that covers the item, and the rest. */
  evalId?: string;
  title?: string;
  aside?: ReactNode;
}

/** A person's own scores for one output, which judges are calibrated against. Each press is saved at once. */
export function RatingForm(props: RatingFormProps): ReactNode {
  const { data: item, error } = useApi("get_item", { id: props.itemId });
  const evals = useApiList("list_evals", item ? { task_id: item.task_id } : skipToken);
  if (!item || !evals.data) return <ErrorNotice error={error ?? evals.error} />;
  return (
    <Form
      {...props}
      item={item}
      evals={evals.data}
      stored={myRating(item.ratings, props.output)}
      ofOthers={item.ratings.filter(({ output, rater }) => output === props.output && !isMe(rater))}
    />
  );
}

interface FormProps extends RatingFormProps {
  item: Item;
  evals: Eval[];
  stored: Rating | undefined;
  ofOthers: Rating[];
}

function Form({ item, output, evalId, evals, title = "Your rating", aside, stored, ofOthers }: FormProps): ReactNode {
  const reason = useReason(item.id, output, stored);
  const rate = useSaveRating({ inlineError: true });
  const [scales, setScales] = useState<Record<string, RatingScale>>({});
  const values = stored?.values ?? [];
  const unstored = rate.isPending || rate.error ? rate.variables?.score : undefined;

  const questions = evals.flatMap((evaluation) => {
    const own = questionsOf(evaluation, evals);
    if (evalId) return evaluation.id === evalId ? own : [];
    const covers = evaluation.filter.tags.every((tag) => item.tags.includes(tag));
    return own.filter((question) => covers || question.valueIn(values));
  });
  const others = evalId
    ? []
    : values.filter((rated) => !questions.some((question) => question.valueIn(values) === rated));
  const hasOverall = [...questions.map(({ score }) => score), ...others].some(
    ({ name }) => ratingKey(name) === OVERALL_SCORE,
  );
  // An eval whose main score is a number is calibrated by overall ratings.
  const wantsOverall = !evalId || evals.find(({ id }) => id === evalId)?.scores[0]?.type === "number";
  const general = [
    ...others.filter((rated) => !rated.eval),
    ...(!wantsOverall || hasOverall ? [] : [{ name: OVERALL_SCORE, scale: null }]),
  ];

  function save(score: InputOf<"update_rating">["score"]): void {
    rate.mutateAsync({ item_id: item.id, output, score, note: reason.unsaved }).then(reason.saved, () => {});
  }

  function saveAgain(): void {
    if (unstored || (stored && reason.unsaved !== undefined)) save(unstored);
  }

  const row = (question: Question, scale?: ReactNode): ReactNode => {
    const rated = question.valueIn(values);
    const isUnstored = unstored?.name === question.score.name && unstored.eval_id === question.score.eval_id;
    const pressed = isUnstored ? unstored.value : pressedFor(question, rated);
    // An imported rating, such as the mean of several people's, may be one that no button stands for.
    const hasButton = RATING_CHOICES[question.score.scale].some(({ value }) => value === pressed);
    return (
      <Row
        key={`${question.score.eval_id} ${question.score.name}`}
        label={question.label}
        rated={hasButton ? undefined : rated}
      >
        {scale}
        <RatingButtons
          score={{ name: question.label, type: question.score.scale }}
          value={pressed}
          onRate={(value) => save({ ...question.score, value })}
        />
      </Row>
    );
  };

  return (
    <form
      aria-label={title}
      className="panel flex flex-col gap-3 p-3"
      onSubmit={(event) => {
        event.preventDefault();
        saveAgain();
      }}
    >
      <div className="flex items-center gap-2">
        <h3 className="mr-auto font-medium">{title}</h3>
        <p role="status" className="text-muted">
          {rate.isPending ? "Saving…" : stored && reason.unsaved === undefined && !rate.error && "Saved"}
        </p>
        {aside}
      </div>
      {questions.map((question) => row(question))}
      {general.map(({ name, scale: storedScale }) => {
        const scale = scales[name] ?? storedScale ?? "pass_fail";
        return row(
          generalQuestion(name, scale),
          <Select
            aria-label={`Scale of ${humanize(name)}`}
            value={scale}
            options={SCALE_OPTIONS}
            onChange={(chosen) => setScales({ ...scales, [name]: chosen })}
          />,
        );
      })}
      {others.map(
        (rated) =>
          rated.eval && (
            <Row
              key={`${rated.eval.id} ${rated.key}`}
              label={`${rated.eval.name} (deleted): ${humanize(rated.name)}`}
              rated={rated}
            />
          ),
      )}
      <ReasonField reason={reason} onLeave={() => reason.unsaved !== undefined && saveAgain()} />
      <ErrorNotice error={rate.error} />
      {rate.error && (
        <Button type="submit" className="self-end">
          Save again
        </Button>
      )}
      <OthersRatings ratings={ofOthers} />
    </form>
  );
}

function Row({
  label,
  rated,
  children,
}: {
  label: string;
  rated: RatedScore | undefined;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="flex flex-wrap items-center gap-2">
      <span className="mr-auto wrap-anywhere">{label}</span>
      {rated && <RatingBadge value={rated.value} type={rated.scale} />}
      {children}
    </div>
  );
}
