import { BookOpen, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Skill } from "../../core/workspace/tools.ts";
import { api } from "../api/client.ts";
import { useApiList, useApiMutation, useWrite } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog, FormDialog } from "../ui/dialog.tsx";
import { TextArea } from "../ui/fields.tsx";
import { Section } from "../ui/page.tsx";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { Row, RowButton, Rows } from "./rows.tsx";

const EXAMPLE = `---
name: refund-policy
description: Use when a customer asks for their money back.
---

Refunds are given within 30 days of purchase…`;

export function SkillsSection(): ReactNode {
  const query = useApiList("list_skills", {});
  const [adding, setAdding] = useState(false);
  return (
    <Section
      title="Skills"
      description="SKILL.md documents that a run config's model can load when it needs them."
      actions={
        <Button icon={Plus} onClick={() => setAdding(true)}>
          Add a skill
        </Button>
      }
    >
      <Loaded query={query}>
        {(skills) =>
          skills.length === 0 ? (
            <EmptyState icon={BookOpen} title="No skills yet">
              The model sees each skill's name and description, and reads the rest only when it asks for it.
            </EmptyState>
          ) : (
            <Rows label="Skills">
              {skills.map((skill) => (
                <SkillRow key={skill.id} skill={skill} />
              ))}
            </Rows>
          )
        }
      </Loaded>
      {adding && <SkillDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}

function SkillRow({ skill }: { skill: Skill }): ReactNode {
  const { id, name } = skill;
  const [dialog, setDialog] = useState<"edit" | "delete" | null>(null);
  const close = () => setDialog(null);
  const remove = useApiMutation("delete_skill", { inlineError: true, onSuccess: close });
  return (
    <Row
      title={name}
      detail={skill.description}
      actions={
        <>
          <RowButton verb="Edit" of={name} onClick={() => setDialog("edit")} />
          <RowButton verb="Delete" of={name} onClick={() => setDialog("delete")} />
        </>
      }
    >
      {dialog === "edit" && <SkillDialog skill={skill} onClose={close} />}
      {dialog === "delete" && (
        <ConfirmDialog
          title={`Delete ${name}?`}
          submitLabel="Delete"
          status={remove}
          onSubmit={() => remove.mutate({ id })}
          onClose={close}
        >
          Run configs that use it keep their own copy.
        </ConfirmDialog>
      )}
    </Row>
  );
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
