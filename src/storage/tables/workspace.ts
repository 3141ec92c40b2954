import type { DescribedTool } from "../../core/agents/described-tools.ts";
import type { SimulatedUser } from "../../core/agents/simulated-user.ts";
import type { JsonObject } from "../../core/json.ts";
import type { ItemCheck } from "../../core/judges/checks/index.ts";
import type { Program } from "../../core/programs/program.ts";
import type { Author, Split } from "../../core/schemas.ts";
import type { AppPrompts } from "../../core/workspace/apps.ts";
import type { ItemInput } from "../../core/workspace/items.ts";
import type { Preference } from "../../core/workspace/preferences.ts";
import type { RatedScore } from "../../core/workspace/ratings.ts";
import type { AppSettings, RunConfig, RunParameters } from "../../core/workspace/run-configs.ts";
import type { Proportions } from "../../core/workspace/tasks.ts";
import type { Skill, ToolConnection, ToolDefinition, ToolSecrets } from "../../core/workspace/tools.ts";
import type { Json } from "../json.ts";

/** What is written in pages is hidden while `staged`, and again once `discarded`, until it has been swept away. */
type Stage = "staged" | "published" | "discarded";

export interface WorkspaceTables {
  projects: {
    id: string;
    number: number;
    name: Json<string>;
    description: Json<string>;
    deleted: 0 | 1;
    created_at: number;
  };
  tasks: {
    id: string;
    project_id: string;
    number: number;
    name: Json<string>;
    instruction: Json<string>;
    input_schema: Json<JsonObject | null>;
    output_schema: Json<JsonObject | null>;
    default_run_config_id: string | null;
    author: Json<Author>;
    /** Hidden, while its items are swept away. */
    deleted: 0 | 1;
    created_at: number;
  };
  /** Hands out the numbers that order listings. */
  sequences: { name: string; last: number };
  /** One for each task, and the lock on its items. It has no foreign key: an import stages items before their task. */
  datasets: {
    task_id: string;
    proportions: Json<Proportions>;
    /** Raised by every change to the published items. */
    version: number;
    /** No published item lies past this position. */
    last_position: number;
    test_set: number;
    /** How many of the test items a person has brought in since `test_set` was raised. */
    new_test_items: number;
  };
  item_batches: {
    id: string;
    task_id: string;
    /** Its items have the positions from here on. */
    first_position: number;
    state: Stage;
    fingerprint: string | null;
    touched_at: number;
  };
  items: {
    id: string;
    task_id: string;
    batch_id: string;
    /** Orders a task's items. Positions have gaps, and pass 32 bits. */
    position: number;
    split: Split;
    input_hash: string;
    /** The same for near copies of its input. */
    copy_hash: string;
    /** Stands for the file row that it was imported from, under any mapping. Null where `copy_hash` does that. */
    row_hash: string | null;
    group: Json<string> | null;
    /**
     * `agent` where one wrote or edited its input, and `agent_import` where one imported it from a person's file.
     * `open_trace` where it comes from a trace that agents could read, and so never goes to test.
     */
    origin: "person" | "open_trace" | "agent_import" | "agent";
    /** 0 to 9,999, and the same for equal inputs. It decides the split that an item is dealt, and its slice of a job. */
    bucket: number;
    revision: number;
    input: Json<ItemInput>;
    expected: Json<string> | null;
    /** Null for none. */
    also_accepted: Json<string[]> | null;
    synthetic: 0 | 1;
    confirmed: 0 | 1;
    output: Json<string> | null;
    checks: Json<ItemCheck[]>;
    metadata: Json<JsonObject>;
    tags: Json<string[]>;
  };
  /** An index of `items.tags`. */
  item_tags: { task_id: string; tag: Json<string>; position: number; item_id: string };
  /** Kept in step with the published items, so that counting never reads them. */
  item_counts: {
    task_id: string;
    kind: "items" | "expected" | "output" | "tag" | "column";
    /** A hash of the name, which may be too long for an index. */
    key: string;
    split: Split;
    name: Json<string>;
    /** Keeps columns in their file's order. */
    ordinal: number;
    count: number;
  };
  ratings: {
    id: string;
    task_id: string;
    item_id: string;
    /** The item's position. */
    position: number;
    output_hash: string;
    rater_id: string;
    /** Null for the first owner. */
    rater_name: Json<string> | null;
    output: Json<string>;
    scores: Json<RatedScore[]>;
    note: Json<string>;
    updated_at: number;
  };
  uploads: {
    id: string;
    state: Stage;
    name: Json<string>;
    size: number;
    sha256: string;
    touched_at: number;
  };
  upload_chunks: { upload_id: string; number: number; bytes: Uint8Array };
  prompts: {
    id: string;
    task_id: string;
    number: number;
    name: Json<string>;
    system: Json<string | null>;
    template: Json<string | null>;
    /** The name that an app knows it by, if it is a version of an app's prompt. */
    app_prompt: string | null;
    tokens: number;
    fingerprint: string;
    parent_id: string | null;
    author: Json<Author>;
    created_at: number;
  };
  /** The last search for a prompt's text among a task's items. */
  prompt_quotes: {
    task_id: string;
    fingerprint: string;
    dataset_version: number;
    item_ids: Json<Record<"val" | "test", string[]>>;
  };
  run_configs: {
    id: string;
    task_id: string;
    number: number;
    name: Json<string>;
    kind: RunConfig["kind"];
    model: Json<string | null>;
    base_url: Json<string | null>;
    prompt_id: string | null;
    parameters: Json<RunParameters>;
    /** Copies, like `skills`, so that a run config stays as it was when the originals change. */
    tools: Json<Array<ToolDefinition & { server_id: string }>>;
    skills: Json<Skill[]>;
    default_max_tokens: number | null;
    app: Json<AppSettings> | null;
    output_column: Json<string> | null;
    described_tools: Json<DescribedTool[]> | null;
    simulated_user: Json<SimulatedUser> | null;
    fingerprint: string;
    parent_id: string | null;
    author: Json<Author>;
    created_at: number;
  };
  /** Which of two outputs a person found better. */
  preferences: {
    id: string;
    task_id: string;
    item_id: string;
    /** Its item's. */
    position: number;
    /** Stands for the two outputs, in either order, and for who chose. */
    fingerprint: string;
    output_a: Json<string>;
    output_b: Json<string>;
    winner: Preference["winner"];
    /** Null for one from a file, or from the workspace's own token. */
    person_id: string | null;
  };
  /** Their secrets are in `secrets`. */
  apps: {
    id: string;
    number: number;
    name: Json<string>;
    program: Json<Program>;
    version: Json<string | null>;
    max_cost_usd: number | null;
    prompts: Json<AppPrompts>;
    open_to_agents: number;
    created_at: number;
  };
  /** Only added to. A label is where its last move in a task left it. */
  label_moves: {
    number: number;
    task_id: string;
    label: string;
    /** Null where the label was taken off. */
    run_config_id: string | null;
    note: Json<string | null>;
    author: Json<Author>;
    moved_at: number;
  };
  tool_servers: {
    id: string;
    number: number;
    name: Json<string>;
    connection: Json<ToolConnection>;
    secrets: Json<ToolSecrets>;
    tools: Json<ToolDefinition[]>;
    /** Raised whenever `connection` changes. */
    revision: number;
    created_at: number;
  };
  skills: {
    id: string;
    number: number;
    name: Json<string>;
    description: Json<string>;
    document: Json<string>;
    created_at: number;
  };
}
