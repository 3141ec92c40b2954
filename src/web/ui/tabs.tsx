import type { ReactNode } from "react";
import { Link } from "wouter";

interface TabsProps {
  label: string;
  tabs: Array<{ title: string; href: string; current: boolean }>;
  className?: string;
}

/** The parts of a page, each with an address of its own. */
export function Tabs({ label, tabs, className = "" }: TabsProps): ReactNode {
  return (
    <nav aria-label={label} className={`flex shrink-0 flex-wrap gap-x-5 border-b border-line ${className}`}>
      {tabs.map(({ title, href, current }) => (
        <Link
          key={title}
          href={href}
          aria-current={current ? "page" : undefined}
          className="-mb-px border-b-2 border-transparent py-2 font-medium text-muted hover:text-base-content aria-[current]:border-primary aria-[current]:text-base-content"
        >
          {title}
        </Link>
      ))}
    </nav>
  );
}
