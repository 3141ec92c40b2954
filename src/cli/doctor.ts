import type { Command } from "commander";
import type { Client } from "../core/client.ts";
import { invalid } from "../core/errors.ts";
import {
  type DoctorReport,
  describeAssistantFit,
  describeEstimate,
  describeSpent,
  PROBE_TITLES,
} from "../core/models/doctor.ts";
import { isCustom } from "../core/models/model.ts";
import { withClient } from "./connect.ts";
import { EXIT } from "./exit.ts";
import type { DataFlags, ModelFlags } from "./flags.ts";
import { note, plain, plainJson } from "./terminal.ts";

interface DoctorFlags extends DataFlags, ModelFlags {
  json?: boolean;
  dryRun?: boolean;
}

export function addDoctorCommand(program: Command): void {
  program
    .command("doctor")
    .description("try a model with a few small calls, and say what works")
    .option("--model <provider/name>", "the model (default: the assistant's)")
    .option("--base-url <url>", "the address of a custom/ model")
    .option("--dry-run", "say what it would cost, and call nothing")
    .option("--json", "print the report as JSON")
    .action(async (flags: DoctorFlags) => {
      process.exitCode = await withClient(flags, (client) => runDoctor(client, flags));
    });
}

async function runDoctor(client: Client, flags: DoctorFlags): Promise<number> {
  const model = flags.model ?? (await client.call("get_settings", {})).assistant_model;
  if (model === null) throw invalid("Name a model with --model, such as openai/gpt-5-mini.");
  if (flags.baseUrl !== undefined && !isCustom(model)) {
    throw invalid(`--base-url is only for custom/ models. Set the address of ${model}'s provider in Settings.`);
  }
  const input = { model, base_url: flags.baseUrl };
  const estimate = await client.call("estimate_model_check", input);
  if (flags.dryRun) {
    console.log(flags.json ? plainJson(estimate) : plain(describeEstimate(estimate)));
    return EXIT.complete;
  }
  note(describeEstimate(estimate));
  const report = await client.call("check_model", input);
  console.log(flags.json ? plainJson(report) : plain(formatReport(report)));
  return report.checks.some(({ status }) => status === "fails") ? EXIT.incomplete : EXIT.complete;
}

function formatReport(report: DoctorReport): string {
  const checks = report.checks.map(({ name, status, detail }) =>
    `${PROBE_TITLES[name].padEnd(21)}${status.padEnd(9)}${detail ?? ""}`.trimEnd(),
  );
  const adapted =
    report.adapted.length > 0 ? ["Adapted:", ...report.adapted.map((line) => `  ${line}`)] : ["Nothing was adapted."];
  return ["", ...checks, "", ...adapted, describeAssistantFit(report), describeSpent(report)].join("\n");
}
