import {
  Activity,
  Blocks,
  ChartNoAxesColumn,
  ClipboardCheck,
  FileText,
  ListTree,
  type LucideIcon,
  MessageSquare,
  Monitor,
  Moon,
  PanelRight,
  Settings,
  Shapes,
  Sun,
  Table2,
  Tag,
  Target,
} from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { isActive } from "../../core/jobs/job.ts";
import { sum } from "../../core/statistics/evidence.ts";
import { useApiList } from "../api/queries.ts";
import { useLiveJobs } from "../live/index.tsx";
import { Menu } from "../ui/menu.tsx";
import { useStore } from "../ui/store.ts";
import { paths } from "./paths.ts";
import { ProjectPicker, TaskPicker } from "./pickers.tsx";
import { useScope } from "./scope.tsx";
import { theme } from "./theme.ts";

const ROW =
  "relative flex h-8 w-full items-center gap-2.5 rounded-field px-2 font-medium text-muted hover:bg-base-300 hover:text-base-content max-lg:justify-center";

const THEMES = [
  { value: "system", label: "System", icon: Monitor },
  { value: "light", label: "Light", icon: Sun },
  { value: "dark", label: "Dark", icon: Moon },
] as const;

interface NavigationProps {
  dock: { open: boolean; toggle(): void } | undefined;
}

/** A sidebar, which a narrow window reduces to its icons. */
export function Navigation({ dock }: NavigationProps): ReactNode {
  const { task } = useScope();
  const toRate = sum(useApiList("list_my_queues", {}).data?.map(({ left }) => left) ?? []);
  const activeJobs = useLiveJobs().filter(({ status }) => isActive(status)).length;
  return (
    <nav
      aria-label="Main"
      className="flex w-13 shrink-0 flex-col gap-0.5 overflow-y-auto border-r border-line bg-base-200 p-2 lg:w-52 [&>*]:shrink-0"
    >
      <ProjectPicker />
      <NavLink icon={MessageSquare} label="Assistant" href={paths.assistant()} match={/^\/(conversations\/|$)/} />
      <NavLink icon={Shapes} label="Tasks" href={paths.tasks()} match={/^\/tasks$/} />
      <NavLink icon={Blocks} label="Apps" href={paths.apps()} match={/^\/apps/} />
      <NavLink icon={ListTree} label="Traces" href={paths.traces()} match={/^\/traces/} />
      <NavLink
        icon={Activity}
        label="Jobs"
        href={paths.jobs()}
        match={/^\/jobs/}
        badge={{ count: activeJobs, meaning: "running" }}
      />
      {toRate > 0 && (
        <NavLink
          icon={ClipboardCheck}
          label="Review"
          href={paths.myQueues()}
          match={/^\/review/}
          badge={{ count: toRate, meaning: "to rate" }}
        />
      )}
      {task && (
        <>
          <hr className="my-2 border-line" />
          <TaskPicker task={task} />
          <NavLink icon={Target} label="Overview" href={paths.task(task.id)} match={/^\/tasks\/[^/]+$/} />
          <NavLink icon={Table2} label="Dataset" href={paths.dataset(task.id)} match={/\/dataset$/} />
          <NavLink icon={FileText} label="Prompts" href={paths.prompts(task.id)} match={/\/(prompts|run-configs)/} />
          <NavLink icon={ChartNoAxesColumn} label="Evals" href={paths.evals(task.id)} match={/\/evals/} />
          <NavLink icon={Tag} label="Labels" href={paths.labels(task.id)} match={/\/labels$/} />
        </>
      )}
      <div className="flex-1" />
      {dock && (
        <button
          type="button"
          className={ROW}
          aria-expanded={dock.open}
          aria-keyshortcuts="Control+J Meta+J"
          onClick={dock.toggle}
        >
          <RowContent icon={PanelRight} label="Ask about this page" />
        </button>
      )}
      <ThemePicker />
      <NavLink icon={Settings} label="Settings" href={paths.settings()} match={/^\/settings/} />
    </nav>
  );
}

function RowContent({ icon: Icon, label }: { icon: LucideIcon; label: string }): ReactNode {
  return (
    <>
      <span title={label}>
        <Icon />
      </span>
      <span className="flex-1 truncate text-left max-lg:sr-only">{label}</span>
    </>
  );
}

interface NavLinkProps {
  icon: LucideIcon;
  label: string;
  href: string;
  /** The addresses at which it is the current page. */
  match: RegExp;
  badge?: { count: number; meaning: string };
}

function NavLink({ icon, label, href, match, badge }: NavLinkProps): ReactNode {
  const [location] = useLocation();
  return (
    <Link
      href={href}
      aria-current={match.test(location) ? "page" : undefined}
      className={`${ROW} aria-[current]:bg-base-300 aria-[current]:text-base-content aria-[current]:[&_svg]:text-primary`}
    >
      <RowContent icon={icon} label={label} />
      {badge && badge.count > 0 && (
        <span className="min-w-4 rounded-full bg-primary px-1 text-center text-xs text-primary-content tabular-nums max-lg:absolute max-lg:-top-0.5 max-lg:-right-0.5">
          {badge.count}
          <span className="sr-only"> {badge.meaning}</span>
        </span>
      )}
    </Link>
  );
}

function ThemePicker(): ReactNode {
  const chosen = useStore(theme);
  const items = THEMES.map(({ value, ...item }) => ({
    ...item,
    checked: value === chosen,
    onSelect: () => theme.set(value),
  }));
  return (
    <Menu items={items} placement="top-start">
      <button type="button" className={ROW}>
        <RowContent icon={items.find((item) => item.checked)?.icon ?? Monitor} label="Theme" />
      </button>
    </Menu>
  );
}
