import type { ReactNode } from "react";
import { Redirect } from "wouter";
import { paths } from "../frame/paths.ts";
import { useDescribePage } from "../frame/viewing.ts";
import { isOwner } from "../people/me.ts";
import { PeopleSection } from "../people/people-section.tsx";
import { Page } from "../ui/page.tsx";
import { Tabs } from "../ui/tabs.tsx";
import { AssistantSection } from "./assistant-section.tsx";
import { FilesSection } from "./files-section.tsx";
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
  { name: "people", title: "People", Content: PeopleSection },
  { name: "files", title: "Files", Content: FilesSection },
];

/** A member can change nothing in the others. */
const FOR_MEMBERS = ["skills", "people", "files"];

export function SettingsPage({ section }: { section?: string }): ReactNode {
  const sections = SECTIONS.filter(({ name }) => isOwner() || FOR_MEMBERS.includes(name));
  const current = sections.find(({ name }) => name === (section ?? name));
  useDescribePage({
    label: "Settings",
    description: `the ${current?.title ?? "first"} section of Settings, which only the user can change`,
  });
  if (!current) return <Redirect to={paths.settings()} replace />;
  return (
    <Page title="Settings" layout="narrow">
      <Tabs
        label="Settings"
        className="-mb-2"
        tabs={sections.map(({ name, title }) => ({
          title,
          href: paths.settings(name),
          current: name === current.name,
        }))}
      />
      <current.Content />
    </Page>
  );
}
