import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Prompt } from "../../core/workspace/prompts.ts";
import type { RunConfig } from "../../core/workspace/run-configs.ts";
import { useApiList, useExtra } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { Facts } from "../ui/page.tsx";
import { Notice } from "../ui/states.tsx";
import { NamedPromptText } from "./prompt-text.tsx";
import { scenarioFacts } from "./scenario-fields.tsx";

interface AppSettingsProps {
  config: RunConfig;
  parent: RunConfig | undefined;
  prompts: Prompt[];
}

/** An app's run config: the app, and each named prompt with what the edit changed in it. */
export function AppSettings({ config, parent, prompts }: AppSettingsProps): ReactNode {
  const { task_id, app_id, app_name, app_version, prompt_ids = {} } = config;
  const apps = useExtra(useApiList("list_apps", {}));
  const app = apps?.find(({ id }) => id === app_id);
  const byId = (wanted: string | undefined) => prompts.find(({ id }) => id === wanted);
  const link = (href: string, name: string) => (
    <Link href={href} className="text-link">
      {name}
    </Link>
  );
  return (
    <>
      {apps && !app && <Notice tone="warning">Its app has been deleted, so it can't run again.</Notice>}
      {app && app_version !== null && app.version !== app_version && (
        <Notice>The app has a different version now. Edit this run config and save it, to run the current code.</Notice>
      )}
      <Facts
        facts={{
          App: app ? link(paths.app(app.id), app.name) : app_name,
          Version: app_version ?? "None, so every run calls it again",
          ...scenarioFacts(config),
        }}
      />
      {Object.entries(prompt_ids).map(([name, id]) => {
        const [prompt, before] = [byId(id), byId(parent?.prompt_ids?.[name])];
        if (!prompt) return null;
        const aside = link(paths.prompt(task_id, id), prompt.name);
        const against = before && (before.system ?? "");
        return <NamedPromptText key={name} name={name} text={prompt.system ?? ""} against={against} aside={aside} />;
      })}
    </>
  );
}
