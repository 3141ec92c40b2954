import { forbidden, invalid, notFound } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import { canonicalJson } from "../../core/json.ts";
import { describeProgram, type Program } from "../../core/programs/program.ts";
import type { App, AppDefinition, AppPrompts } from "../../core/workspace/apps.ts";
import type { ToolSecrets } from "../../core/workspace/tools.ts";
import type { Caller } from "../../operations/caller.ts";
import type { Platform } from "../../platform/platform.ts";
import { createAppOpener } from "../../programs/apps.ts";
import { checkTemplates } from "../../programs/http/request.ts";
import { fromJson, toJson } from "../../storage/json.ts";
import type { Db, Tx } from "../../storage/store.ts";
import type { Tables } from "../../storage/tables/index.ts";
import { nextNumber } from "../sequence.ts";
import { readSecrets, recipientOf, replaceSecrets, separateCredentials } from "./secrets.ts";

export type StoredApp = App & { program: Program; secrets: ToolSecrets };

/** Secrets that are given are added to the saved ones, and null removes one. */
export type AppChanges = Partial<Omit<AppDefinition, "secrets">> & { secrets?: Record<string, string | null> };

const LONGEST_NAME = 200;

async function toApp(db: Db, { number: _, ...row }: Tables["apps"]): Promise<StoredApp> {
  const secrets = await readSecrets(db, row.id);
  return {
    ...row,
    name: fromJson(row.name),
    program: fromJson(row.program),
    version: fromJson(row.version),
    prompts: fromJson(row.prompts),
    open_to_agents: row.open_to_agents === 1,
    secrets,
    secret_names: Object.keys(secrets),
  };
}

function toColumns(app: Omit<StoredApp, "id" | "created_at" | "secret_names">) {
  if (app.program.type === "http") checkTemplates(app.program, app);
  return {
    name: toJson(app.name),
    program: toJson(app.program),
    version: toJson(app.version),
    max_cost_usd: app.max_cost_usd,
    prompts: toJson(app.prompts),
    open_to_agents: Number(app.open_to_agents),
  };
}

export async function findApp(db: Db, id: string): Promise<StoredApp | undefined> {
  const row = await db.selectFrom("apps").selectAll().where("id", "=", id).executeTakeFirst();
  return row && toApp(db, row);
}

async function get(db: Db, id: string): Promise<StoredApp> {
  const app = await findApp(db, id);
  if (!app) throw notFound("app", id);
  return app;
}

export const isUsableBy = (app: App, { actor }: Caller): boolean => app.open_to_agents || actor.kind !== "agent";

/** An app runs programs and is sent test items, so an agent gets only one that a person has opened to it. */
export async function requireUsable(db: Db, id: string, caller: Caller): Promise<StoredApp> {
  const app = await get(db, id);
  if (isUsableBy(app, caller)) return app;
  throw forbidden(`The app "${app.name}" is not open to agents. Ask the user to open it, on the Apps page.`);
}

const nameOf = ({ name, program }: AppDefinition): string => name ?? describeProgram(program).slice(0, LONGEST_NAME);

/** All about a program that decides what it answers. */
export const identityOf = (program: Program): string =>
  canonicalJson({ ...program, timeout_seconds: undefined, max_concurrency: undefined });

export type Apps = ReturnType<typeof createApps>;

export function createApps(platform: Platform) {
  const { clock } = platform;

  /** Oldest first. */
  async function list(db: Db): Promise<StoredApp[]> {
    const rows = await db.selectFrom("apps").selectAll().orderBy("number").execute();
    return Promise.all(rows.map((row) => toApp(db, row)));
  }

  async function create(tx: Tx, definition: AppDefinition): Promise<StoredApp> {
    const { version = null, max_cost_usd = null, prompts = {}, open_to_agents = false } = definition;
    const { program, secrets: written } = separateCredentials(definition.program);
    const secrets = { ...definition.secrets, ...written };
    const row = {
      id: newId("app"),
      number: await nextNumber(tx, "apps"),
      ...toColumns({ name: nameOf(definition), program, version, max_cost_usd, prompts, open_to_agents, secrets }),
      created_at: clock.now(),
    };
    await tx.insertInto("apps").values(row).execute();
    await replaceSecrets(tx, row.id, secrets);
    return toApp(tx, row);
  }

  async function update(tx: Tx, id: string, changes: AppChanges): Promise<StoredApp> {
    await takeTurn(tx);
    const before = await get(tx, id);
    const { program, secrets: written } = separateCredentials(changes.program ?? before.program);
    const given = { ...changes.secrets, ...written };
    const kept = before.secret_names.filter((name) => !Object.hasOwn(given, name));
    if (kept.length > 0 && recipientOf(program) !== recipientOf(before.program)) {
      throw invalid(
        `The secrets of ${before.name} were saved for another address or program. Enter these again, or remove them: ${kept.join(", ")}.`,
      );
    }
    const secrets = Object.fromEntries(
      Object.entries({ ...before.secrets, ...given }).flatMap(([name, value]) =>
        value === null ? [] : [[name, value]],
      ),
    );
    const { name = before.name, version = before.version, max_cost_usd = before.max_cost_usd } = changes;
    const { prompts = before.prompts, open_to_agents = before.open_to_agents } = changes;
    await tx
      .updateTable("apps")
      .set(toColumns({ name, program, version, max_cost_usd, prompts, open_to_agents, secrets }))
      .where("id", "=", id)
      .execute();
    await replaceSecrets(tx, id, secrets);
    return get(tx, id);
  }

  return {
    get,
    list,
    create,
    update,
    requireUsable,
    find: findApp,
    open: createAppOpener(platform),

    /**
     * For a definition that is applied again and again, as from a file: the same name and program are the same app. What
     * it leaves out stays as a person set it, except the version, since no output may be reused under one that is gone.
     * `used` are a run config's own texts, which become the app's only for names that it lacks.
     */
    async ensure(tx: Tx, definition: AppDefinition, used: AppPrompts, caller: Caller): Promise<StoredApp> {
      if (!caller.rights.configureEndpoints)
        throw forbidden("Only an owner can set up an app. Give the app_id of one that is set up.");
      await takeTurn(tx);
      const identity = identityOf(separateCredentials(definition.program).program);
      const named = await tx
        .selectFrom("apps")
        .select(["id", "program", "prompts"])
        .where("name", "=", toJson(nameOf(definition)))
        .orderBy("number")
        .execute();
      const same = named.find(({ program }) => identityOf(fromJson(program)) === identity);
      const prompts = { ...used, ...(same && fromJson(same.prompts)), ...definition.prompts };
      const whole = { ...definition, prompts, version: definition.version ?? null };
      return same ? update(tx, same.id, whole) : create(tx, whole);
    },

    async remove(tx: Tx, id: string): Promise<void> {
      await takeTurn(tx);
      await get(tx, id);
      await tx.deleteFrom("apps").where("id", "=", id).execute();
      await replaceSecrets(tx, id, {});
    },
  };
}

/** Two changes at once must not both read the same app, or both find none. */
const takeTurn = (tx: Tx): Promise<number> => nextNumber(tx, "apps");
