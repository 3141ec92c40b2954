import type { ReactNode } from "react";
import type { Calibration, RaterDisagreement } from "../../../core/evals/calibration.ts";
import { plural } from "../../../core/format.ts";
import { scaleToAsk, scoreToAsk } from "../../../core/reviews/queues.ts";
import { api } from "../../api/client.ts";
import { useApiPages, useWrite } from "../../api/queries.ts";
import { RatingButtons } from "../../examples/rating.tsx";
import { nameOf } from "../../people/me.ts";
import { Section } from "../../ui/page.tsx";
import type { Column } from "../../ui/table.tsx";
import { ScoreBadge } from "../grid/score-badge.tsx";
import type { Reading } from "../reading.ts";
import { DisagreementTable, PAGE_SIZE } from "./disagreement-table.tsx";

export function RaterAgreement({ reading, raters }: { reading: Reading; raters: Calibration["raters"] }): ReactNode {
  const { task, evaluation, score } = reading;
  const pages = useApiPages("list_rater_disagreements", { eval_id: evaluation.id, score: score.key, limit: PAGE_SIZE });
  const settle = useWrite(
    async ({ item_id, rating_id, value }: { item_id: string; rating_id: string; value: number }) => {
      // The listing has only the start of the output.
      const rated = (await api.call("get_item", { id: item_id })).ratings.find(({ id }) => id === rating_id);
      if (!rated) throw new Error("That rating has been deleted. Load the page again.");
      await api.call("update_rating", {
        item_id,
        output: rated.output,
        settle: true,
        score: { ...scoreToAsk(score, evaluation.id), value },
      });
    },
  );

  const columns: Array<Column<RaterDisagreement>> = [
    {
      header: "Raters",
      className: "align-top",
      cell: ({ votes }) =>
        votes.map(({ rater, value, note }) => (
          <div key={rater?.id ?? ""} className="flex items-start gap-2 not-first:mt-1">
            <ScoreBadge value={value} scale={score} />
            <p className="line-clamp-3 wrap-anywhere">
              {nameOf(rater)} <span className="text-muted">{note}</span>
            </p>
          </div>
        )),
    },
    {
      header: "Settle on",
      className: `${score.type === "pass_fail" ? "w-36" : "w-72"} align-top`,
      cell: ({ item_id, rating_id }) => (
        <RatingButtons
          score={{ name: "Settle on", type: scaleToAsk(score) }}
          value={undefined}
          onRate={(value) => settle.mutate({ item_id, rating_id, value })}
        />
      ),
    },
  ];
  const alpha =
    raters.alpha === null
      ? "They all give the same rating"
      : `Their Krippendorff's alpha is ${raters.alpha.toFixed(2)}`;
  return (
    <Section
      title="Agreement among raters"
      description={`${plural(raters.count, "rater")} share ${plural(raters.shared, "output")}. ${alpha}, and there ${raters.unsettled === 1 ? "is" : "are"} ${plural(raters.unsettled, "disagreement")} to settle. Until one is settled, judges are compared with the raters' mean.`}
    >
      {raters.unsettled > 0 && (
        <DisagreementTable label="Disagreements among raters" taskId={task.id} pages={pages} columns={columns} />
      )}
    </Section>
  );
}
