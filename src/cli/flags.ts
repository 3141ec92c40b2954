import { InvalidArgumentError } from "commander";

export interface DataFlags {
  data?: string;
}

/** A parser for a numeric flag. */
export function numberFlag({
  min,
  max = Number.MAX_SAFE_INTEGER,
  whole = false,
}: {
  min: number;
  max?: number;
  whole?: boolean;
}) {
  return (text: string): number => {
    const value = text.trim() === "" ? Number.NaN : Number(text);
    if (value >= min && value <= max && (!whole || Number.isInteger(value))) return value;
    const range = max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`;
    throw new InvalidArgumentError(`Expected a ${whole ? "whole " : ""}number ${range}.`);
  };
}
