import type { ReactNode } from "react";
import type { OutdatedCopies, RunConfig } from "../../core/workspace/run-configs.ts";
import { Checkbox } from "../ui/fields.tsx";
import { Notice } from "../ui/states.tsx";
import { type Equipment, sameTool } from "./equipment-fields.tsx";

/** Names again the tools and skills of a list that has an outdated copy, which makes the server copy them afresh. */
export function refreshedEquipment(
  parent: RunConfig,
  { tools, skills }: OutdatedCopies,
  keepSkills: boolean,
): Equipment {
  const liveTools = parent.tools.filter((ref) => !tools.some((tool) => tool.deleted && sameTool(tool, ref)));
  const liveSkills = parent.skills.filter(({ id }) => !skills.some((skill) => skill.deleted && skill.id === id));
  return {
    ...(tools.length > 0 && { tools: liveTools }),
    ...(skills.length > 0 && !keepSkills && { skill_ids: liveSkills.map(({ id }) => id) }),
  };
}

interface OutdatedNoticeProps {
  outdated: OutdatedCopies;
  keepSkills: boolean;
  /** Absent once other skills have been chosen, since those are always copied afresh. */
  onKeepSkills?(keep: boolean): void;
}

/** Says how a new version's tools and skills will differ from its parent's, though the user has not touched them. */
export function OutdatedNotice({
  outdated: { tools, skills },
  keepSkills,
  onKeepSkills,
}: OutdatedNoticeProps): ReactNode {
  if (tools.length + skills.length === 0) return null;
  const line = (kind: string, { name, deleted }: { name: string; deleted: boolean }, kept: boolean): string => {
    const result = kept ? "keeps the old copy" : deleted ? "goes without it" : "gets it as it is now";
    return `The ${kind} “${name}” has been ${deleted ? "deleted" : "changed"}. The new version ${result}.`;
  };
  return (
    <Notice>
      {[
        ...tools.map((tool) => line("tool", tool, false)),
        ...skills.map((skill) => line("skill", skill, keepSkills)),
      ].join("\n")}
      {skills.length > 0 && onKeepSkills && (
        <Checkbox
          className="mt-2"
          label="Keep the old text of its skills"
          checked={keepSkills}
          onChange={onKeepSkills}
        />
      )}
    </Notice>
  );
}
