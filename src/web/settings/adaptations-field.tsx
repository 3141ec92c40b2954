import { type ReactNode, useState } from "react";
import { Adaptation, describeAdaptation } from "../../core/models/adaptations.ts";
import type { Provider } from "../../core/models/providers.ts";
import { Checkbox } from "../ui/fields.tsx";

interface AdaptationsFieldProps {
  provider: Provider | undefined;
  value: Adaptation[];
  onChange(value: Adaptation[]): void;
}

const FOR_ALL_MODELS = Adaptation.shape.name.options.map((name): Adaptation => ({ name, model: null }));

const isSame = (a: Adaptation) => (b: Adaptation) => a.name === b.name && a.model === b.model;

export function AdaptationsField({ provider, value, onChange }: AdaptationsFieldProps): ReactNode {
  const saved = provider?.adaptations ?? [];
  const [open] = useState(saved.length > 0);
  // Several apply only to compatible servers, so a hosted provider shows just what it has taught.
  const others = provider?.needs === "key" ? [] : FOR_ALL_MODELS.filter((choice) => !saved.some(isSame(choice)));
  if (saved.length + others.length === 0) return null;
  return (
    <details open={open}>
      <summary className="w-fit cursor-pointer font-medium">Adaptations</summary>
      <p className="py-2 text-xs text-muted">
        When the server refuses a field, Whetstone asks again in another form, and ticks the change here.
      </p>
      <div className="flex flex-col gap-1.5">
        {[...saved, ...others].map((choice) => (
          <Checkbox
            key={describeAdaptation(choice)}
            label={describeAdaptation(choice)}
            checked={value.some(isSame(choice))}
            onChange={(checked) =>
              onChange(checked ? [...value, choice] : value.filter((each) => !isSame(choice)(each)))
            }
          />
        ))}
      </div>
    </details>
  );
}
