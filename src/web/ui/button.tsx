import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Tooltip } from "./tooltip.tsx";

const VARIANTS = { primary: "btn-primary", plain: "", ghost: "btn-ghost", danger: "btn-error" };

export interface ButtonProps extends ComponentProps<"button"> {
  variant?: keyof typeof VARIANTS;
  small?: boolean;
  icon?: LucideIcon;
  /** Shows a spinner and ignores presses. Unlike `disabled`, it keeps the focus where it is. */
  busy?: boolean;
}

export function Button({
  variant = "plain",
  small,
  icon: Icon,
  busy,
  className = "",
  onClick,
  children,
  ...rest
}: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={`btn ${VARIANTS[variant]} ${small ? "btn-xs" : ""} ${className}`}
      aria-busy={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {busy ? <LoaderCircle className="animate-spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export interface IconButtonProps extends Omit<ButtonProps, "children"> {
  icon: LucideIcon;
  /** Its accessible name and its tooltip. */
  label: string;
}

export function IconButton({ label, className = "", ...rest }: IconButtonProps): ReactNode {
  return (
    <Tooltip text={label}>
      <Button variant="ghost" aria-label={label} className={`btn-square px-0 text-muted ${className}`} {...rest} />
    </Tooltip>
  );
}
