import { z } from "zod";
import { Id } from "../../core/ids.ts";
import { pageFrom, pageOf, paging } from "../../core/paging.ts";
import { Deleted } from "../../core/schemas.ts";
import { Skill } from "../../core/workspace/tools.ts";
import { defineOperation, type Operations } from "../../operations/define.ts";
import type { Workspace } from "../index.ts";
import { parseSkill } from "../tools/skills.ts";

const skillId = Id.describe("The skill's id.");

const document = z.string().max(200_000).describe("A SKILL.md: front matter with name and description, then the text.");

export const skillOperations = ({ skills }: Workspace): Operations => ({
  list_skills: defineOperation({
    route: "GET /api/skills",
    summary: "List the skills: documents that a run config's model can load when it needs them.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object(paging),
    output: pageOf(Skill),
    run: async (page, { db }) => pageFrom(await skills.list(db), page),
  }),

  create_skill: defineOperation({
    route: "POST /api/skills",
    summary: "Add a skill.",
    role: "member",
    agent: "deny",
    effect: "staged",
    status: 201,
    input: z.object({ document }),
    output: Skill,
    async run({ document }, { commit }) {
      const content = await parseSkill(document);
      return commit((tx) => skills.create(tx, content));
    },
  }),

  update_skill: defineOperation({
    route: "PUT /api/skills/{id}",
    summary: "Replace a skill's document. Existing run configs keep the one that they were made with.",
    role: "member",
    agent: "deny",
    effect: "staged",
    input: z.object({ id: skillId, document }),
    output: Skill,
    async run({ id, document }, { commit }) {
      const content = await parseSkill(document);
      return commit((tx) => skills.update(tx, id, content));
    },
  }),

  delete_skill: defineOperation({
    route: "DELETE /api/skills/{id}",
    summary: "Delete a skill. Existing run configs keep their copy.",
    role: "member",
    agent: "deny",
    effect: "write",
    input: z.object({ id: skillId }),
    output: Deleted,
    async run({ id }, { tx }) {
      await skills.remove(tx, id);
      return { id };
    },
  }),
});
