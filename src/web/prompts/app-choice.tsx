import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { AppPrompts } from "../../core/workspace/apps.ts";
import type { Prompt } from "../../core/workspace/prompts.ts";
import type { RunConfig } from "../../core/workspace/run-configs.ts";
import { useApiList } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { isOwner } from "../people/me.ts";
import { asOptions, SelectField, TextArea } from "../ui/fields.tsx";
import { ErrorNotice, Notice } from "../ui/states.tsx";

interface AppChoice {
  /** Undefined until there is an app to run. */
  settings?: { app_id: string; prompts: AppPrompts };
  fields: ReactNode;
}

/** An app and the texts of its prompts: what is typed, else `start`, else the parent's, else the app's own. */
export function useAppChoice(prompts: Prompt[], parent?: RunConfig, start?: Prompt): AppChoice {
  const listing = useApiList("list_apps", {});
  const apps = listing.data ?? [];
  const [chosenId, setChosenId] = useState(parent?.app_id);
  const [typed, setTyped] = useState<AppPrompts>({});
  const startName = start?.app_prompt;
  const app = chosenId
    ? apps.find(({ id }) => id === chosenId)
    : apps.findLast((it) => startName === undefined || startName in it.prompts);

  const stored = parent?.prompt_ids && prompts.filter(({ id }) => Object.values(parent.prompt_ids ?? {}).includes(id));
  const texts: AppPrompts = { ...app?.prompts };
  for (const { app_prompt, system } of [...(stored ?? []), ...(start ? [start] : [])]) {
    if (app_prompt !== undefined && (stored || app_prompt in texts)) texts[app_prompt] = system ?? "";
  }
  for (const name in texts) texts[name] = typed[name] ?? texts[name] ?? "";
  const hasLoaded = (stored?.length ?? 0) === Object.keys(parent?.prompt_ids ?? {}).length;

  const fields = app ? (
    <>
      <SelectField
        label="App"
        disabled={parent !== undefined}
        hint={app.version === null ? "It has no version, so every run calls it again." : `At version ${app.version}.`}
        value={app.id}
        options={asOptions(apps)}
        onChange={setChosenId}
      />
      {Object.entries(texts).map(([name, text]) => (
        <TextArea
          key={name}
          label={`Prompt “${name}”`}
          rows={4}
          value={text}
          onChange={(edited) => {
            // An app that is set up while the dialog is open must not take this one's place.
            setChosenId(app.id);
            setTyped({ ...typed, [name]: edited });
          }}
        />
      ))}
    </>
  ) : listing.data ? (
    <Notice>
      {chosenId ? "That app has been deleted." : "There is no app to call yet."}{" "}
      {isOwner() ? (
        <Link href={paths.apps()} className="text-link">
          Set one up
        </Link>
      ) : (
        "Ask an owner to set one up."
      )}
    </Notice>
  ) : (
    <ErrorNotice error={listing.error} />
  );
  return { settings: app && hasLoaded ? { app_id: app.id, prompts: texts } : undefined, fields };
}
