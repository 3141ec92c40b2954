import { z } from "zod";
import type { Clock } from "../../core/clock.ts";
import { conflict, invalid, messageOf, notFound } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import { Name } from "../../core/schemas.ts";
import type { Skill } from "../../core/workspace/tools.ts";
import { fromJson, toJson } from "../../storage/json.ts";
import type { Db, Tx } from "../../storage/store.ts";
import type { Tables } from "../../storage/tables/index.ts";
import { frontMatterOf } from "../front-matter.ts";
import { nextNumber } from "../sequence.ts";

export type SkillContent = Pick<Skill, "name" | "description" | "document">;

const FrontMatter = z.object({ name: Name, description: z.string().trim().min(1) });

export async function parseSkill(document: string): Promise<SkillContent> {
  const fields = await frontMatterOf(document).catch((error: unknown) => {
    throw invalid(`The skill's front matter is not valid YAML: ${messageOf(error).split("\n")[0]}`);
  });
  const { data } = FrontMatter.safeParse(fields);
  if (!data) throw invalid("A SKILL.md starts with `name:` and `description:` between two lines of `---`. Add them.");
  return { ...data, document };
}

const toSkill = ({ id, name, description, document, created_at }: Tables["skills"]): Skill => ({
  id,
  name: fromJson(name),
  description: fromJson(description),
  document: fromJson(document),
  created_at,
});

const toColumns = ({ name, description, document }: SkillContent) => ({
  name: toJson(name),
  description: toJson(description),
  document: toJson(document),
});

async function get(db: Db, id: string): Promise<Skill> {
  const row = await db.selectFrom("skills").selectAll().where("id", "=", id).executeTakeFirst();
  if (!row) throw notFound("skill", id);
  return toSkill(row);
}

/** The skills of one run config, which its model tells apart by name. */
export async function skillsFor(db: Db, ids: string[]): Promise<Skill[]> {
  const skills: Skill[] = [];
  for (const id of new Set(ids)) {
    const skill = await get(db, id);
    if (skills.some(({ name }) => name === skill.name))
      throw invalid(`Two of the skills are named "${skill.name}". Keep one.`);
    skills.push(skill);
  }
  return skills;
}

const list = async (db: Db): Promise<Skill[]> =>
  (await db.selectFrom("skills").selectAll().orderBy("number").execute()).map(toSkill);

/** Returns a new skill's number. Drawing it first makes writers take turns, so that two can't claim one name. */
async function claimName(tx: Tx, name: string): Promise<number> {
  const number = await nextNumber(tx, "skills");
  if ((await list(tx)).some((other) => other.name === name)) {
    throw conflict(`There is already a skill named "${name}". Edit that one, or change the name in the front matter.`);
  }
  return number;
}

export const createSkills = (clock: Clock) => ({
  list,

  async create(tx: Tx, content: SkillContent): Promise<Skill> {
    const row = {
      id: newId("skill"),
      number: await claimName(tx, content.name),
      ...toColumns(content),
      created_at: clock.now(),
    };
    await tx.insertInto("skills").values(row).execute();
    return toSkill(row);
  },

  async update(tx: Tx, id: string, content: SkillContent): Promise<Skill> {
    // A workspace of an earlier release may hold two of one name, and each can still be edited.
    if ((await get(tx, id)).name !== content.name) await claimName(tx, content.name);
    await tx.updateTable("skills").set(toColumns(content)).where("id", "=", id).execute();
    return get(tx, id);
  },

  async remove(tx: Tx, id: string): Promise<void> {
    await get(tx, id);
    await tx.deleteFrom("skills").where("id", "=", id).execute();
  },
});
