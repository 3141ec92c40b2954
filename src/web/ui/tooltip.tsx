import {
  type Placement,
  safePolygon,
  useDismiss,
  useFloating,
  useFocus,
  useHover,
  useInteractions,
  useMergeRefs,
  useRole,
} from "@floating-ui/react";
import { cloneElement, type HTMLProps, type ReactElement, type ReactNode, useState } from "react";
import { ON_SCREEN, showInTopLayer } from "./top-layer.ts";

interface TooltipProps {
  text: ReactNode;
  placement?: Placement;
  /** One element that can take the focus. */
  children: ReactElement<HTMLProps<Element>>;
}

export function Tooltip({ text, placement = "top", children }: TooltipProps): ReactNode {
  const [open, setOpen] = useState(false);
  const { refs, floatingStyles, context } = useFloating({ ...ON_SCREEN, placement, open, onOpenChange: setOpen });
  const { getReferenceProps, getFloatingProps } = useInteractions([
    useHover(context, { delay: { open: 350 }, move: false, handleClose: safePolygon() }),
    useFocus(context),
    useDismiss(context, { referencePress: true, referencePressEvent: "click", bubbles: true }),
    useRole(context, { role: "tooltip" }),
  ]);
  const anchorRef = useMergeRefs([refs.setReference, children.props.ref]);
  const tipRef = useMergeRefs([showInTopLayer, refs.setFloating]);
  return (
    <>
      {cloneElement(children, getReferenceProps({ ...children.props, ref: anchorRef }))}
      {open && (
        <span
          ref={tipRef}
          popover="manual"
          style={floatingStyles}
          className="verbatim max-w-72 rounded-field bg-neutral px-2 py-1 text-left text-xs font-normal text-neutral-content shadow-md"
          {...getFloatingProps()}
        >
          {text}
        </span>
      )}
    </>
  );
}
