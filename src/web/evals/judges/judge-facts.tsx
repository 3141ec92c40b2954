import type { ReactNode } from "react";
import type { EvalConfig } from "../../../core/evals/evals.ts";
import { describeScale } from "../../../core/evals/figures.ts";
import type { Score } from "../../../core/evals/scores.ts";
import { humanize } from "../../../core/format.ts";
import type { JudgeSpec } from "../../../core/judges/index.ts";
import { shareScores } from "../../../core/judges/panel.ts";
import type { TaskDetail } from "../../../core/workspace/tasks.ts";
import { skipToken, useApi, useApiMutation, useExtra } from "../../api/queries.ts";
import { locationOf } from "../../apps/program-draft.ts";
import { isOwner } from "../../people/me.ts";
import { callFacts } from "../../prompts/more-call-options.tsx";
import { SchemaView } from "../../tasks/schema-view.tsx";
import { Checkbox } from "../../ui/fields.tsx";
import { MadeBy } from "../../ui/made-by.tsx";
import { Facts } from "../../ui/page.tsx";
import { TimeAgo } from "../../ui/time.tsx";
import { WordDiff } from "../../ui/word-diff.tsx";
import type { Reading } from "../reading.ts";
import { draftOf } from "./draft.ts";
import { describeKind, optionsOf } from "./kinds.ts";

/** What the judge on screen is, or each judge of a panel. */
export function JudgeFacts({
  reading: { task, evaluation, judge },
  judges,
}: {
  reading: Reading;
  judges: EvalConfig[];
}): ReactNode {
  const spec = judge.judge;
  const parent = judges.find(({ id }) => id === judge.parent_id);
  const before = parent?.judge;
  const origin = {
    Together: spec.type === "panel" && spec.all_must_pass ? "All of them must pass" : null,
    Agents: judge.open_to_agents === undefined ? null : <AgentAccess judge={judge} />,
    "Edit of": parent?.name,
    "Made by": (
      <>
        <MadeBy author={judge.author} /> · <TimeAgo at={judge.created_at} />
      </>
    ),
  };
  if (spec.type !== "panel") {
    return (
      <div className="panel p-4">
        <Facts facts={{ ...factsOf(task, spec, before, evaluation.scores), ...origin }} />
      </div>
    );
  }
  return (
    <div className="panel divide-y divide-line *:p-4">
      {shareScores(spec, evaluation.scores).map(({ member: { name, judge: single }, scores }) => {
        const namesake = before?.type === "panel" ? before.judges.find((other) => other.name === name)?.judge : before;
        return (
          <div key={name}>
            <h3 className="mb-2 font-medium">{name}</h3>
            <Facts facts={factsOf(task, single, namesake, scores)} />
          </div>
        );
      })}
      <Facts facts={origin} />
    </div>
  );
}

function AgentAccess({ judge: { id, open_to_agents = false } }: { judge: EvalConfig }): ReactNode {
  const update = useApiMutation("update_eval_config");
  if (!isOwner())
    return `Its scorers are ${open_to_agents ? "open" : "closed"} to agents. Only an owner can change that.`;
  return (
    <Checkbox
      label="Open its scorers to agents"
      hint="The assistant can then run them, here and in judges of its own. A scorer is sent test items with their answers, and a budget covers it only at the price that you gave it."
      className="max-w-3xl"
      checked={update.isPending ? update.variables.open_to_agents : open_to_agents}
      onChange={(open) => update.mutate({ id, open_to_agents: open })}
    />
  );
}

function RunConfigName({ id }: { id: string | undefined }): ReactNode {
  return useExtra(useApi("get_run_config", id ? { id } : skipToken))?.name;
}

function factsOf(
  task: TaskDetail,
  spec: JudgeSpec,
  before: JudgeSpec | undefined,
  scores: Score[],
): Record<string, ReactNode> {
  const draft = draftOf(task, spec);
  const { rubric } = draft.texts;
  const rubricBefore = before && draftOf(task, before).texts.rubric;
  const options = optionsOf(spec.type).flatMap(({ name, label, control, choices }) => {
    const text = name === "rubric" ? undefined : draft.texts[name];
    if (draft.flags[name]) return [[label, "Yes"]];
    if (control === "run_config") return [[label, <RunConfigName key={name} id={text} />]];
    return text ? [[label, <Verbatim key={name} text={choices?.[text] ?? text} />]] : [];
  });
  return {
    Kind:
      spec.type === "imported"
        ? [humanize(spec.algorithm).replace("Llm", "LLM"), spec.model_name].filter(Boolean).join(", ")
        : describeKind(spec.type).label,
    ...(spec.type === "code" && {
      Scorer: <Verbatim text={locationOf(spec.program)} />,
      "Hash of its file": spec.file_hash,
    }),
    ...Object.fromEntries(options),
    ...callFacts(draft.call),
    Schema: spec.type === "json_schema" ? <SchemaView schema={spec.schema} /> : null,
    Rubric: rubric && (
      <div className="max-w-3xl">
        <WordDiff before={rubricBefore ?? rubric} after={rubric} />
      </div>
    ),
    Scores: scores.map((score) => (
      <p key={score.key} className="max-w-3xl">
        {score.name}{" "}
        <span className="text-muted">· {[describeScale(score), score.instruction].filter(Boolean).join(" · ")}</span>
      </p>
    )),
  };
}

const Verbatim = ({ text }: { text: string }): ReactNode => <div className="verbatim">{text}</div>;
