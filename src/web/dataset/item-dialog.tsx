import { type ReactNode, useState } from "react";
import { Split } from "../../core/schemas.ts";
import type { Item } from "../../core/workspace/items.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { useApiMutation, useWrite } from "../api/queries.ts";
import { type Example, ExampleDialog } from "../examples/example-dialog.tsx";
import { SelectField, TextArea, wordOptions } from "../ui/fields.tsx";
import { linesOf } from "../ui/lines.ts";
import { toast } from "../ui/toast.tsx";
import { MetadataFields, metadataEntries, metadataOf } from "./metadata-fields.tsx";
import { type ItemEdit, saveItem } from "./save-item.ts";
import { TagsField } from "./tags-field.tsx";

const SPLITS = [{ value: "", label: "By the task's proportions" }, ...wordOptions(Split.options)];

interface ItemDialogProps {
  task: TaskDetail;
  /** The item to edit. Without it, one is added. */
  item?: Item;
  /** What a new item starts from, such as a tried input and its output. */
  start?: Example;
  /** The `{{variables}}` that a new item must fill. */
  variables?: string[];
  onClose(): void;
}

export function ItemDialog({ task, item: current, start, variables, onClose }: ItemDialogProps): ReactNode {
  const [item] = useState(current);
  const [tags, setTags] = useState(item?.tags ?? []);
  const storedAnswers = item?.also_accepted.join("\n") ?? "";
  const [answers, setAnswers] = useState(storedAnswers);
  const [split, setSplit] = useState("");
  const [entries, setEntries] = useState(() => metadataEntries(item?.metadata));
  const [submitted, setSubmitted] = useState(false);
  const update = useWrite(([opened, edit]: [Item, ItemEdit]) => saveItem(opened, edit), {
    inlineError: true,
    onSuccess: onClose,
  });
  const add = useApiMutation("add_items", {
    inlineError: true,
    onSuccess() {
      onClose();
      toast("Added the example");
    },
  });

  function submit({ input, output }: Example): void {
    setSubmitted(true);
    const metadata = metadataOf(entries);
    if (!metadata) return;
    // Left alone, an answer that has a line break of its own stays whole.
    const also_accepted = answers === storedAnswers ? undefined : linesOf(answers);
    const added = {
      input: input ?? "",
      expected: output ?? undefined,
      also_accepted,
      metadata,
      tags,
      split: Split.safeParse(split).data,
    };
    if (item) update.mutate([item, { input, expected: output, also_accepted, metadata, tags }]);
    else add.mutate({ task_id: task.id, items: [added] });
  }

  return (
    <ExampleDialog
      task={task}
      ask="both"
      initial={item ? { input: item.input, output: item.expected } : start}
      isStored={item !== undefined}
      variables={variables}
      title={item ? "Edit example" : "Add an example"}
      description={item && "Changing its input, expected output or metadata means that evals score it again."}
      submitLabel={item ? "Save" : "Add"}
      status={item ? update : add}
      onSubmit={submit}
      onClose={onClose}
    >
      <div className="flex gap-3 border-t border-line pt-4 *:flex-1">
        <TagsField label="Tags" taskId={task.id} initial={tags} onChange={setTags} />
        {!item && <SelectField label="Split" value={split} options={SPLITS} onChange={setSplit} />}
      </div>
      <TextArea
        label="Other right answers"
        optional
        rows={1}
        hint="One on each line."
        value={answers}
        onChange={setAnswers}
      />
      <MetadataFields entries={entries} submitted={submitted} onChange={setEntries} />
    </ExampleDialog>
  );
}
