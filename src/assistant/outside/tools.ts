import { z } from "zod";
import { invocationOf } from "../../core/conversation/calls.ts";
import { invalid, UserError } from "../../core/errors.ts";
import { Job } from "../../core/jobs/job.ts";
import type { Tool } from "../../models/index.ts";
import { agentCaller, type Identity } from "../../operations/caller.ts";
import type { Dispatcher } from "../../operations/dispatcher.ts";
import { parseInput } from "../../operations/input.ts";
import type { Db } from "../../storage/store.ts";
import type { Workspace } from "../../workspace/index.ts";
import { resultOfJob } from "../actions/job-results.ts";
import { interpretArguments } from "../arguments/index.ts";
import { repairArguments } from "../arguments/repair.ts";
import {
  agentOperations,
  CALL_OPERATION,
  DESCRIBE_OPERATION,
  DIRECT_OPERATIONS,
  describeJudge,
  describeOperation,
  listOperations,
  toolOf,
} from "../tools/catalog.ts";
import { MOST_CHARS } from "../tools/clip.ts";
import { READ_PLAYBOOK, readPlaybook } from "../tools/playbooks.ts";
import { isListing, readFittingPage, shownOutput } from "../tools/results.ts";

/** Clients commonly give up on a call after a minute. */
const LONGEST_WAIT_S = 45;

export const Access = z.enum(["read", "write", "approval"]);
export type OutsideTool = Tool & { access: z.infer<typeof Access> };

/**
 * The assistant's tools, less those about its own conversation. A client asks its user tool by tool, so each operation
 * that needs approval is a tool of its own here, and `call_operation` doesn't reach it.
 */
export function outsideTools({ operations }: Dispatcher): OutsideTool[] {
  const direct = agentOperations(operations)
    .filter(
      ([name, { agent }]) => Object.hasOwn(DIRECT_OPERATIONS, name) || name === "wait_for_jobs" || agent === "approval",
    )
    .map(([name, { summary, input, agent, effect }]): OutsideTool => {
      const limit =
        name === "wait_for_jobs" ? ` It returns after ${LONGEST_WAIT_S} seconds at most: then call it again.` : "";
      const access = agent === "approval" ? "approval" : effect === "read" ? "read" : "write";
      return { ...toolOf(name, summary + limit, input, DIRECT_OPERATIONS[name]), access };
    });
  return [
    ...direct,
    { ...toolOf("read_playbook", READ_PLAYBOOK.description, READ_PLAYBOOK.input), access: "read" },
    { ...toolOf("describe_operation", DESCRIBE_OPERATION.description, DESCRIBE_OPERATION.input), access: "read" },
    { ...toolOf("call_operation", CALL_OPERATION.description, CALL_OPERATION.input), access: "write" },
  ];
}

export interface OutsideCall {
  tool: string;
  input: Record<string, unknown>;
  grant_id: string;
  worksFor: Identity;
}

export async function callOutsideTool(
  { dispatcher, workspace, db, signal }: { dispatcher: Dispatcher; workspace: Workspace; db: Db; signal: AbortSignal },
  call: OutsideCall,
): Promise<unknown> {
  const invocation = invocationOf({ name: call.tool, arguments: JSON.stringify(call.input) });
  if (!invocation || invocation.name === "call_operation") {
    throw invalid("call_operation takes `name`, the operation, and `input`, an object of its arguments.");
  }
  const { name, input } = invocation;
  const approved = name === call.tool;
  const caller = agentCaller({ worksFor: call.worksFor, grant_id: call.grant_id, approved });

  if (name === "read_playbook") return readPlaybook(parseInput(READ_PLAYBOOK.input, input).name);
  if (name === "describe_operation") {
    const wanted = parseInput(DESCRIBE_OPERATION.input, repairArguments(DESCRIBE_OPERATION.input, input)).name;
    return wanted === undefined
      ? listOperations(agentOperations(dispatcher.operations))
      : (describeJudge(wanted) ?? describeOperation(wanted, dispatcher.find(wanted, caller)));
  }
  const operation = dispatcher.find(name, caller);
  if (operation.agent === "approval" && !approved) {
    throw new UserError("approval_required", `${name} needs the user's approval. Call the tool ${name} itself.`);
  }
  const meant = await interpretArguments({ workspace, db, caller }, operation, invocation);
  const options = { caller, signal };
  if (name === "wait_for_jobs") {
    const waited = Waited.parse(await dispatcher.call(name, withShortWait(meant.input), options));
    const withResult = async (job: Job) => ({ ...job, result: (await resultOfJob(dispatcher, job, signal))?.fields });
    return { ...waited, jobs: await Promise.all(waited.jobs.map(withResult)) };
  }
  const output = await (isListing(operation)
    ? readFittingPage(dispatcher, { name, input: meant.input }, options, MOST_CHARS)
    : dispatcher.call(name, meant.input, options));
  return shownOutput(name, output, meant.note);
}

const Waited = z.looseObject({ jobs: z.array(Job) });

function withShortWait({ timeout = LONGEST_WAIT_S, ...rest }: Record<string, unknown>): object {
  return { ...rest, timeout: typeof timeout === "number" ? Math.min(timeout, LONGEST_WAIT_S) : timeout };
}
