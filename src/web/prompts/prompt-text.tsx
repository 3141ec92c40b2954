import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Prompt, Quotes } from "../../core/workspace/prompts.ts";
import { parseTemplate } from "../../core/workspace/template.ts";
import { paths } from "../frame/paths.ts";
import { CopyButton } from "../ui/copy-button.tsx";
import { Notice } from "../ui/states.tsx";
import { Exhibit } from "../ui/value.tsx";
import { WordDiff } from "../ui/word-diff.tsx";

/** A prompt's two texts, or how they differ from those of `against`. */
export function PromptTexts({ prompt, against }: { prompt: Prompt; against?: Prompt }): ReactNode {
  const { app_prompt, system, template } = prompt;
  if (app_prompt)
    return <NamedPromptText name={app_prompt} text={system ?? ""} against={against && (against.system ?? "")} />;
  return (
    <div className="flex flex-col gap-4">
      <Exhibit title="System" aside={system && <CopyButton text={system} label="Copy the system text" />}>
        {against && against.system !== system ? (
          <WordDiff before={against.system ?? ""} after={system ?? ""} />
        ) : (
          <div className={system ? "verbatim" : "text-muted"}>{system || "None"}</div>
        )}
      </Exhibit>
      <Exhibit title="User message" aside={template && <CopyButton text={template} label="Copy the user message" />}>
        {against && against.template !== template ? (
          <WordDiff before={against.template ?? ""} after={template ?? ""} />
        ) : (
          <Template template={template} />
        )}
      </Exhibit>
    </div>
  );
}

interface NamedPromptTextProps {
  name: string;
  text: string;
  /** An earlier text, to show the changes from. */
  against?: string;
  aside?: ReactNode;
}

/** One of an app's prompts. The app fills in its own placeholders, so none is marked. */
export function NamedPromptText({ name, text, against = text, aside }: NamedPromptTextProps): ReactNode {
  const copy = <CopyButton text={text} label={`Copy the prompt ${name}`} />;
  return (
    <Exhibit
      title={`Prompt “${name}”`}
      aside={
        <span className="flex items-center gap-2">
          {aside}
          {copy}
        </span>
      }
    >
      {against === text ? <div className="verbatim">{text}</div> : <WordDiff before={against} after={text} />}
    </Exhibit>
  );
}

function Template({ template }: { template: string | null }): ReactNode {
  if (template === null) return <div className="text-muted">The item's input, as it is</div>;
  return (
    <div className="verbatim">
      {parseTemplate(template).map((part, index) =>
        typeof part === "string" ? (
          part
        ) : (
          <span
            key={index}
            className="rounded-xs bg-primary/10 font-medium text-primary"
          >{`{{${part.variable}}}`}</span>
        ),
      )}
    </div>
  );
}

const QUOTES_LINKED = 3;

export function QuotesWarning({ taskId, quotes }: { taskId: string; quotes: Quotes | undefined }): ReactNode {
  if (!quotes?.flagged) return null;
  const links = (split: string, ids: string[]) =>
    ids.slice(0, QUOTES_LINKED).map((id, index) => (
      <Link key={id} href={paths.item(taskId, id)} className="text-link">
        {split} item {index + 1}
      </Link>
    ));
  return (
    <Notice tone="warning">
      This prompt quotes held-out items, so its scores on them overstate how good it is.
      <div className="flex flex-wrap gap-x-3">
        {links("Val", quotes.val_item_ids)}
        {links("Test", quotes.test_item_ids)}
        {Math.max(quotes.val_item_ids.length, quotes.test_item_ids.length) > QUOTES_LINKED && (
          <span className="text-muted">and more</span>
        )}
      </div>
    </Notice>
  );
}
