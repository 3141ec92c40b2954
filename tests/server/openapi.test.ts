import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { readSpec } from "./spec.ts";

function* undescribed(node, path) {
  if (typeof node !== "object" || node === null) return;
  for (const [name, field] of Object.entries(node.type === "object" ? (node.properties ?? {}) : {})) {
    // A constant is its own description.
    if (!field.description && field.const === undefined) yield `${path}.${name}`;
  }
  if (node.in && node.name && !node.description) yield `${path}.${node.name}`;
  for (const [key, inner] of Object.entries(node)) yield* undescribed(inner, inner?.operationId ?? `${path}.${key}`);
}

test("every route has a summary and an agent policy, and every field a description", async () => {
  const { spec, operations } = await readSpec(await startApp());
  const policies = ["allow", "approval", "deny"];
  expect(operations.filter((route) => !route.summary || !policies.includes(route["x-agent-policy"]))).toEqual([]);
  expect([...undescribed(spec, "")]).toEqual([]);
});

test("an agent can call no route that is marked deny, and none marked approval without one", async () => {
  const app = await startApp();
  const { operations } = await readSpec(app);
  const marked = (policy) => operations.filter((route) => route["x-agent-policy"] === policy);
  expect(marked("deny").length).toBeGreaterThan(0);
  for (const { operationId } of marked("deny")) {
    await expect(app.asAgent(operationId), operationId).rejects.toMatchObject({ code: "forbidden" });
  }
  await expect(app.asAgent("pause_job", { id: "job_1" }, { approved: false })).rejects.toMatchObject({
    code: "approval_required",
  });
});

test("deleting, conversations, settings, keys and tool servers are for people alone", async () => {
  const { operations } = await readSpec(await startApp());
  const forPeople = ({ method, path }) =>
    method === "DELETE" ||
    /^\/api\/(conversations|events|settings|providers|model_overrides)/.test(path) ||
    (method !== "GET" && /^\/api\/(tool.servers|ratings|uploads$)/.test(path));
  const open = operations.filter((route) => forPeople(route) && route["x-agent-policy"] !== "deny");
  expect(open.map(({ operationId }) => operationId)).toEqual([]);
});
