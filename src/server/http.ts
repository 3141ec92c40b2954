import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { compress } from "hono/compress";
import { secureHeaders } from "hono/secure-headers";
import { version } from "../../package.json";
import type { App } from "../app.ts";
import { InvalidFieldsError, StorageError, UserError } from "../core/errors.ts";
import { sameSiteOnly, tokenGate } from "./access.ts";
import { handlerFor } from "./handle.ts";
import { openApiDocument } from "./openapi.ts";
import { routeOf } from "./route.ts";
import { TRACES_PATH, traceFailure, traceReceiver } from "./traces.ts";

export interface HttpOptions {
  token: string;
  /** Names that the server answers to, beside loopback's. */
  hosts?: string[];
  /** The built web app. */
  webDir?: string;
}

const NONE = ["'none'"];
const SELF = ["'self'"];

export function createHttp(app: App, { token, hosts = [], webDir }: HttpOptions): Hono {
  const { platform, dispatcher } = app;
  const http = new Hono();
  const { requireToken, signIn } = tokenGate(platform.store.db, token);

  http.use(
    secureHeaders({
      strictTransportSecurity: false,
      contentSecurityPolicy: {
        defaultSrc: NONE,
        scriptSrc: SELF,
        styleSrc: SELF,
        fontSrc: SELF,
        connectSrc: SELF,
        imgSrc: [...SELF, "data:"],
        baseUri: NONE,
        formAction: SELF,
        frameAncestors: NONE,
      },
    }),
    sameSiteOnly(hosts),
  );
  http.get("/api/health", (c) => c.json({ status: "ok", version }));
  http.post(TRACES_PATH, traceReceiver(app, requireToken));
  http.use("/api/*", requireToken);

  let document: object | undefined;
  http.get("/api/openapi.json", (c) => {
    document ??= openApiDocument(dispatcher.operations);
    return c.json(document);
  });
  // Fixed segments first, so that /api/jobs/wait is not taken for a job's id.
  const routes = Object.entries(dispatcher.operations)
    .map(([name, operation]) => ({ name, operation, ...routeOf(operation) }))
    .sort((a, b) => a.pathFields.length - b.pathFields.length);
  for (const { name, operation, method, path } of routes) {
    http.on(method, path.replace(/\{(\w+)\}/g, ":$1"), handlerFor(platform, dispatcher, name, operation));
  }
  const noRoute = (method: string, path: string): never => {
    throw new UserError("not_found", `There is no route ${method} ${path}. See /api/openapi.json.`);
  };
  http.all("/api/*", (c) => noRoute(c.req.method, c.req.path));

  http.get("/", signIn);
  if (webDir) {
    http.get("*", compress(), async (c, next) => {
      await next();
      // An asset's name changes with its content.
      c.header(
        "cache-control",
        c.req.path.startsWith("/assets/") && c.res.ok ? "max-age=31536000, immutable" : "no-cache",
      );
    });
    http.get("*", serveStatic({ root: webDir }));
    http.get("/assets/*", (c) => noRoute(c.req.method, c.req.path));
    http.get("*", serveStatic({ root: webDir, path: "index.html" }));
  }
  http.all("*", (c) => noRoute(c.req.method, c.req.path));

  http.onError((error, c) => {
    const isExpected = error instanceof UserError || error instanceof StorageError;
    if (!isExpected && !c.req.raw.signal.aborted)
      platform.log.error({ err: error, path: c.req.path }, "A request failed");
    if (c.req.path === TRACES_PATH) return traceFailure(c, error);
    if (isExpected) {
      const fields = error instanceof InvalidFieldsError ? error.fields : undefined;
      return c.json({ error: { code: error.code, message: error.message, fields } }, error.status);
    }
    return c.json(
      { error: { code: "internal", message: "Whetstone failed unexpectedly. The server's log has the cause." } },
      500,
    );
  });
  return http;
}
