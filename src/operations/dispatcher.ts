import { forbidden, UserError } from "../core/errors.ts";
import { hasRole } from "../core/people/roles.ts";
import type { Proposal } from "../core/schemas.ts";
import type { Store, Tx } from "../storage/store.ts";
import type { Caller } from "./caller.ts";
import { isStream, type Operation, type Operations, type StreamOperation } from "./define.ts";
import { parseInput } from "./input.ts";

export interface CallOptions {
  caller: Caller;
  signal: AbortSignal;
  /** Called once with a successful result, in the transaction of the operation's own writes. Throwing undoes them. */
  record?(tx: Tx, output: unknown): Promise<void>;
}

/** The one way in for HTTP, the assistant and MCP, and the one place where roles and the agent policy are enforced. */
export interface Dispatcher {
  readonly operations: Operations;
  /** The operation, if it exists and the caller may ever call it. Throws otherwise. */
  find(name: string, caller: Caller): Operation;
  /** What a call would do, or null if it needs no approval. */
  propose(name: string, input: unknown, options: CallOptions): Promise<Proposal | null>;
  call(name: string, input: unknown, options: CallOptions): Promise<unknown>;
}

export function createDispatcher(store: Store, groups: Operations[]): Dispatcher {
  const operations = collect(groups);

  function find(name: string, caller: Caller): Operation {
    const operation = operations[name];
    if (!operation) throw new UserError("not_found", `There is no operation named ${JSON.stringify(name)}.`);
    if (isStream(operation) || (operation.agent === "deny" && !caller.rights.restrictedOperations)) {
      throw forbidden(`Only a person can use ${name}. Ask the user to do it in the workbench.`);
    }
    requireRole(name, operation, caller);
    return operation;
  }

  return {
    operations,
    find,

    async propose(name, input, { caller, signal }) {
      const operation = find(name, caller);
      if (operation.agent !== "approval") return null;
      return operation.propose(parseInput(operation.input, input), { db: store.db, caller, signal });
    },

    async call(name, rawInput, { caller, signal, record }) {
      const operation = find(name, caller);
      const input = parseInput(operation.input, rawInput);
      await operation.authorize?.(input, { db: store.db, caller, signal });
      if (operation.agent === "approval" && !caller.rights.approved) {
        throw new UserError("approval_required", `${name} needs the user's approval.`);
      }
      if (operation.agent === "approval" && !caller.rights.approvedThisCall) {
        if (await operation.alwaysAsk?.(input, { db: store.db, caller, signal })) {
          const message = `This call of ${name} changes what the user relies on, so only they can approve it.`;
          throw new UserError("approval_required", message);
        }
      }

      let committed: { output: unknown } | undefined;
      async function commit(work: (tx: Tx) => Promise<unknown>): Promise<unknown> {
        const [result, output] = await store.write(async (tx) => {
          const result = await work(tx);
          const output = operation.output.parse(result);
          await record?.(tx, output);
          return [result, output];
        });
        committed = { output };
        return result;
      }

      const result =
        operation.effect === "write"
          ? await commit((tx) => operation.run(input, { tx, caller }))
          : await operation.run(input, { db: store.db, caller, signal, commit });
      if (!committed && record) await commit(async () => result);
      return committed ? committed.output : operation.output.parse(result);
    },
  };
}

/** For every operation, streams included. It comes before the input is read, so a refusal tells nothing of the data. */
export function requireRole(name: string, { role }: Operation | StreamOperation, { rights }: Caller): void {
  if (hasRole(rights.role, role)) return;
  const who = role === "owner" ? "an owner" : "a member or an owner";
  throw forbidden(`Only ${who} can use ${name}, and you are a ${rights.role}. Ask an owner of this workbench.`);
}

function collect(groups: Operations[]): Operations {
  const operations: Operations = Object.create(null);
  const routes = new Set<string>();
  for (const [name, operation] of groups.flatMap((group) => Object.entries(group))) {
    if (name in operations || routes.has(operation.route)) throw new Error(`${name} repeats a name or a route`);
    operations[name] = operation;
    routes.add(operation.route);
  }
  return operations;
}
