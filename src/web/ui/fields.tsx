import { Search } from "lucide-react";
import { type ComponentProps, type ReactNode, useEffect, useEffectEvent, useId, useState } from "react";
import { humanize } from "../../core/format.ts";

export interface Labelled {
  label: string;
  hint?: ReactNode;
  error?: string;
  optional?: boolean;
  className?: string;
}

export interface ControlProps {
  id: string;
  "aria-describedby": string | undefined;
  "aria-invalid": true | undefined;
}

/** A label, a control, and under it a hint or what is wrong. */
export function Field({
  label,
  hint,
  error,
  optional,
  className = "",
  children,
}: Labelled & { children(control: ControlProps): ReactNode }): ReactNode {
  const id = useId();
  const note = error ?? hint;
  return (
    <div className={`flex min-w-0 flex-col gap-1 ${className}`}>
      <div className="flex items-baseline gap-1.5">
        <label htmlFor={id} className="font-medium wrap-anywhere">
          {label}
        </label>
        {optional && <span className="text-xs text-muted">optional</span>}
      </div>
      {children({ id, "aria-describedby": note ? `${id}-note` : undefined, "aria-invalid": error ? true : undefined })}
      {note && (
        <p
          id={`${id}-note`}
          aria-live="polite"
          className={`text-xs wrap-anywhere ${error ? "text-error" : "text-muted"}`}
        >
          {note}
        </p>
      )}
    </div>
  );
}

type Control<Tag extends "input" | "textarea" | "select", Value = string> = Labelled &
  Omit<ComponentProps<Tag>, "value" | "onChange"> & { value: Value; onChange(value: Value): void };

export function TextField({
  label,
  hint,
  error,
  optional,
  className,
  onChange,
  ...input
}: Control<"input">): ReactNode {
  return (
    <Field {...{ label, hint, error, optional, className }}>
      {(control) => (
        <input
          className="input w-full"
          autoComplete="off"
          onChange={(event) => onChange(event.target.value)}
          {...control}
          {...input}
        />
      )}
    </Field>
  );
}

/** The value of a field with `type="number"`, which the browser has checked by the time its form is submitted. */
export const numberOrUnset = (text: string): number | undefined => (text === "" ? undefined : Number(text));

/** The texts that differ from when the form opened. Sending only these keeps what was changed elsewhere meanwhile. */
export function changedFields<Name extends string>(
  opened: NoInfer<Record<Name, string>>,
  typed: Record<Name, string>,
): Partial<Record<Name, string>> {
  const changed: Partial<Record<Name, string>> = {};
  for (const name in typed) if (typed[name] !== opened[name]) changed[name] = typed[name];
  return changed;
}

/** Grows with its text, from `rows` lines. */
export function TextArea({
  label,
  hint,
  error,
  optional,
  className,
  onChange,
  rows = 3,
  mono,
  ...textarea
}: Control<"textarea"> & { mono?: boolean }): ReactNode {
  return (
    <Field {...{ label, hint, error, optional, className }}>
      {(control) => (
        <textarea
          className={`textarea field-sizing-content max-h-96 w-full py-[5px] ${mono ? "font-mono text-xs leading-5" : ""}`}
          style={{ minHeight: `${rows * 1.25 + 0.75}rem` }}
          rows={rows}
          onChange={(event) => onChange(event.target.value)}
          {...control}
          {...textarea}
        />
      )}
    </Field>
  );
}

export interface Option<Value extends string = string> {
  value: Value;
  label: string;
}

export const asOptions = (things: Array<{ id: string; name: string }>): Option[] =>
  things.map(({ id, name }) => ({ value: id, label: name }));

export const wordOptions = <Value extends string>(words: readonly Value[]): Array<Option<Value>> =>
  words.map((value) => ({ value, label: humanize(value) }));

interface Choice<Value extends string> {
  value: Value;
  options: ReadonlyArray<Option<Value>>;
  onChange(value: NoInfer<Value>): void;
}

type SelectProps<Value extends string> = Choice<Value> & Omit<ComponentProps<"select">, "value" | "onChange">;

/** A bare select, for toolbars. Give it an `aria-label`. */
export function Select<Value extends string>({
  options,
  onChange,
  className = "w-auto",
  ...select
}: SelectProps<Value>): ReactNode {
  return (
    <select
      className={`select ${className}`}
      onChange={(event) => {
        const chosen = options[event.target.selectedIndex];
        if (chosen) onChange(chosen.value);
      }}
      {...select}
    >
      {options.map(({ value, label }) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}

export function SelectField<Value extends string>({
  label,
  hint,
  error,
  optional,
  className,
  ...select
}: Labelled & SelectProps<Value>): ReactNode {
  return (
    <Field {...{ label, hint, error, optional, className }}>
      {(control) => <Select className="w-full" {...control} {...select} />}
    </Field>
  );
}

interface CheckboxProps extends Omit<ComponentProps<"input">, "onChange"> {
  label: ReactNode;
  hint?: ReactNode;
  checked: boolean;
  onChange(checked: boolean): void;
}

export function Checkbox({ label, hint, onChange, className = "", ...input }: CheckboxProps): ReactNode {
  return (
    <label className={`flex w-fit cursor-pointer items-start gap-2 ${className}`}>
      <input
        type="checkbox"
        className="mt-0.5 size-4 shrink-0 accent-primary"
        onChange={(event) => onChange(event.target.checked)}
        {...input}
      />
      <span className="min-w-0 wrap-anywhere">
        {label}
        {hint && <span className="block text-xs text-muted">{hint}</span>}
      </span>
    </label>
  );
}

/** A choice among a few options that are all in view. */
export function Segmented<Value extends string>({
  label,
  value,
  options,
  onChange,
}: Choice<Value> & { label: string }): ReactNode {
  const name = useId();
  return (
    <div role="radiogroup" aria-label={label} className="flex h-8 w-fit shrink-0 rounded-field bg-base-300 p-0.5">
      {options.map((option) => (
        <label
          key={option.value}
          className="relative flex items-center rounded-selector px-2.5 font-medium whitespace-nowrap text-muted outline-primary has-checked:bg-base-100 has-checked:text-base-content has-checked:shadow-xs has-focus-visible:outline-2"
        >
          <input
            type="radio"
            name={name}
            className="absolute inset-0 cursor-pointer appearance-none outline-none"
            checked={option.value === value}
            onChange={() => onChange(option.value)}
          />
          {option.label}
        </label>
      ))}
    </div>
  );
}

interface SearchBoxProps {
  label: string;
  value: string;
  /** Called once typing has paused. */
  onChange(value: string): void;
  className?: string;
}

export function SearchBox({ label, value, onChange, className = "w-60" }: SearchBoxProps): ReactNode {
  const [typed, setTyped] = useState<string | null>(null);
  const settle = useEffectEvent((text: string) => {
    onChange(text);
    setTyped(null);
  });
  useEffect(() => {
    if (typed === null) return;
    const timer = setTimeout(() => settle(typed), 250);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <label className={`input ${className}`}>
      <Search className="text-muted" />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={typed ?? value}
        onChange={(event) => setTyped(event.target.value)}
      />
    </label>
  );
}
