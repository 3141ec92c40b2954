import { createHash, timingSafeEqual } from "node:crypto";
import { isIPv6 } from "node:net";
import type { Context, MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { forbidden, invalid, UserError } from "../core/errors.ts";
import { FIRST_OWNER, type Identity } from "../operations/caller.ts";
import { findByToken } from "../people/people.ts";
import type { Db } from "../storage/store.ts";

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];
const COOKIE_SECONDS = 400 * 24 * 60 * 60;

const digest = (text: string): Buffer => createHash("sha256").update(text).digest();

/** A name as a request's URL spells it. People also write it with its port or its scheme, or in their own script. */
function hostnameOf(host: string): string {
  const url = host.includes("://") ? host : `http://${isIPv6(host) ? `[${host}]` : host}`;
  if (URL.canParse(url) && !host.includes("*")) return new URL(url).hostname;
  throw invalid(`${JSON.stringify(host)} is not the name of one host. Check --host and WHETSTONE_ALLOWED_HOSTS.`);
}

/**
 * Refuses requests that another web page could have caused. A page can point its own name at this machine, which the
 * Host header gives away, or post across origins, which the Origin and Sec-Fetch-Site headers do.
 */
export function sameSiteOnly(extraHosts: string[]): MiddlewareHandler {
  const hosts = new Set([...LOOPBACK, ...extraHosts.map(hostnameOf)]);
  return (c, next) => {
    const url = new URL(c.req.url);
    if (!hosts.has(url.hostname)) {
      throw forbidden(`This server does not answer to ${url.hostname}. Add the name to WHETSTONE_ALLOWED_HOSTS.`);
    }
    const origin = c.req.header("origin");
    if (origin !== undefined && origin !== `http://${url.host}` && origin !== `https://${url.host}`) {
      throw forbidden(
        `Requests from other web pages are refused, and this one came from ${origin} to ${url.host}. If you use a proxy, have it pass on the whole Host header, with its port.`,
      );
    }
    const foreignSite = ["cross-site", "same-site"].includes(c.req.header("sec-fetch-site") ?? "");
    if (foreignSite && url.pathname.startsWith("/api/")) {
      throw forbidden("Requests from other web pages are refused. Use the workbench's own page.");
    }
    return next();
  };
}

/** Who sent a request, and with which token. */
export interface Access {
  token: string;
  identity: Identity;
}

declare module "hono" {
  interface ContextVariableMap {
    access: Access;
  }
}

export function tokenGate(db: Db, ownerToken: string): { requireToken: MiddlewareHandler; signIn: MiddlewareHandler } {
  const expected = digest(ownerToken);
  // Cookies ignore ports, so two workbenches on one machine need two names.
  const cookieName = (c: Context): string => `whetstone_${new URL(c.req.url).port}`;

  async function accessWith(token = ""): Promise<Access> {
    const identity = timingSafeEqual(digest(token), expected) ? FIRST_OWNER : await findByToken(db, token);
    if (!identity) throw unauthorized();
    return { token, identity };
  }

  return {
    async requireToken(c, next) {
      // Behind a proxy that asks for a password, the browser sends that in the header and ours in the cookie.
      const bearer = c.req.header("authorization")?.match(/^Bearer (.+)$/i)?.[1];
      c.set("access", await accessWith(bearer ?? getCookie(c, cookieName(c))));
      return next();
    },

    /** Trades a link's token for a cookie, and takes it out of the address bar. */
    async signIn(c, next) {
      const given = c.req.query("token");
      if (given === undefined) return next();
      const { token } = await accessWith(given);
      const secure = c.req.header("x-forwarded-proto") === "https";
      setCookie(c, cookieName(c), token, { httpOnly: true, sameSite: "Strict", secure, maxAge: COOKIE_SECONDS });
      return c.redirect("/");
    },
  };
}

export const unauthorized = (): UserError =>
  new UserError(
    "unauthorized",
    'The token is missing or wrong. Run "whetstone open" for the link, or send "Authorization: Bearer TOKEN". If yours was revoked, ask an owner for a new one.',
  );
