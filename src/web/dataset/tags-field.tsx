import { X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { skipToken, useApiList, useExtra } from "../api/queries.ts";
import { Badge } from "../ui/badge.tsx";
import { Field } from "../ui/fields.tsx";

interface TagsFieldProps {
  label: string;
  /** Its tags are offered as the user types. */
  taskId: string | undefined;
  initial: string[];
  /** A tag that is still being typed counts, so that submitting never drops it. */
  onChange(tags: string[]): void;
}

const distinct = (tags: string[]): string[] => [...new Set(tags.map((tag) => tag.trim()))].filter(Boolean);

export function TagsField({ label, taskId, initial, onChange }: TagsFieldProps): ReactNode {
  const listId = useId();
  const known = useExtra(useApiList("list_tags", taskId ? { task_id: taskId } : skipToken)) ?? [];
  const [{ tags, typed }, setState] = useState({ tags: initial, typed: "" });

  function update(nextTags: string[], nextTyped: string): void {
    setState({ tags: distinct(nextTags), typed: nextTyped });
    onChange(distinct([...nextTags, nextTyped]));
  }

  function type(text: string): void {
    const parts = text.split(",");
    update([...tags, ...parts.slice(0, -1)], parts.at(-1)?.trimStart() ?? "");
  }

  function onKeyDown({ key }: KeyboardEvent): void {
    if (key === "Backspace" && typed === "") update(tags.slice(0, -1), "");
  }

  return (
    <Field label={label} hint="Separate tags with commas.">
      {(control) => (
        <div className="input h-auto min-h-8 w-full flex-wrap gap-1 py-1">
          {tags.map((tag) => (
            <Badge key={tag}>
              <span className="truncate">{tag}</span>
              <button
                type="button"
                aria-label={`Remove ${tag}`}
                onClick={() =>
                  update(
                    tags.filter((other) => other !== tag),
                    typed,
                  )
                }
              >
                <X className="size-3" />
              </button>
            </Badge>
          ))}
          <input
            {...control}
            list={listId}
            autoComplete="off"
            className="h-5 w-20 flex-1"
            value={typed}
            onChange={(event) => type(event.target.value)}
            onKeyDown={onKeyDown}
          />
          <datalist id={listId}>
            {known.map(({ tag }) => (
              <option key={tag} value={tag} />
            ))}
          </datalist>
        </div>
      )}
    </Field>
  );
}
