import { Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ItemPlan } from "../../core/synthesis/item-plans.ts";
import { useApiMutation } from "../api/queries.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { TextArea, TextField } from "../ui/fields.tsx";
import { linesOf } from "../ui/lines.ts";
import { BriefFields } from "./brief-fields.tsx";

const LISTS = [
  { name: "hard_cases", label: "Hard cases", hint: "One item in five." },
  { name: "out_of_scope", label: "Out of scope", hint: "One item in ten." },
  { name: "labels", label: "Possible answers", hint: "Empty for free text." },
] as const;

export function EditPlanDialog({ plan: current, onClose }: { plan: ItemPlan; onClose(): void }): ReactNode {
  const [{ id, version, outline, description, examples, model }] = useState(current);
  const [brief, setBrief] = useState({ description, examples, model });
  const [dimensions, setDimensions] = useState(
    outline?.dimensions.map(({ name, values }) => ({ name, values: values.join("\n") })) ?? [],
  );
  const [lists, setLists] = useState(
    Object.fromEntries(LISTS.map(({ name }) => [name, outline?.[name].join("\n") ?? ""])),
  );
  const update = useApiMutation("update_item_plan", { inlineError: true, onSuccess: onClose });
  const change = (at: number, changes: { name?: string; values?: string }): void =>
    setDimensions(dimensions.map((dimension, index) => (index === at ? { ...dimension, ...changes } : dimension)));

  function submit(): void {
    const edited = {
      dimensions: dimensions.map(({ name, values }) => ({ name, values: linesOf(values) })),
      hard_cases: linesOf(lists.hard_cases ?? ""),
      out_of_scope: linesOf(lists.out_of_scope ?? ""),
      labels: linesOf(lists.labels ?? ""),
    };
    update.mutate({ id, version, ...brief, outline: outline ? edited : undefined });
  }

  return (
    <FormDialog
      size="large"
      title="Edit the plan"
      description="Write one entry on each line. A change discards the samples, and leaves written items as they are."
      submitLabel="Save"
      status={update}
      onClose={onClose}
      onSubmit={submit}
    >
      {outline && (
        <div className="grid grid-cols-3 gap-4">
          {dimensions.map(({ name, values }, at) => (
            <div key={at} className="flex flex-col gap-2">
              <div className="flex items-end gap-1">
                <TextField
                  label={at === 0 ? "Dimension 1, the subject" : `Dimension ${at + 1}`}
                  className="flex-1"
                  required
                  maxLength={40}
                  value={name}
                  onChange={(name) => change(at, { name })}
                />
                <IconButton
                  icon={Trash2}
                  label={`Remove dimension ${at + 1}`}
                  disabled={dimensions.length === 1}
                  onClick={() => setDimensions(dimensions.toSpliced(at, 1))}
                />
              </div>
              <TextArea
                label={`Values of dimension ${at + 1}`}
                required
                rows={4}
                value={values}
                onChange={(values) => change(at, { values })}
              />
            </div>
          ))}
          <div className="col-span-3">
            <Button icon={Plus} onClick={() => setDimensions([...dimensions, { name: "", values: "" }])}>
              Add a dimension
            </Button>
          </div>
          {LISTS.map(({ name, ...field }) => (
            <TextArea
              key={name}
              {...field}
              rows={4}
              value={lists[name] ?? ""}
              onChange={(text) => setLists({ ...lists, [name]: text })}
            />
          ))}
        </div>
      )}
      <BriefFields brief={brief} onChange={(changes) => setBrief({ ...brief, ...changes })} />
    </FormDialog>
  );
}
