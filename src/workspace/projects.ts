import type { Clock } from "../core/clock.ts";
import { notFound } from "../core/errors.ts";
import { newId } from "../core/ids.ts";
import type { Project } from "../core/workspace/tasks.ts";
import { fromJson, toJson } from "../storage/json.ts";
import type { Db, Tx } from "../storage/store.ts";
import type { Tables } from "../storage/tables/index.ts";
import { nextNumber } from "./sequence.ts";

export type Projects = ReturnType<typeof createProjects>;

const toProject = ({ id, name, description, created_at }: Tables["projects"]): Project => ({
  id,
  name: fromJson(name),
  description: fromJson(description),
  created_at,
});

const live = (db: Db) => db.selectFrom("projects").selectAll().where("deleted", "=", 0).orderBy("number");

export function createProjects(clock: Clock) {
  async function get(db: Db, id: string): Promise<Project> {
    const row = await live(db).where("id", "=", id).executeTakeFirst();
    if (!row) throw notFound("project", id);
    return toProject(row);
  }

  /** The project with this id, or else the default one, which is the oldest. Undefined only if there is none yet. */
  async function find(db: Db, id?: string | null): Promise<Project | undefined> {
    if (id) return get(db, id);
    const row = await live(db).limit(1).executeTakeFirst();
    return row && toProject(row);
  }

  async function create(tx: Tx, { name, description = "" }: { name: string; description?: string }): Promise<Project> {
    const row: Tables["projects"] = {
      id: newId("project"),
      number: await nextNumber(tx, "projects"),
      name: toJson(name),
      description: toJson(description),
      deleted: 0,
      created_at: clock.now(),
    };
    await tx.insertInto("projects").values(row).execute();
    return toProject(row);
  }

  return {
    get,
    find,
    create,
    list: async (db: Db): Promise<Project[]> => (await live(db).execute()).map(toProject),

    /** As `find`, but makes the default project if there is none. */
    async resolve(tx: Tx, id?: string | null): Promise<Project> {
      const project = await find(tx, id);
      if (project) return project;
      // Two first callers take turns here, and the second finds what the first made.
      await nextNumber(tx, "projects");
      return (await find(tx)) ?? create(tx, { name: "My project" });
    },

    async update(tx: Tx, id: string, changes: { name?: string; description?: string }): Promise<Project> {
      const project = { ...(await get(tx, id)), ...changes };
      await tx
        .updateTable("projects")
        .set({ name: toJson(project.name), description: toJson(project.description) })
        .where("id", "=", id)
        .execute();
      return project;
    },

    /** Hides the project until the sweeper takes it. Its tasks are removed first. */
    async remove(tx: Tx, id: string): Promise<void> {
      await tx.updateTable("projects").set({ deleted: 1 }).where("id", "=", id).execute();
    },
  };
}
