import type { z } from "zod";
import type { Wait } from "../../core/conversation/calls.ts";
import type { Control, OpenCall } from "../../core/conversation/control.ts";
import type { Consent } from "../../core/conversation/events.ts";
import type { Settings } from "../../core/models/settings.ts";
import type { Tool } from "../../models/index.ts";
import type { Operation } from "../../operations/define.ts";
import type { Locked } from "../log/log.ts";
import type { Services } from "../services.ts";

/** What one kind of conversation is told and can do. It is the same in manual and in auto mode. */
export interface Toolset {
  system: string;
  tools: Tool[];
  operations: Array<[string, Operation]>;
  /** Throws if this conversation can call no such thing. */
  find(name: string): BuiltIn | Operation;
}

export interface ToolContext {
  services: Services;
  /** The calling conversation. */
  id: string;
  control: Control;
  call: OpenCall;
  settings: Settings;
  toolset: Toolset;
}

/** After a consent is accepted, the call runs again. */
export type ToolAnswer = { output: object } | { wait: Wait } | { consent: Consent };

/** A tool about the conversation itself, which no operation could be. */
export interface BuiltIn<Input extends z.ZodObject = z.ZodObject> {
  description: string;
  input: Input;
  /** Its result can't be asked for in parts, so it may take all the room of a reply's results. */
  indivisible?: boolean;
  /** A tool that writes returns a function, which runs in the transaction that logs its answer. */
  run(
    input: z.output<Input>,
    context: ToolContext,
  ): Promise<ToolAnswer | ((conversation: Locked) => Promise<ToolAnswer>)>;
}

export const defineTool = <Input extends z.ZodObject>(tool: BuiltIn<Input>): BuiltIn<Input> => tool;

export const isOperation = (tool: BuiltIn | Operation): tool is Operation => "route" in tool;

export const deadline = ({ services }: ToolContext, seconds: number | undefined): number | null =>
  seconds === undefined ? null : services.platform.clock.now() + Math.round(seconds * 1000);
