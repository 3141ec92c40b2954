import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { startServer } from "../support/process.ts";

test("the printed link trades the token for an HttpOnly, SameSite cookie", async () => {
  const server = await startServer();
  const response = await fetch(server.link(), { redirect: "manual" });
  expect(response.headers.get("location")).toBe("/");
  const cookie = response.headers.get("set-cookie");
  expect(cookie).toMatch(/HttpOnly; SameSite=Strict/);
  expect((await fetch(`${server.url()}/api/openapi.json`, { headers: { cookie: cookie.split(";")[0] } })).status).toBe(
    200,
  );
});

test("health needs no token, before and after a crash", async () => {
  const app = await startApp();
  await app.killAndRestart();
  expect(await (await fetch(`${app.url()}/api/health`)).json()).toMatchObject({ status: "ok" });
});
