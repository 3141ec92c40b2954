import { type ReactNode, useId } from "react";
import { Link } from "wouter";
import { useExtra } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { isOwner } from "../people/me.ts";
import { type Labelled, TextField } from "../ui/fields.tsx";
import { describeModel } from "./model-facts.ts";
import { useModels } from "./use-models.ts";

interface ModelFieldProps extends Labelled {
  /** `PROVIDER/NAME`, or empty. */
  value: string;
  disabled?: boolean;
  onChange(value: string): void;
}

/** Suggests the connected providers' models, and takes any other name too. */
export function ModelField({ hint, ...field }: ModelFieldProps): ReactNode {
  const listId = useId();
  const data = useExtra(useModels());
  const chosen = data?.items.find(({ model }) => model === field.value.trim());
  const unconnected = data?.providers.length === 0 && (
    <>
      No provider is connected.{" "}
      {isOwner() ? (
        <Link href={paths.settings("providers")} className="underline">
          Connect one
        </Link>
      ) : (
        "Ask an owner to connect one."
      )}
    </>
  );
  return (
    <>
      <TextField
        list={listId}
        placeholder="provider/model"
        spellCheck={false}
        required={!field.optional}
        // One line is always there, so that the form doesn't jump as a name is typed.
        hint={
          unconnected || (chosen ? describeModel(chosen) : (hint ?? "Pick from the list, or type any model's name."))
        }
        {...field}
      />
      <datalist id={listId}>
        {data?.items.map(({ model }) => (
          <option key={model} value={model} />
        ))}
      </datalist>
    </>
  );
}
