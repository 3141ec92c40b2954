import { Trash2 } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { humanize } from "../../core/format.ts";
import { type Rating, SETTLED_ID } from "../../core/workspace/ratings.ts";
import { useApiMutation } from "../api/queries.ts";
import { isOwner, nameOf } from "../people/me.ts";
import { IconButton } from "../ui/button.tsx";
import { RatingBadge } from "./rating.tsx";

/** What other raters gave one output, and what was settled on. */
export function OthersRatings({ ratings }: { ratings: Rating[] }): ReactNode {
  const remove = useApiMutation("delete_rating");
  if (ratings.length === 0) return null;
  return (
    <ul aria-label="Other ratings" className="flex flex-col gap-2 border-t border-line pt-3">
      {ratings.map(({ id, rater, values, note }) => {
        const isSettled = rater?.id === SETTLED_ID;
        const who = isSettled ? `Settled by ${rater.name}` : nameOf(rater);
        return (
          <li key={id}>
            <div className="flex flex-wrap items-center gap-2">
              <span className="mr-auto font-medium wrap-anywhere">{who}</span>
              {values.map((rated) => (
                <Fragment key={`${rated.eval?.id} ${rated.key}`}>
                  <span className="text-muted">{humanize(rated.name)}</span>
                  <RatingBadge value={rated.value} type={rated.scale} />
                </Fragment>
              ))}
              {(isSettled || isOwner()) && (
                <IconButton small icon={Trash2} label={`Remove: ${who}`} onClick={() => remove.mutate({ id })} />
              )}
            </div>
            {note && <p className="verbatim text-muted">{note}</p>}
          </li>
        );
      })}
    </ul>
  );
}
