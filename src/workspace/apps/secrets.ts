import type { Program } from "../../core/programs/program.ts";
import type { ToolSecrets } from "../../core/workspace/tools.ts";
import { fromJson, toJson } from "../../storage/json.ts";
import type { Db, Tx } from "../../storage/store.ts";

/** Names of headers and query parameters that carry a credential. */
const CREDENTIAL = /auth(orization)?$|cookie|(^|[-_]|api|access)(key|token)$|secret|password|signature/i;

// They are kept beside providers' keys, which a backup leaves out.
const prefixOf = (appId: string): string => `app ${appId} `;
const ofApp = (appId: string) => ["name", "like", `${prefixOf(appId)}%`] as const;

export async function readSecrets(db: Db, appId: string): Promise<ToolSecrets> {
  const rows = await db
    .selectFrom("secrets")
    .selectAll()
    .where(...ofApp(appId))
    .orderBy("name")
    .execute();
  return Object.fromEntries(rows.map(({ name, value }) => [name.slice(prefixOf(appId).length), fromJson(value)]));
}

export async function replaceSecrets(tx: Tx, appId: string, secrets: ToolSecrets): Promise<void> {
  await tx
    .deleteFrom("secrets")
    .where(...ofApp(appId))
    .execute();
  const rows = Object.entries(secrets).map(([name, value]) => ({ name: prefixOf(appId) + name, value: toJson(value) }));
  if (rows.length > 0) await tx.insertInto("secrets").values(rows).execute();
}

/** Takes the credentials that were written into an endpoint's headers or query out, and leaves a placeholder for each. */
export function separateCredentials(program: Program): { program: Program; secrets: ToolSecrets } {
  const secrets: ToolSecrets = {};
  if (program.type !== "http") return { program, secrets };

  const isCredential = (name: string, value: string): boolean =>
    CREDENTIAL.test(name) && value !== "" && !value.includes("{{");

  function placeholderFor(name: string, value: string): string {
    const secretName = name.replace(/[^\w-]/g, "_");
    secrets[secretName] = value;
    return `{{secrets.${secretName}}}`;
  }

  const url = program.url.replace(/(?<=[?&])([^=&?]+)=([^&]*)/g, (pair, name: string, value: string) =>
    isCredential(name, value) ? `${name}=${placeholderFor(name, new URLSearchParams(pair).get(name) ?? value)}` : pair,
  );
  const headers =
    program.headers &&
    Object.fromEntries(
      Object.entries(program.headers).map(([name, value]) => [
        name,
        isCredential(name, value) ? placeholderFor(name, value) : value,
      ]),
    );
  return { program: { ...program, url, headers }, secrets };
}

/** Who would be handed an app's secrets. */
export function recipientOf(program: Program): string {
  switch (program.type) {
    case "http":
      return new URL(program.url).origin;
    case "function":
      return program.file;
    case "command":
      return program.command;
  }
}
