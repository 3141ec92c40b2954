import { EventSourceParserStream } from "eventsource-parser/stream";
import { type components, type operations, routes } from "./api.generated.ts";

export type OperationName = keyof operations;
export type Schemas = components["schemas"];

type Failure = Schemas["Error"]["error"];
type FieldProblem = NonNullable<Failure["fields"]>[number];

type Present<T> = [NonNullable<T>] extends [never] ? unknown : NonNullable<T>;
type JsonOf<T> = T extends { content: { "application/json": infer Json } } ? Json : never;
type Responses<N extends OperationName> = operations[N]["responses"];

/** Path, query and body fields in one object, as the operation declares them. */
export type InputOf<N extends OperationName> = Present<operations[N]["parameters"]["path"]> &
  Present<operations[N]["parameters"]["query"]> &
  Present<JsonOf<operations[N]["requestBody"]>> &
  object;
export type OutputOf<N extends OperationName> = JsonOf<Responses<N>[Exclude<keyof Responses<N>, "default">]>;

export class ApiError extends Error {
  override readonly name = "ApiError";

  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly fields?: FieldProblem[],
  ) {
    super(message);
  }
}

export interface CallOptions {
  signal?: AbortSignal;
  headers?: Record<string, string>;
  /** The bytes of an upload. */
  file?: BodyInit;
}

export interface ServerEvent {
  event: string;
  id: string | undefined;
  data: unknown;
}

export interface Client {
  call<N extends OperationName>(name: N, input: InputOf<N>, options?: CallOptions): Promise<OutputOf<N>>;
  /** The successful response itself, for downloads and event streams. */
  open<N extends OperationName>(name: N, input: InputOf<N>, options?: CallOptions): Promise<Response>;
}

/** Where an operation's input goes: path fields by name, and the rest in the query or a JSON body. */
export function requestFor<N extends OperationName>(
  name: N,
  input: InputOf<N>,
): { method: string; path: string; json: string | undefined } {
  const [method, template, fieldsIn] = routes[name];
  const fields = new Map(Object.entries(input).filter(([, value]) => value !== undefined));
  const path = template.replace(/\{(\w+)\}/g, (_, field: string) => {
    const value = fields.get(field);
    fields.delete(field);
    return encodeURIComponent(String(value));
  });
  if (fieldsIn === "body") return { method, path, json: JSON.stringify(Object.fromEntries(fields)) };
  const query = new URLSearchParams([...fields].flatMap(([key, value]) => [value].flat().map((v) => [key, String(v)])));
  return { method, path: query.size > 0 ? `${path}?${query}` : path, json: undefined };
}

/** Checked by hand, since the library has this client, and must bring no validator into an application. */
function isFailure(error: unknown): error is Failure {
  const { code, message, fields = [] } = Object(error);
  return typeof code === "string" && typeof message === "string" && Array.isArray(fields);
}

/**
 * The client of the web app, the command and the library. `send` adds the origin and the credentials. `describeFields`
 * words a refusal for a user who doesn't know fields by their paths.
 */
export function createClient(
  send: (path: string, init: RequestInit) => Promise<Response>,
  describeFields?: (fields: FieldProblem[]) => string,
): Client {
  const open: Client["open"] = async (name, input, { signal, headers, file } = {}) => {
    const { method, path, json } = requestFor(name, input);
    const type = json === undefined ? "application/octet-stream" : "application/json";
    const init = { method, signal, body: json ?? file, duplex: "half", headers: { "content-type": type, ...headers } };
    const response = await send(path, init);
    if (response.ok) return response;
    const { error } = Object(await response.json().catch(() => null));
    if (!isFailure(error))
      throw new ApiError(response.status, "unavailable", `The server answered ${response.status}. Try again.`);
    throw new ApiError(
      response.status,
      error.code,
      (error.fields && describeFields?.(error.fields)) ?? error.message,
      error.fields,
    );
  };
  return { open, call: async (name, input, options) => (await open(name, input, options)).json() };
}

/** The events of a server-sent stream, `keepalive` events included. Leaving the loop closes the stream. */
export async function* readEvents(response: Response): AsyncGenerator<ServerEvent> {
  if (!response.body) return;
  const reader = response.body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      yield { event: next.value.event ?? "message", id: next.value.id, data: JSON.parse(next.value.data) };
    }
  } finally {
    await reader.cancel().catch(() => {});
  }
}
