import type { Call } from "../../../core/conversation/state.ts";
import { humanize, plural } from "../../../core/format.ts";
import type { Names } from "./names.ts";
import { outputOf } from "./rows.ts";

/** Each verb as it is to be done, being done and done. */
const VERBS = {
  add: ["add", "adding", "added"],
  calibrate: ["calibrate", "calibrating", "calibrated"],
  call: ["call", "calling", "called"],
  cancel: ["cancel", "cancelling", "cancelled"],
  check: ["check", "checking", "checked"],
  compare: ["compare", "comparing", "compared"],
  count: ["count", "counting", "counted"],
  create: ["create", "creating", "created"],
  derive: ["derive", "deriving", "derived"],
  estimate: ["estimate", "estimating", "estimated"],
  extend: ["extend", "extending", "extended"],
  find: ["find", "finding", "found"],
  get: ["read", "reading", "read"],
  import: ["import", "importing", "imported"],
  list: ["list", "listing", "listed"],
  look: ["look up", "looking up", "looked up"],
  message: ["message", "messaging", "messaged"],
  pause: ["pause", "pausing", "paused"],
  plan: ["plan", "planning", "planned"],
  preview: ["preview", "previewing", "previewed"],
  resume: ["resume", "resuming", "resumed"],
  retry: ["retry", "retrying", "retried"],
  run: ["run", "running", "ran"],
  set: ["set", "setting", "set"],
  start: ["start", "starting", "started"],
  stop: ["stop", "stopping", "stopped"],
  tag: ["tag", "tagging", "tagged"],
  try: ["try", "trying", "tried"],
  turn: ["turn", "turning", "turned"],
  update: ["update", "updating", "updated"],
  wait: ["wait for", "waiting for", "waited for"],
  write: ["write", "writing", "wrote"],
} as const;
type Verb = keyof typeof VERBS;
type Phrase = [verb: Verb, object: string];

const isVerb = (word: string): word is Verb => Object.hasOwn(VERBS, word);
const quoted = (name: unknown): string | undefined => (typeof name === "string" && name ? `“${name}”` : undefined);
const counted = (list: unknown, noun: string): string => (Array.isArray(list) ? plural(list.length, noun) : `${noun}s`);

/** Operations are named verb_noun, which makes a sentence of most. These are the ones that read better otherwise. */
function phraseOf(call: Call, names: Names): Phrase {
  const { name, input } = call;
  const output = outputOf(call);
  const named = (id: unknown, otherwise: string): string => quoted(names.get(id)) ?? otherwise;
  const subagent = named(input.subagent_id, "a sub-agent");
  switch (name) {
    case "enable_auto_mode":
      return ["turn", "on auto mode"];
    case "disable_auto_mode":
      return ["turn", "off auto mode"];
    case "spawn_subagent":
      return ["start", quoted(input.name) ?? "a sub-agent"];
    case "get_subagent_status":
      return ["check", `on ${named(input.subagent_id, "the sub-agents")}`];
    case "wait_for_subagents":
      return ["wait", counted(input.subagent_ids, "sub-agent")];
    case "message_subagent":
      return ["message", subagent];
    case "stop_subagent":
      return ["stop", subagent];
    case "read_subagent_transcript":
      return ["get", `the transcript of ${subagent}`];
    case "wait_for_jobs":
      return ["wait", counted(input.ids, "job")];
    case "run_eval":
      return ["run", `${named(input.eval_id, "an eval")} on ${named(input.run_config_id, "a run config")}`];
    case "describe_operation":
      return ["look", "the tools it can use"];
    case "read_playbook":
      return ["get", `the playbook ${quoted(String(input.name ?? "").replace(/[-_]/g, " ")) ?? ""}`];
    case "preview_import":
      return ["preview", named(input.upload_id, "the file")];
    case "import_items": {
      const items = typeof output.added === "number" ? plural(output.added, "item") : "items";
      return ["import", `${items} from ${named(input.upload_id, "the file")}`];
    }
    case "add_items":
      return ["add", counted(input.items, "item")];
    case "render_request":
      return ["preview", `the request of ${named(input.id, "a run config")}`];
    case "set_default_run_config":
      return ["set", `${named(input.run_config_id, "a run config")} as the default`];
    default:
      return regularPhrase(name, quoted(output.name ?? input.name ?? names.get(input.id)));
  }
}

function regularPhrase(name: string, subject: string | undefined): Phrase {
  const [verb = "", ...words] = name.replace("eval_config", "judge").split("_");
  if (!isVerb(verb)) return ["call", `“${name.replaceAll("_", " ")}”`];
  return [verb, ["the", ...words, subject ?? []].flat().join(" ")];
}

const READING: Verb[] = ["get", "list", "look", "check", "preview", "estimate", "wait"];

/** Whether a call only looks at something. */
export const isReading = (call: Call, names: Names): boolean => READING.includes(phraseOf(call, names)[0]);

const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** "Created the task “Tickets”", or what became of the attempt. */
export function sentenceOf(call: Call, names: Names): string {
  const [verb, object] = phraseOf(call, names);
  const [toDo, doing, done] = VERBS[verb];
  switch (call.result?.status) {
    case undefined:
      return `Asked to ${toDo} ${object}`;
    case "ok":
      return capitalised(`${done} ${object}`);
    case "error":
      return `Could not ${toDo} ${object}`;
    case "declined":
      return `Was not allowed to ${toDo} ${object}`;
    case "cancelled":
      return `${humanize(doing)} ${object} was cancelled`;
    case "unknown":
      return `Was cut off while ${doing} ${object}`;
  }
}

/** "Creating the task “Tickets”". */
export function doingOf(call: Call, names: Names): string {
  const [verb, object] = phraseOf(call, names);
  return capitalised(`${VERBS[verb][1]} ${object}`);
}
