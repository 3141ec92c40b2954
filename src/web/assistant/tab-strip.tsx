import { ChevronDown } from "lucide-react";
import { type KeyboardEvent, type ReactNode, use, useLayoutEffect, useRef, useState } from "react";
import type { ConversationStatus } from "../../core/conversation/control.ts";
import { Button } from "../ui/button.tsx";
import { Menu } from "../ui/menu.tsx";
import { OpenConversation } from "./navigation.tsx";
import { STATUSES, StatusIcon } from "./status.tsx";

const MAIN_PX = 80;
const TAB_PX = 124;
const MORE_PX = 88;

export interface Tab {
  id: string;
  title: string;
  state: ConversationStatus;
}

interface TabStripProps {
  /** Main, and then its sub-agents. */
  tabs: Tab[];
  selected: string;
  panelId: string;
}

export function TabStrip({ tabs, selected, panelId }: TabStripProps): ReactNode {
  const open = use(OpenConversation);
  const strip = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  const focusFollows = useRef(false);

  useLayoutEffect(() => {
    const element = strip.current;
    if (!element) return;
    const measure = (): void => setWidth(element.clientWidth);
    measure();
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    return () => observer.disconnect();
  }, []);

  function onKeyDown({ key, nativeEvent }: KeyboardEvent): void {
    const at = tabs.findIndex(({ id }) => id === selected);
    const index = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[key];
    if (index === undefined) return;
    nativeEvent.preventDefault();
    focusFollows.current = true;
    open(tabs.at(index)?.id);
  }

  function takeFocus(element: HTMLElement | null): void {
    if (!element || !focusFollows.current) return;
    focusFollows.current = false;
    element.focus();
  }

  const shown = tabsThatFit(tabs, selected, width);
  const more = tabs.filter((tab) => !shown.includes(tab));
  return (
    <div className="shrink-0 border-b border-line px-3">
      <div ref={strip} className="flex h-9 items-center justify-between">
        <div role="tablist" aria-label="Agents" className="flex h-full min-w-0" onKeyDown={onKeyDown}>
          {shown.map(({ id, title, state }, index) => (
            <button
              key={id}
              ref={id === selected ? takeFocus : undefined}
              type="button"
              role="tab"
              title={`${title}: ${STATUSES[state].label}`}
              aria-selected={id === selected}
              aria-controls={id === selected ? panelId : undefined}
              tabIndex={id === selected ? 0 : -1}
              className={`-mb-px flex max-w-52 min-w-0 items-center gap-1.5 border-b-2 border-transparent px-3 font-medium text-muted -outline-offset-2 hover:text-base-content aria-selected:border-primary aria-selected:text-base-content ${index === 0 || id === selected ? "shrink-0" : ""}`}
              onClick={() => open(id)}
            >
              <span className="order-last truncate">{title}</span>
              <StatusIcon status={state} />
            </button>
          ))}
        </div>
        {more.length > 0 && (
          <Menu
            items={more.map(({ id, title, state }) => ({
              label: `${title} · ${STATUSES[state].label}`,
              icon: STATUSES[state].icon,
              onSelect: () => open(id),
            }))}
          >
            <Button small variant="ghost" className="gap-1 text-muted">
              {more.length} more <ChevronDown />
            </Button>
          </Menu>
        )}
      </div>
    </div>
  );
}

/** Main and the selected tab are always among them. */
function tabsThatFit(tabs: Tab[], selected: string, width: number): Tab[] {
  if (MAIN_PX + (tabs.length - 1) * TAB_PX <= width) return tabs;
  const first = tabs.slice(0, 1 + Math.max(1, Math.floor((width - MAIN_PX - MORE_PX) / TAB_PX)));
  const current = tabs.find(({ id }) => id === selected);
  return !current || first.includes(current) ? first : first.with(-1, current);
}
