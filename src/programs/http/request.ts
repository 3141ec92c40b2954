import { invalid } from "../../core/errors.ts";
import type { AppRequest } from "../../core/programs/answers.ts";
import { HEADER_VALUE, type HttpProgram } from "../../core/programs/http.ts";
import { compileBody, compileText, encodeForUrl } from "./body.ts";
import { type AppValues, appValue, isColumn, itemValue, type LookUp, sessionValues } from "./placeholders.ts";

export interface HttpRequest {
  url: string;
  method: string;
  headers: Record<string, string>;
  body: string | undefined;
}

/** Encoding leaves dots alone, and an address that held `..` would name another route. */
const DOT_SEGMENT = /^[^?]*\/\.\.?(\/|\?|$)/;

function compileTemplates({ url, method = "POST", headers = {}, body }: HttpProgram) {
  if (method === "GET" && body !== undefined) {
    throw invalid("A GET request has no body. Put {{input}} in its address, or use POST.");
  }
  const named = Object.entries(headers).map(([name, value]): [string, string] => [name.toLowerCase(), value]);
  const templates = new Map(method === "GET" ? named : [["content-type", "application/json"], ...named]);
  const fillUrl = compileText(url, encodeForUrl);
  const fillHeaders = [...templates].map(([name, value]) => ({ name, fill: compileText(value) }));
  const fillBody = body === undefined ? undefined : compileBody(body, templates.get("content-type") ?? "");

  const fill = (lookUp: LookUp): HttpRequest => ({
    url: fillUrl(lookUp),
    method,
    headers: Object.fromEntries(fillHeaders.map(({ name, fill }) => [name, fill(lookUp)])),
    body: fillBody?.(lookUp),
  });
  const variables = new Set<string>();
  fill((variable) => variables.add(variable) && "");
  return { fill, variables: [...variables], hasDefaultBody: method !== "GET" && body === undefined };
}

/** Refuses templates that could be filled in for no item, or under which an item or a prompt could change nothing. */
export function checkTemplates(program: HttpProgram, app: AppValues): void {
  const { variables, hasDefaultBody } = compileTemplates(program);
  const ofItem = variables.filter((variable) => appValue(variable, app) === undefined && variable !== "session_id");
  if (hasDefaultBody) return;
  if (ofItem.length === 0) {
    throw invalid(
      "The request has no {{input}} or {{column}}, so no item would reach the app. Add one to its body or its address.",
    );
  }
  const unsent = Object.keys(app.prompts).find((name) => !variables.includes(`prompts.${name}`));
  if (unsent === undefined || variables.includes("prompts")) return;
  throw invalid(`The prompt "${unsent}" would never reach the app. Add {{prompts.${unsent}}} to the request's body.`);
}

/** The function that it returns throws a `UserError` for an input that doesn't fit the templates. */
export function compileRequest(program: HttpProgram, secrets: AppValues["secrets"]): (it: AppRequest) => HttpRequest {
  const { fill, variables, hasDefaultBody } = compileTemplates(program);
  const columns = variables.filter(isColumn);

  return (sent) => {
    const { input, prompts, session_id, messages } = sent;
    const session = sessionValues(sent);
    const request = fill(
      (it) => appValue(it, { prompts, secrets }) ?? session.get(it) ?? itemValue(it, input, columns),
    );
    if (DOT_SEGMENT.test(request.url)) throw invalid('A part of the address\'s path can\'t be "." or "..".');
    const [unfit] = Object.entries(request.headers).find(([, value]) => !HEADER_VALUE.test(value)) ?? [];
    if (unfit) throw invalid(`The header ${unfit} can hold only Latin characters on one line. Use the body instead.`);
    return hasDefaultBody ? { ...request, body: JSON.stringify({ input, prompts, session_id, messages }) } : request;
  };
}
