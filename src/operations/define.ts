import type { z } from "zod";
import type { Role } from "../core/people/roles.ts";
import type { Proposal } from "../core/schemas.ts";
import type { Db, Tx } from "../storage/store.ts";
import type { Caller } from "./caller.ts";

export type AgentPolicy = "allow" | "approval" | "deny";
export type Route<Method extends string = "GET" | "POST" | "PUT" | "PATCH" | "DELETE"> = `${Method} /api/${string}`;

export interface ReadContext {
  db: Db;
  caller: Caller;
  /** Aborts when the caller goes away. */
  signal: AbortSignal;
}

export interface WriteContext {
  tx: Tx;
  caller: Caller;
}

export interface StagedContext<Output> extends ReadContext {
  /** The transaction that publishes the work and makes the answer. An agent's result is logged in it too. */
  commit(work: (tx: Tx) => Promise<Output>): Promise<Output>;
}

export interface StreamContext extends ReadContext {
  /** The `Last-Event-ID` header of a client that resumes. */
  lastEventId: string | undefined;
}

export interface ServerEvent {
  event: string;
  id?: string;
  data: unknown;
}

export interface Download {
  filename: string;
  contentType: string;
  body: AsyncIterable<string | Uint8Array>;
}

interface Declaration<Input> {
  route: Route;
  /** One or two sentences, read by people in the API reference and by models as the tool's description. */
  summary: string;
  /** The least role that may call it, in person or through an agent. */
  role: Role;
  /** Path, query and body fields in one object. Fields that it doesn't declare are refused. */
  input: Input;
  /** Throws where the role is enough, but what the input names is another person's. */
  authorize?(input: Record<string, unknown>, context: ReadContext): Promise<void>;
}

type Policy<Input> =
  | { agent: "allow" | "deny" }
  | {
      agent: "approval";
      /** Says what the call would do. It throws where the call would, so that nobody is asked to approve a mistake. */
      propose(input: Input, context: ReadContext): Promise<Proposal>;
      /** Whether this call changes what a person relies on, and so needs their approval even in auto mode. */
      alwaysAsk?(input: Input, context: ReadContext): Promise<boolean>;
    };

/** What running an operation does, which decides what happens to an agent's call that a crash cuts off. */
type Effect<Input, Output> =
  /** Changes nothing, and simply runs again. */
  | { effect: "read"; run(input: Input, context: ReadContext): Promise<Output> }
  /** One transaction, which has either committed with its result or runs again. */
  | { effect: "write"; run(input: Input, context: WriteContext): Promise<Output> }
  /** Slow work that shows only at its `commit`, and until then runs again. */
  | { effect: "staged"; run(input: Input, context: StagedContext<Output>): Promise<Output> }
  /** Acts outside the database, so it is not repeated: its outcome is unknown. */
  | { effect: "external"; run(input: Input, context: StagedContext<Output>): Promise<Output> };

export type Operation<
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodType = z.ZodType,
> = Declaration<Input> &
  Policy<z.output<Input>> &
  Effect<z.output<Input>, z.input<Output>> & {
    /** Only the fields declared here leave the server. */
    output: Output;
    status?: 200 | 201 | 202;
  };

/** An operation that moves a stream, which no agent can take. A refusal is thrown before `run` resolves. */
export type StreamOperation<
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodType = z.ZodType,
> = Declaration<Input> & {
  agent: "deny";
} & (
    | { effect: "events"; run(input: z.output<Input>, context: StreamContext): Promise<AsyncIterable<ServerEvent>> }
    | { effect: "download"; run(input: z.output<Input>, context: ReadContext): Promise<Download> }
    | {
        /** The request's body is a file, and its fields are in the query. */
        effect: "upload";
        output: Output;
        status?: 200 | 201;
        run(
          input: z.output<Input>,
          context: ReadContext & { file: AsyncIterable<Uint8Array> },
        ): Promise<z.input<Output>>;
      }
  );

/** By name. The name is also the OpenAPI `operationId`, and the name of the assistant's and MCP's tool. */
export type Operations = Record<string, Operation | StreamOperation>;

export const defineOperation = <Input extends z.ZodObject, Output extends z.ZodType>(
  operation: Operation<Input, Output>,
): Operation<Input, Output> => operation;

export const defineStream = <Input extends z.ZodObject, Output extends z.ZodType>(
  operation: StreamOperation<Input, Output>,
): StreamOperation<Input, Output> => operation;

export const isStream = (operation: Operation | StreamOperation): operation is StreamOperation =>
  operation.effect === "events" || operation.effect === "download" || operation.effect === "upload";
