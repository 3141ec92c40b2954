import type { ReactNode } from "react";
import { Link } from "wouter";
import { formatMean } from "../../core/evals/figures.ts";
import { humanize, plural } from "../../core/format.ts";
import type { Optimisation, Origin } from "../../core/optimiser/optimisation.ts";
import type { Texts } from "../../core/optimiser/request.ts";
import { useApi } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { CopyButton } from "../ui/copy-button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Facts } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { Exhibit } from "../ui/value.tsx";
import { WordDiff } from "../ui/word-diff.tsx";
import { FateBadge } from "./candidate-tree.tsx";

const ORIGINS: Record<Origin, string> = {
  baseline: "The baseline",
  seed: "Given as a seed",
  reflection: "Rewritten by the reflection model",
  merge: "Merged with a seed",
  examples: "Given examples from train",
  model: "Another model",
};

/** Each text that differs, or all of them where none does. */
export function TextChanges({ before, after }: { before: Texts; after: Texts }): ReactNode {
  const all = Object.entries(after);
  const changed = all.filter(([part, text]) => text !== before[part]);
  return (changed.length > 0 ? changed : all).map(([part, text]) => (
    <Exhibit key={part} title={humanize(part)} aside={<CopyButton text={text} />}>
      <WordDiff before={before[part] ?? ""} after={text} />
    </Exhibit>
  ));
}

interface CandidateDrawerProps {
  optimisation: Optimisation;
  number: number;
  onOpen(number: number): void;
  onClose(): void;
}

export function CandidateDrawer({ optimisation, number, onOpen, onClose }: CandidateDrawerProps): ReactNode {
  const { job, task_id, score, goal } = optimisation;
  const query = useApi("get_optimisation_candidate", { id: job.id, number });
  return (
    <Dialog size="drawer" title={`Candidate #${number}`} onClose={onClose}>
      <Loaded query={query}>
        {({ parent, parent_texts, item_ids, ...candidate }) => (
          <div className="flex flex-col gap-4">
            <Facts
              facts={{
                Fate: (
                  <>
                    <FateBadge candidate={{ ...candidate, parent }} /> {candidate.note}
                  </>
                ),
                Origin: ORIGINS[candidate.origin],
                Parent:
                  parent === null ? null : (
                    <button type="button" className="text-link" onClick={() => onOpen(parent)}>
                      #{parent}
                    </button>
                  ),
                Model: candidate.model,
                Reason: candidate.reason ? <p className="verbatim">{candidate.reason}</p> : null,
                "On val":
                  candidate.score === null
                    ? null
                    : `${formatMean(score, candidate.score)}, over ${plural(candidate.val_items, "item")}`,
                // A rubric is written from ratings, which have no page of their own.
                "Train items":
                  item_ids.length === 0 || goal === "rubric"
                    ? null
                    : item_ids.map((id, index) => (
                        <Link key={id} href={paths.item(task_id, id)} className="mr-3 inline-block text-link">
                          Item {index + 1}
                        </Link>
                      )),
              }}
            />
            <TextChanges before={parent_texts ?? candidate.texts} after={candidate.texts} />
          </div>
        )}
      </Loaded>
    </Dialog>
  );
}
