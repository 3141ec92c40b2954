import { BookOpen } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Skill } from "../../core/workspace/tools.ts";
import { api } from "../api/client.ts";
import { useApiList, useWrite } from "../api/queries.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { TextArea } from "../ui/fields.tsx";
import { EmptyState } from "../ui/states.tsx";
import { DeleteButton, ListSection, Row, RowButton } from "./rows.tsx";

const EXAMPLE = `---
name: refund-policy
description: Use when a customer asks for their money back.
---

Refunds are given within 30 days of purchase…`;

export function SkillsSection(): ReactNode {
  return (
    <ListSection
      title="Skills"
      description="SKILL.md documents that a run config's model can load when it needs them."
      query={useApiList("list_skills", {})}
      add={{ label: "Add a skill", dialog: (close) => <SkillDialog onClose={close} /> }}
      row={(skill) => <SkillRow skill={skill} />}
      empty={
        <EmptyState icon={BookOpen} title="No skills yet">
          The model sees each skill's name and description, and reads the rest only when it asks for it.
        </EmptyState>
      }
    />
  );
}

function SkillRow({ skill }: { skill: Skill }): ReactNode {
  const { id, name, description } = skill;
  const actions = (
    <>
      <RowButton verb="Edit" of={name} dialog={(close) => <SkillDialog skill={skill} onClose={close} />} />
      <DeleteButton
        of={name}
        warning="Run configs that use it keep their own copy."
        action={() => api.call("delete_skill", { id })}
      />
    </>
  );
  return <Row title={name} detail={description} actions={actions} />;
}

function SkillDialog({ skill, onClose }: { skill?: Skill; onClose(): void }): ReactNode {
  const [document, setDocument] = useState(skill?.document ?? "");
  const save = useWrite(
    (text: string) =>
      skill ? api.call("update_skill", { id: skill.id, document: text }) : api.call("create_skill", { document: text }),
    { inlineError: true, onSuccess: onClose },
  );
  return (
    <FormDialog
      title={skill ? `Edit ${skill.name}` : "Add a skill"}
      description={skill && "Existing run configs keep the text that they were made with."}
      submitLabel="Save"
      status={save}
      onClose={onClose}
      onSubmit={() => save.mutate(document)}
    >
      <TextArea
        mono
        required
        rows={12}
        label="SKILL.md"
        hint="It starts with front matter that gives a name and a description."
        placeholder={EXAMPLE}
        value={document}
        onChange={setDocument}
      />
    </FormDialog>
  );
}
