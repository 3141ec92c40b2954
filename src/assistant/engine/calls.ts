import { type CallResult, type Invocation, invocationOf } from "../../core/conversation/calls.ts";
import { isAutonomous, type OpenCall } from "../../core/conversation/control.ts";
import type { Approval, EventBody } from "../../core/conversation/events.ts";
import { invalid, messageOf, StorageError, UserError } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import type { JsonObject } from "../../core/json.ts";
import { agentCaller, type Caller } from "../../operations/caller.ts";
import type { Operation } from "../../operations/define.ts";
import { parseInput } from "../../operations/input.ts";
import { currentIdentity } from "../../people/people.ts";
import type { Tx } from "../../storage/store.ts";
import { fingerprintOf } from "../../workspace/hash.ts";
import { pauseAtCeiling } from "../actions/ceiling.ts";
import { type Interpretation, interpretArguments } from "../arguments/index.ts";
import { repairArguments } from "../arguments/repair.ts";
import type { Services } from "../services.ts";
import { clippedResult, clipText, roomForResult } from "../tools/clip.ts";
import { type BuiltIn, isOperation, type ToolAnswer, type Toolset } from "../tools/define.ts";
import { isListing, readFittingPage, shownOutput } from "../tools/results.ts";
import { toolsetFor } from "../tools/toolset.ts";
import { Superseded } from "./hold.ts";
import type { Step } from "./step.ts";

const MOST_ERROR_CHARS = 2000;
/** A fault of our own may be passing, so the step is tried again before the model is told. */
const TRIES_AFTER_A_FAULT = 2;

/** Takes one open call as far as it can go: to its result, to a wait, or to a question for the user. */
export async function runCall(services: Services, step: Step, call: OpenCall): Promise<void> {
  const finishWith = (result: CallResult) => step.commit((it) => it.append(finished(call, result)));
  if (call.started) {
    const message = "Whetstone was restarted during this call. It may or may not have had its effect.";
    return finishWith({ status: "unknown", message });
  }
  try {
    const toolset = await toolsetFor(services, step.control, step.settings);
    const invocation = readInvocation(call);
    const tool = toolset.find(invocation.name);
    if (!isOperation(tool)) return await runBuiltIn(services, step, call, toolset, tool, invocation.input);
    const meant = await interpret(services, step, call, tool, invocation);
    if (await needsApproval(services, step, call, tool, meant)) await askForApproval(services, step, toolset);
    else await runOperation(services, step, call, tool, meant);
  } catch (error) {
    if (error instanceof Superseded || error instanceof StorageError || step.signal.aborted) throw error;
    const isRefusal = error instanceof UserError;
    // An approved call has a grant of its own, which consent doesn't raise.
    if (isRefusal && error.code === "over_budget" && !call.approved) {
      return step.commit((it) => pauseAtCeiling(services, it, error.message));
    }
    if (!isRefusal && step.control.crashes < TRIES_AFTER_A_FAULT) throw error;
    if (!isRefusal) services.platform.log.error({ err: error, tool: call.name }, "A tool call failed");
    await finishWith({ status: "error", message: clipText(messageOf(error), MOST_ERROR_CHARS) });
  }
}

function readInvocation(call: OpenCall): Invocation {
  const invocation = invocationOf(call);
  if (!invocation) throw invalid("The arguments are not a valid JSON object, or were cut off. Send the call again.");
  if (invocation.name === "call_operation") throw invalid("Give the operation's `name`, and its arguments as `input`.");
  return invocation;
}

/** An approved call runs with the ids that were approved, whatever its names have come to mean since. */
async function interpret(
  services: Services,
  step: Step,
  call: OpenCall,
  operation: Operation,
  invocation: Invocation,
): Promise<Invocation & Interpretation> {
  if (call.approved?.input) return { ...invocation, input: call.approved.input };
  const context = {
    workspace: services.workspace,
    db: services.platform.store.db,
    caller: await callerOf(services, step, call),
  };
  return { ...invocation, ...(await interpretArguments(context, operation, invocation)) };
}

/** The fingerprint lets the reducer notice a model that goes round in circles. */
const finished = (call: OpenCall, result: CallResult): EventBody => ({
  type: "call_finished",
  call_id: call.id,
  result,
  fingerprint: fingerprintOf([call.name, invocationOf(call) ?? call.arguments, result]),
});

async function runBuiltIn(
  services: Services,
  step: Step,
  call: OpenCall,
  toolset: Toolset,
  tool: BuiltIn,
  raw: JsonObject,
): Promise<void> {
  const { id, control, settings } = step;
  const input = parseInput(tool.input, repairArguments(tool.input, raw));
  const eventOf = (answer: ToolAnswer): EventBody => {
    if ("wait" in answer) return { type: "call_parked", call_id: call.id, wait: answer.wait };
    if ("consent" in answer) return { type: "consent_requested", consent: answer.consent };
    return finished(call, clippedResult(answer.output, control, tool.indivisible));
  };
  const prepared = await tool.run(input, { services, id, call, control, settings, toolset });
  await step.begin(async (conversation) => {
    await conversation.append(eventOf(typeof prepared === "function" ? await prepared(conversation) : prepared));
  });
}

/** A call runs under the grant of its approval, or else under the conversation's while that needs no approvals. */
async function callerOf(
  { platform }: Services,
  { id, personId, control }: Step,
  { approved }: OpenCall,
): Promise<Caller> {
  const automatic = !approved && isAutonomous(control);
  return agentCaller({
    worksFor: await currentIdentity(platform.store.db, personId),
    conversation_id: id,
    project_id: control.project_id ?? undefined,
    grant_id: automatic ? control.grant_id : (approved?.grant_id ?? null),
    approved: approved !== undefined,
    autonomous: automatic,
  });
}

/** A sub-agent can't ask, so the dispatcher refuses it what even auto mode must ask about. */
async function needsApproval(
  services: Services,
  step: Step,
  call: OpenCall,
  operation: Operation,
  { input }: Invocation,
): Promise<boolean> {
  if (operation.agent !== "approval" || call.approved || step.control.lineage) return false;
  if (!isAutonomous(step.control)) return true;
  const context = { db: services.platform.store.db, caller: await callerOf(services, step, call), signal: step.signal };
  return (await operation.alwaysAsk?.(parseInput(operation.input, input), context)) ?? false;
}

async function runOperation(
  services: Services,
  step: Step,
  call: OpenCall,
  operation: Operation,
  { name, input, note }: Invocation & Interpretation,
): Promise<void> {
  const options = { caller: await callerOf(services, step, call), signal: step.signal };
  const external = operation.effect === "external";
  if (external) await step.begin((it) => it.append({ type: "external_call_started", call_id: call.id }));
  async function record(tx: Tx, output: unknown): Promise<void> {
    const conversation = await step.confirm(tx);
    const needsConsent = !call.approved && operation.agent === "approval" && !external;
    if (needsConsent && !isAutonomous(conversation.control)) throw new Superseded();
    await conversation.append(finished(call, clippedResult(shownOutput(name, output, note), step.control)));
  }
  if (!isListing(operation)) return void (await services.dispatcher().call(name, input, { ...options, record }));
  const page = await readFittingPage(services.dispatcher(), { name, input }, options, roomForResult(step.control));
  await services.platform.store.write((tx) => record(tx, page));
}

/** Asks at once about the first open call and about every later one that is sound, so that a batch is one question. */
async function askForApproval(services: Services, step: Step, toolset: Toolset): Promise<void> {
  const calls: Approval["calls"] = [];
  for (const [index, call] of step.control.open_calls.entries()) {
    try {
      const invocation = readInvocation(call);
      const tool = toolset.find(invocation.name);
      if (!isOperation(tool)) continue;
      const { name, input } = await interpret(services, step, call, tool, invocation);
      if (index > 0 && !(await needsApproval(services, step, call, tool, { name, input }))) continue;
      const options = { caller: await callerOf(services, step, call), signal: step.signal };
      const proposal = await services.dispatcher().propose(name, input, options);
      if (proposal) calls.push({ call_id: call.id, name, input, proposal });
    } catch (error) {
      // A later call meets its error again when its turn comes.
      if (index === 0 || !(error instanceof UserError)) throw error;
    }
  }
  await step.begin((it) => it.append({ type: "approval_requested", approval: { batch_id: newId("batch"), calls } }));
}
