import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { z } from "zod";
import { clip } from "../../../core/format.ts";
import { isJsonObject, JsonObject, parseJson } from "../../../core/json.ts";
import { cellText, fillTemplate, parseTemplate } from "../../../core/workspace/template.ts";
import { createFetcher, type Fetcher } from "../../../platform/fetch.ts";
import { type Code, exportOf, runCode } from "./code.ts";
import { variablesOnly } from "./prompts.ts";
import { mapTexts, render, withEnvironment } from "./templates.ts";

/** A provider that is the user's own code or endpoint. It runs as an app, in the generated module. */
export type AppPlan = { transform?: Code } & (
  | { type: "echo" }
  | { type: "exec"; command: string; config: JsonObject }
  | { type: "http"; request: JsonObject; parse?: Code }
  | { type: "code"; code: Code; id: string; config: JsonObject }
);

const ProviderResponse = z.object({
  output: z.unknown().optional(),
  error: z.unknown().optional(),
  cost: z.number().nullish(),
  tokenUsage: z.object({ prompt: z.number().nullish(), completion: z.number().nullish() }).nullish(),
  metadata: JsonObject.nullish(),
});

type Call = (prompt: string, vars: JsonObject, signal: AbortSignal) => Promise<unknown>;

export function createApp(plan: AppPlan) {
  let call: Promise<Call> | undefined;
  return async (input: JsonObject, { prompts, signal }: { prompts: Record<string, string>; signal: AbortSignal }) => {
    const prompt = fillTemplate(parseTemplate(prompts.prompt ?? ""), input);
    const vars = variablesOnly(input);
    call ??= callOf(plan);
    const returned = await (await call)(prompt, vars, signal);
    const response = ProviderResponse.safeParse(returned).data;
    if (!response) throw new Error(`The provider returned ${clip(cellText(returned ?? null), 200)}, and no {output}.`);
    if (response.error) throw new Error(cellText(response.error));
    const args = { output: response.output, context: { vars, prompt } };
    const output = plan.transform ? await runCode(plan.transform, args, "get_transform") : response.output;
    const { prompt: input_tokens, completion: output_tokens } = response.tokenUsage ?? {};
    return {
      output,
      cost_usd: response.cost,
      usage: input_tokens == null || output_tokens == null ? undefined : { input_tokens, output_tokens },
      metadata: { ...response.metadata, prompt, ...(typeof output !== "string" && { output_is_json: true }) },
    };
  };
}

async function callOf(plan: AppPlan): Promise<Call> {
  if (plan.type === "echo") return async (prompt) => ({ output: prompt });
  if (plan.type === "http") {
    const { fetch } = await createFetcher(process.env);
    return (prompt, vars, signal) => callEndpoint(plan, { ...vars, prompt }, { fetch, signal });
  }
  const config = withEnvironment(plan.config, process.env);
  if (plan.type === "exec") {
    const words = plan.command.match(/"[^"]*"|'[^']*'|\S+/g) ?? [];
    const [command = "", ...args] = words.map((word) => word.replace(/^(["'])(.*)\1$/, "$2"));
    return async (prompt, vars, signal) => {
      const all = [...args, prompt, JSON.stringify({ config }), JSON.stringify({ vars })];
      return { output: (await promisify(execFile)(command, all, { signal })).stdout.trim() };
    };
  }
  const { code, id } = plan;
  if (code.language === "python" || !("file" in code)) {
    return (prompt, vars) => runCode(code, { prompt, options: { id, config }, context: { vars } }, "call_api");
  }
  const exported = await exportOf(code);
  const isClass = String(exported).startsWith("class") || exported.prototype?.callApi;
  const provider = isClass ? Reflect.construct(exported, [{ id, config }]) : { callApi: exported };
  return async (prompt, vars, abortSignal) => provider.callApi(prompt, { vars, test: { vars } }, { abortSignal });
}

const Texts = z.record(z.string(), z.coerce.string());
const Request = z.object({
  url: z.string(),
  method: z.string().optional(),
  headers: Texts.default({}),
  queryParams: Texts.default({}),
  body: z.unknown().optional(),
});

async function callEndpoint(
  { request, parse }: AppPlan & { type: "http" },
  vars: JsonObject,
  { fetch, signal }: { fetch: Fetcher["fetch"]; signal: AbortSignal },
) {
  const { url, method, headers, queryParams, body } = Request.parse(request);
  const fill = (text: string, encode = (value: string): string => value): string =>
    render(text, { env: process.env, ...JsonObject.parse(mapTexts(vars, encode)) });
  const address = new URL(fill(url, encodeURIComponent));
  for (const [name, value] of Object.entries(queryParams)) address.searchParams.append(name, fill(value));
  const sent = new Headers(Object.entries(headers).map(([name, value]): [string, string] => [name, fill(value)]));
  if (typeof body === "object" && !sent.has("content-type")) sent.set("content-type", "application/json");

  /** A field that fills in to a list or an object, as a chat prompt does, is sent as one. */
  function field(template: string): unknown {
    const text = fill(template);
    return (/^\s*[[{]/.test(text) && parseJson(text)) || text;
  }
  const type = sent.get("content-type") ?? "";
  const inJson = (value: string): string => JSON.stringify(value).slice(1, -1);
  const encode = /json/.test(type) ? inJson : /urlencoded/.test(type) ? encodeURIComponent : undefined;
  const response = await fetch(address, {
    method: method ?? (body === undefined ? "GET" : "POST"),
    headers: [...sent],
    body: typeof body === "string" ? fill(body, encode) : JSON.stringify(mapTexts(body, field)),
    redirect: "manual",
    signal,
  });
  const { status } = response;
  const text = await response.text();
  if (!response.ok) {
    const error = new Error(`${address.origin} answered with status ${status}: ${clip(text, 1000)}`);
    // The executor tries it again, so that every try passes the budget.
    throw Object.assign(error, { status, transient: status === 408 || status >= 500 });
  }
  const json = parseJson(text);
  const context = { response: { status, headers: Object.fromEntries(response.headers), data: json ?? text } };
  const output = parse ? await runCode(parse, { json, text, context }, "") : (json ?? text);
  return parse && isJsonObject(output) && ("output" in output || "error" in output) ? output : { output };
}
