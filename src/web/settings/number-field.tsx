import type { ReactNode } from "react";
import { type Labelled, TextField } from "../ui/fields.tsx";

interface NumberFieldProps extends Labelled {
  /** As typed, so that "0." survives until the next digit. */
  value: string;
  /** Whole numbers from 1, or else any amount from 0. */
  whole?: boolean;
  max?: number;
  placeholder?: string;
  required?: boolean;
  onChange(value: string): void;
}

export function NumberField({ whole, ...field }: NumberFieldProps): ReactNode {
  return <TextField type="number" min={whole ? 1 : 0} step={whole ? 1 : "any"} {...field} />;
}

export const typed = (value: number | null | undefined): string => String(value ?? "");
