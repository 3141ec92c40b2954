import type { ReactNode } from "react";
import { humanize } from "../../core/format.ts";
import { skipToken, useApi } from "../api/queries.ts";
import { Facts } from "../ui/page.tsx";
import { ErrorNotice } from "../ui/states.tsx";
import { WordDiff } from "../ui/word-diff.tsx";

const FIXED = { staleTime: Infinity };

/** What a run config is made of, each part as a text. */
function useParts(id: string): { parts?: Record<string, string>; error: Error | null } {
  const config = useApi("get_run_config", { id }, FIXED);
  const promptId = config.data?.prompt_id;
  const prompt = useApi("get_prompt", promptId ? { id: promptId } : skipToken, FIXED);
  const error = config.error ?? prompt.error;
  if (!config.data || (promptId && !prompt.data)) return { error };
  const { model, parameters, tools, skills, app_name, app_version, prompts = {} } = config.data;
  const parts = {
    Model: model ?? "",
    App: [app_name, app_version].filter(Boolean).join(" "),
    ...Object.fromEntries(Object.entries(prompts).map(([name, text]) => [`Prompt “${name}”`, text])),
    System: prompt.data?.system ?? "",
    Template: prompt.data?.template ?? "",
    Parameters: Object.entries(parameters)
      .map(([name, value]) => `${humanize(name)} ${value}`)
      .join(", "),
    Tools: tools.map(({ name }) => name).join(", "),
    Skills: skills.map(({ name }) => name).join(", "),
  };
  return { parts, error };
}

/** The differences between two run configs. */
export default function PromptChange({ from, to }: { from: string; to: string }): ReactNode {
  const [before, after] = [useParts(from), useParts(to)];
  if (!before.parts || !after.parts) return <ErrorNotice error={before.error ?? after.error} />;
  const changed = Object.keys({ ...before.parts, ...after.parts }).filter(
    (name) => before.parts?.[name] !== after.parts?.[name],
  );
  if (changed.length === 0) return <p className="text-muted">The two have the same model, prompt and parameters.</p>;
  const diffs = changed.map((name) => [
    name,
    <WordDiff key={name} before={before.parts?.[name] ?? ""} after={after.parts?.[name] ?? ""} />,
  ]);
  return <Facts facts={Object.fromEntries(diffs)} />;
}
