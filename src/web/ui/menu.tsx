import {
  FloatingFocusManager,
  type Placement,
  useClick,
  useDismiss,
  useFloating,
  useInteractions,
  useListNavigation,
  useMergeRefs,
  useRole,
} from "@floating-ui/react";
import { Check, Ellipsis, type LucideIcon } from "lucide-react";
import { cloneElement, Fragment, type HTMLProps, type ReactElement, type ReactNode, useRef, useState } from "react";
import { IconButton } from "./button.tsx";
import { ON_SCREEN, showInTopLayer } from "./top-layer.ts";

export interface MenuItem {
  label: string;
  icon?: LucideIcon;
  /** Makes the item one of a choice, and says whether it is the chosen one. */
  checked?: boolean;
  danger?: boolean;
  /** Draws a line above the item. */
  separated?: boolean;
  onSelect(): void;
}

interface MenuProps {
  items: MenuItem[];
  placement?: Placement;
  /** The button that opens it. */
  children: ReactElement<HTMLProps<Element>>;
}

export function Menu({ items, placement = "bottom-end", children }: MenuProps): ReactNode {
  const [open, setOpen] = useState(false);
  const [activeIndex, setActiveIndex] = useState<number | null>(null);
  const listRef = useRef<Array<HTMLElement | null>>([]);
  const { refs, floatingStyles, context } = useFloating<HTMLElement>({
    ...ON_SCREEN,
    placement,
    open,
    onOpenChange: setOpen,
  });
  const { getReferenceProps, getFloatingProps, getItemProps } = useInteractions([
    useClick(context),
    useDismiss(context),
    useRole(context, { role: "menu" }),
    useListNavigation(context, { listRef, activeIndex, onNavigate: setActiveIndex, loop: true }),
  ]);
  const menuRef = useMergeRefs([showInTopLayer, refs.setFloating]);

  function select(item: MenuItem): void {
    // A dialog that the item opens hands the focus back to whatever had it last.
    refs.domReference.current?.focus();
    setOpen(false);
    item.onSelect();
  }

  return (
    <>
      {cloneElement(children, getReferenceProps({ ...children.props, ref: refs.setReference }))}
      {open && (
        <FloatingFocusManager context={context} modal={false}>
          <div
            ref={menuRef}
            popover="manual"
            style={floatingStyles}
            className="panel max-h-96 max-w-80 min-w-48 p-1 text-sm font-normal text-base-content shadow-lg outline-none"
            {...getFloatingProps()}
          >
            {items.map((item, index) => (
              <Fragment key={index}>
                {item.separated && index > 0 && <hr className="-mx-1 my-1 border-line" />}
                <button
                  type="button"
                  ref={(element) => {
                    listRef.current[index] = element;
                  }}
                  {...(item.checked === undefined
                    ? { role: "menuitem" }
                    : { role: "menuitemradio", "aria-checked": item.checked })}
                  tabIndex={index === (activeIndex ?? 0) ? 0 : -1}
                  className={`flex w-full items-center gap-2 rounded-field px-2 py-1.5 text-left outline-none hover:bg-base-300 focus:bg-base-300 ${item.danger ? "text-error" : ""}`}
                  {...getItemProps({ onClick: () => select(item) })}
                >
                  {item.icon && <item.icon className={item.danger ? "" : "text-muted"} />}
                  <span className="flex-1 truncate">{item.label}</span>
                  {item.checked && <Check className="text-primary" />}
                </button>
              </Fragment>
            ))}
          </div>
        </FloatingFocusManager>
      )}
    </>
  );
}

interface MoreMenuProps {
  label: string;
  items: MenuItem[];
  small?: boolean;
  className?: string;
}

/** The "…" button that holds a thing's rarer actions. */
export function MoreMenu({ items, ...button }: MoreMenuProps): ReactNode {
  return (
    <Menu items={items}>
      <IconButton icon={Ellipsis} {...button} />
    </Menu>
  );
}
