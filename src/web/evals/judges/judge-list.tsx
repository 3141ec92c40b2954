import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { MOST_SCORES, type NewScore } from "../../../core/evals/scores.ts";
import type { JudgeSpec } from "../../../core/judges/index.ts";
import { DEFAULT_SCORE, usualScore } from "../../../core/judges/panel.ts";
import type { TaskDetail } from "../../../core/workspace/tasks.ts";
import { Button, IconButton } from "../../ui/button.tsx";
import { TextField } from "../../ui/fields.tsx";
import { firstDraft, type JudgeDraft, specOf } from "./draft.ts";
import { JudgeFields } from "./judge-fields.tsx";
import { describeKind } from "./kinds.ts";
import { type ScoreDraft, ScoreFields, scoreDraft, scoreOf } from "./score-fields.tsx";

/** One judge of a new eval, with the scores that it is to give. */
export interface JudgeEntry {
  /** Tells entries apart when one is removed, since their fields keep state. */
  id: number;
  judge: JudgeDraft;
  /** For a kind whose scores are the user's to define. */
  scores: ScoreDraft[];
  /** For any other kind: its one score's name. Until that is typed, it follows the kind. */
  name?: string;
}

export const firstEntry = (task: TaskDetail, id = 0): JudgeEntry => ({
  id,
  judge: firstDraft(task),
  scores: [scoreDraft(id === 0 ? DEFAULT_SCORE : "", "pass_fail")],
});

const isRubric = ({ type }: JudgeDraft): boolean => type === "llm" || type === "g_eval";
const definesScores = (judge: JudgeDraft): boolean => isRubric(judge) || judge.type === "code";

function scoresOf({ judge, scores, name }: JudgeEntry, index: number): NewScore[] {
  if (definesScores(judge)) return scores.map(scoreOf);
  const usual = usualScore(judge);
  const usualName = index > 0 && usual.name === DEFAULT_SCORE ? describeKind(judge.type).label : usual.name;
  return [{ ...usual, name: name ?? usualName }];
}

/** An eval's scores and its judge, which is a panel if there are several. Undefined while a field has a problem. */
export function definitionOf(entries: JudgeEntry[]): { scores: NewScore[]; judge: JudgeSpec } | undefined {
  const members = entries.flatMap((entry, index) => {
    const [judge, scores] = [specOf(entry.judge), scoresOf(entry, index).map(({ name }) => name)];
    return judge ? { name: scores[0] ?? "", judge, scores: scores.length > 1 ? scores : undefined } : [];
  });
  const [first, second] = members;
  if (!first || members.length < entries.length) return undefined;
  return { scores: entries.flatMap(scoresOf), judge: second ? { type: "panel", judges: members } : first.judge };
}

interface JudgeListProps {
  task: TaskDetail;
  entries: JudgeEntry[];
  submitted: boolean;
  onChange(entries: JudgeEntry[]): void;
}

/** The judges of a new eval. They score the same outputs. */
export function JudgeList({ task, entries, submitted, onChange }: JudgeListProps): ReactNode {
  const isPanel = entries.length > 1;
  const nextId = Math.max(...entries.map(({ id }) => id)) + 1;
  return (
    <>
      {entries.map((entry, index) => {
        const change = (part: Partial<JudgeEntry>) => onChange(entries.with(index, { ...entry, ...part }));
        const remove = (
          <IconButton icon={X} label="Remove this judge" onClick={() => onChange(entries.toSpliced(index, 1))} />
        );
        return (
          <JudgeBox key={entry.id} title={isPanel ? `Judge ${index + 1}` : undefined} aside={remove}>
            <JudgeFields
              task={task}
              draft={entry.judge}
              submitted={submitted}
              onChange={(judge) => change({ judge })}
            />
            {definesScores(entry.judge) ? (
              <ScoreFields
                scores={entry.scores}
                hasMain={index === 0}
                byModel={isRubric(entry.judge)}
                onChange={(scores) => change({ scores })}
              />
            ) : (
              isPanel && (
                <TextField
                  label={index === 0 ? "Main score" : "Score"}
                  required
                  maxLength={200}
                  value={scoresOf(entry, index)[0]?.name ?? ""}
                  onChange={(name) => change({ name })}
                />
              )
            )}
          </JudgeBox>
        );
      })}
      {entries.length < MOST_SCORES && (
        <Button icon={Plus} className="self-start" onClick={() => onChange([...entries, firstEntry(task, nextId)])}>
          Add another judge
        </Button>
      )}
    </>
  );
}

/** Sets one of several judges apart. Without a title it is only its fields. */
export function JudgeBox({
  title,
  aside,
  children,
}: {
  title: string | undefined;
  aside?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <fieldset
      aria-label={title}
      className={`flex min-w-0 flex-col gap-4 ${title ? "rounded-box border border-line p-3" : ""}`}
    >
      {title && (
        <div className="-mb-2 flex min-h-8 items-center justify-between gap-2">
          <h3 className="truncate font-semibold">{title}</h3>
          {aside}
        </div>
      )}
      {children}
    </fieldset>
  );
}
