import type { ReactNode } from "react";
import { Link } from "wouter";
import type { RunConfig, ToolRef } from "../../core/workspace/run-configs.ts";
import { useApiList } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { isOwner } from "../people/me.ts";
import { Checkbox } from "../ui/fields.tsx";
import { ErrorNotice } from "../ui/states.tsx";

/** A list that is left out is the parent's, with the copies of tools or skills that it was made with. */
export interface Equipment {
  tools?: ToolRef[];
  skill_ids?: string[];
}

interface EquipmentFieldsProps {
  parent: RunConfig | undefined;
  value: Equipment;
  onChange(value: Equipment): void;
}

export const sameTool = (a: ToolRef, b: ToolRef): boolean => a.server_id === b.server_id && a.name === b.name;

/** The tools and skills that a run config may use. */
export function EquipmentFields({ parent, value, onChange }: EquipmentFieldsProps): ReactNode {
  const { data: servers, error: serversError } = useApiList("list_tool_servers", {});
  const { data: skills, error: skillsError } = useApiList("list_skills", {});
  if (!servers || !skills) return <ErrorNotice error={serversError ?? skillsError} />;

  const tools = servers.flatMap((server) =>
    server.tools.map(({ name }) => ({ ref: { server_id: server.id, name }, server })),
  );
  if (tools.length + skills.length === 0) {
    return (
      <p className="text-muted">
        To give it {isOwner() ? "working tools or skills" : "skills"}, first add them in{" "}
        <Link href={paths.settings(isOwner() ? "tool-servers" : "skills")} className="text-link">
          Settings
        </Link>
        .{!isOwner() && " For working tools, ask an owner."}
      </p>
    );
  }

  const hasTool = (ref: ToolRef) => (value.tools ?? parent?.tools ?? []).some((other) => sameTool(other, ref));
  const hasSkill = (id: string) => (value.skill_ids ?? parent?.skills.map((skill) => skill.id) ?? []).includes(id);
  const setTool = (changed: ToolRef, on: boolean) =>
    onChange({ ...value, tools: tools.map(({ ref }) => ref).filter((ref) => (ref === changed ? on : hasTool(ref))) });
  const setSkill = (changed: string, on: boolean) =>
    onChange({ ...value, skill_ids: skills.map(({ id }) => id).filter((id) => (id === changed ? on : hasSkill(id))) });

  return (
    <div className="flex gap-3">
      <Choices legend="Tools">
        {tools.map(({ ref, server }) => (
          <Checkbox
            key={`${server.id} ${ref.name}`}
            label={ref.name}
            hint={server.name}
            checked={hasTool(ref)}
            onChange={(on) => setTool(ref, on)}
          />
        ))}
      </Choices>
      <Choices legend="Skills">
        {skills.map(({ id, name, description }) => (
          <Checkbox
            key={id}
            label={name}
            hint={description}
            checked={hasSkill(id)}
            onChange={(on) => setSkill(id, on)}
          />
        ))}
      </Choices>
    </div>
  );
}

function Choices({ legend, children }: { legend: string; children: ReactNode[] }): ReactNode {
  if (children.length === 0) return null;
  return (
    <fieldset className="min-w-0 flex-1">
      <legend className="mb-1 font-medium">{legend}</legend>
      <div className="flex max-h-48 flex-col gap-2 overflow-y-auto rounded-field border border-edge p-2">
        {children}
      </div>
    </fieldset>
  );
}
