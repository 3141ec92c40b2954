import type { ReactNode } from "react";
import { Link, Redirect } from "wouter";
import { paths } from "../frame/paths.ts";
import { Page } from "../ui/page.tsx";
import { AssistantSection } from "./assistant-section.tsx";
import { LimitsSection } from "./limits-section.tsx";
import { PricesSection } from "./prices-section.tsx";
import { ProvidersSection } from "./providers-section.tsx";
import { SkillsSection } from "./skills-section.tsx";
import { ToolServersSection } from "./tool-servers-section.tsx";

const SECTIONS = [
  { name: "providers", title: "Providers", Content: ProvidersSection },
  { name: "assistant", title: "Assistant", Content: AssistantSection },
  { name: "prices", title: "Models and prices", Content: PricesSection },
  { name: "limits", title: "Limits", Content: LimitsSection },
  { name: "tool-servers", title: "Tool servers", Content: ToolServersSection },
  { name: "skills", title: "Skills", Content: SkillsSection },
];

export function SettingsPage({ section = "providers" }: { section?: string }): ReactNode {
  const current = SECTIONS.find(({ name }) => name === section);
  if (!current) return <Redirect to={paths.settings()} replace />;
  return (
    <Page title="Settings" layout="narrow">
      <nav aria-label="Settings" className="-mb-2 flex flex-wrap gap-x-5 border-b border-line">
        {SECTIONS.map(({ name, title }) => (
          <Link
            key={name}
            href={paths.settings(name)}
            aria-current={name === section ? "page" : undefined}
            className="-mb-px border-b-2 border-transparent py-2 font-medium text-muted hover:text-base-content aria-[current]:border-primary aria-[current]:text-base-content"
          >
            {title}
          </Link>
        ))}
      </nav>
      <current.Content />
    </Page>
  );
}
