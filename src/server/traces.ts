import type { Context, MiddlewareHandler } from "hono";
import type { App } from "../app.ts";
import { forbidden, UserError } from "../core/errors.ts";
import { hasRole } from "../core/people/roles.ts";

export const TRACES_PATH = "/v1/traces";

/** Only a server that is sent traces loads the protobuf library. */
const loadOtlp = () => import("../traces/otlp/receiver.ts");

/** OTLP over HTTP, for a trace key, or for the token of an owner or a member, whose spans go to the first project. */
export function traceReceiver({ traces }: App, requireToken: MiddlewareHandler): (c: Context) => Promise<Response> {
  const { store, keys, workspace } = traces;
  let receiver: ReturnType<typeof load> | undefined;
  const load = async () => (await loadOtlp()).createReceiver(traces.ingest);

  async function projectOf(c: Context): Promise<string> {
    const bearer = c.req.header("authorization")?.match(/^Bearer (.+)$/i)?.[1];
    const ofKey = bearer && (await keys.projectOf(store.db, bearer));
    if (ofKey) return ofKey;
    try {
      if (!bearer) throw refusal();
      await requireToken(c, async () => {});
    } catch (error) {
      throw error instanceof UserError ? refusal() : error;
    }
    if (!hasRole(c.get("access").identity.role, "member"))
      throw forbidden("A rater can't send traces. Use a trace key.");
    return (await workspace.projects.find(store.db))?.id ?? (await store.write(workspace.projects.resolve)).id;
  }

  return async (c) => {
    const projectId = await projectOf(c);
    receiver ??= load();
    return (await receiver)(c.req.raw, projectId);
  };
}

const refusal = (): UserError =>
  new UserError(
    "unauthorized",
    'The key is missing, wrong or revoked. Make one on the Traces page, and send "Authorization: Bearer KEY".',
  );

/** An exporter reads a failure in OTLP's own form. */
export const traceFailure = async (c: Context, error: unknown): Promise<Response> =>
  (await loadOtlp()).failureFor(c.req.raw, error);
