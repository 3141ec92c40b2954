import { type ReactNode, useState } from "react";
import type { Price } from "../../core/models/model.ts";
import type { AvailableModel, ModelOverride } from "../../core/models/providers.ts";
import { useApiMutation } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { numberOrUnset } from "../ui/fields.tsx";
import { ModelField } from "./model-field.tsx";
import { NumberField, typed } from "./number-field.tsx";

interface PriceDialogProps {
  /** Without it, the dialog asks which model. */
  known: AvailableModel | undefined;
  overrides: ModelOverride[];
  onClose(): void;
}

export function PriceDialog({ known, overrides, onClose }: PriceDialogProps): ReactNode {
  const [model, setModel] = useState(known?.model ?? "");
  const own = overrides.find((override) => override.model === model);
  const [editedWindow, setEditedWindow] = useState<string>();
  const window = editedWindow ?? typed(own?.context_window);
  const [edited, setEdited] = useState<Partial<Record<keyof Price, string>>>({});
  const save = useApiMutation("save_model_override", { inlineError: true, onSuccess: onClose });

  const textOf = (unit: keyof Price): string => edited[unit] ?? typed(own?.price?.[unit]);
  const hasPrice = (["input", "output", "cache_read", "cache_write"] as const).some((unit) => textOf(unit) !== "");
  const price = {
    input: Number(textOf("input")),
    output: Number(textOf("output")),
    cache_read: numberOrUnset(textOf("cache_read")),
    cache_write: numberOrUnset(textOf("cache_write")),
  };
  const field = (unit: keyof Price, label: string, optional = false) => (
    <NumberField
      label={label}
      optional={optional}
      required={hasPrice && !optional}
      placeholder={hasPrice && optional ? "As input" : typed(known?.price?.[unit])}
      value={textOf(unit)}
      onChange={(text) => setEdited({ ...edited, [unit]: text })}
    />
  );
  return (
    <FormDialog
      size="small"
      title={known?.model ?? "Set a price"}
      description="US dollars per million tokens, for calls from now on. Enter 0 for a model that is free."
      submitLabel="Save"
      status={save}
      footer={own && <Button onClick={() => save.mutate({ model })}>Reset</Button>}
      onClose={onClose}
      onSubmit={() =>
        save.mutate({ model, price: hasPrice ? price : null, context_window: numberOrUnset(window) ?? null })
      }
    >
      {!known && <ModelField label="Model" value={model} onChange={setModel} />}
      <div className="grid grid-cols-2 gap-4">
        {field("input", "Input")}
        {field("output", "Output")}
        {field("cache_read", "Cache read", true)}
        {field("cache_write", "Cache write", true)}
      </div>
      <NumberField
        whole
        optional
        label="Context window"
        hint="In tokens, where the provider gives none or a wrong one."
        placeholder={typed(known?.context_window)}
        value={window}
        onChange={setEditedWindow}
      />
    </FormDialog>
  );
}
