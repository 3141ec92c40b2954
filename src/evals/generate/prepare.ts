import { hash } from "node:crypto";
import { invalid } from "../../core/errors.ts";
import type { ChatTurn, Item } from "../../core/workspace/items.ts";
import { plainOutput } from "../../core/workspace/outputs.ts";
import { DEFAULT_MAX_ROUNDS, DEFAULT_MAX_TOKENS } from "../../core/workspace/run-configs.ts";
import type { Task } from "../../core/workspace/tasks.ts";
import type { ModelInfo, ModelRequest } from "../../models/index.ts";
import type { StoredRunConfig } from "../../workspace/index.ts";
import type { Validator } from "../../workspace/safe-schema.ts";
import type { Call } from "../call.ts";
import { answer, flawOfText, type Generated } from "./answer.ts";
import { type Cost, FREE, likelyCost, worstCost } from "./estimate.ts";
import { isResponseFormat, type Renderer, toMessage } from "./render.ts";
import type { Toolbox } from "./toolbox.ts";

/** How one item gets its output. */
export interface Plan {
  /** Covers all that determines the output, but for the repeat and the generation. */
  key: string;
  /** Empty for a logged output. */
  turns: ChatTurn[];
  /** Throws only for a fault: what `call` throws, a failed tool server, or a missing logged output. */
  generate(call: Call, signal: AbortSignal): Promise<Generated>;
  likelyCost(): Cost;
  worstCost(): Cost;
}

/** A run config made ready once, so that each item costs only its template and a hash. */
export interface Prepared {
  task: Task;
  config: StoredRunConfig;
  /** Null for logged outputs. */
  model: ModelInfo | null;
  plan(item: Pick<Item, "input"> & Partial<Pick<Item, "expected" | "output">>): Plan;
  /** Ends the tool servers that `generate` started. */
  close(): Promise<void>;
}

interface Basis {
  task: Task;
  config: StoredRunConfig;
  validator: Validator | null;
}

/** Not canonical JSON: the order of a schema's properties is the order in which a model writes them. */
const keyOf = (...parts: unknown[]): string => hash("sha256", JSON.stringify(parts)).slice(0, 32);

export function prepareLogged({ task, config, validator }: Basis): Prepared {
  const shared = keyOf("logged", task.output_schema);
  return {
    task,
    config,
    model: null,
    plan: ({ output: text = null }) => ({
      key: keyOf(shared, text),
      turns: [],
      async generate() {
        if (text === null) throw invalid("This item has no logged output.");
        return {
          output: { ...plainOutput(text), flaw: await flawOfText(text, validator) },
          usage: null,
          costUsd: 0,
          latencyMs: 0,
        };
      },
      likelyCost: () => FREE,
      worstCost: () => FREE,
    }),
    close: async () => {},
  };
}

export function prepareModel(
  { task, config, validator }: Basis,
  model: ModelInfo,
  render: Renderer,
  toolbox: Toolbox,
): Prepared {
  const { temperature, top_p, max_tokens = DEFAULT_MAX_TOKENS, max_rounds = DEFAULT_MAX_ROUNDS } = config.parameters;
  const hasTools = toolbox.tools.length > 0;
  const maxRounds = hasTools ? max_rounds : 1;
  const ref = { model: model.model, base_url: config.base_url };
  const settings: Omit<ModelRequest, "messages"> = {
    maxOutputTokens: max_tokens,
    temperature,
    topP: top_p,
    schema: isResponseFormat(task.output_schema) ? task.output_schema : undefined,
    tools: hasTools ? toolbox.tools : undefined,
  };
  const servers = config.tools.map(({ server_id }) => server_id);
  const skills = config.skills.map(({ document }) => document);
  const shared = keyOf(model.endpoint, model.model, settings, maxRounds, servers, skills);

  return {
    task,
    config,
    model,
    plan({ input, expected = null }) {
      const turns = render(input);
      const request = (): ModelRequest => ({ ...settings, messages: turns.map(toMessage) });
      return {
        key: keyOf(
          shared,
          turns.map(({ role, content }) => [role, content]),
        ),
        turns,
        generate: (call, signal) =>
          answer(request(), { send: (next) => call(ref, next), toolbox, maxRounds, validator, signal }),
        likelyCost: () => likelyCost(model, request(), maxRounds, expected),
        worstCost: () => worstCost(model, request(), maxRounds),
      };
    },
    close: toolbox.close,
  };
}
