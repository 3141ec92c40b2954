import { type ReactNode, useState } from "react";
import { humanize } from "../../core/format.ts";
import {
  type DoctorReport,
  describeAssistantFit,
  describeEstimate,
  describeSpent,
  PROBE_TITLES,
  type ProbeResult,
} from "../../core/models/doctor.ts";
import { ModelName } from "../../core/models/model.ts";
import { skipToken, useApi, useApiMutation } from "../api/queries.ts";
import { Badge, type Tone } from "../ui/badge.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { ErrorNotice, Notice } from "../ui/states.tsx";
import { ModelField } from "./model-field.tsx";

const TONES: Record<ProbeResult["status"], Tone> = {
  works: "success",
  limited: "warning",
  fails: "error",
  skipped: "neutral",
};

export function DoctorDialog({ provider, onClose }: { provider: string; onClose(): void }): ReactNode {
  const [typed, setTyped] = useState(`${provider}/`);
  const model = ModelName.safeParse(typed).data;
  const estimate = useApi("estimate_model_check", model ? { model } : skipToken);
  const check = useApiMutation("check_model", { inlineError: true });
  const report = check.data?.model === model ? check.data : undefined;
  return (
    <FormDialog
      title="Check a model"
      description="Tries an answer, a stream, tools and a schema, and says what works."
      submitLabel={report ? "Check again" : "Run the check"}
      status={check}
      disabled={!estimate.data}
      onClose={onClose}
      onSubmit={() => model && check.mutate({ model })}
    >
      <ModelField label="Model" value={typed} onChange={setTyped} />
      <ErrorNotice error={estimate.error} />
      <div role="status" className="flex flex-col gap-4">
        {estimate.data && <p className="text-muted wrap-anywhere">{describeEstimate(estimate.data)}</p>}
        {report && <Report report={report} />}
      </div>
    </FormDialog>
  );
}

function Report({ report }: { report: DoctorReport }): ReactNode {
  return (
    <>
      <ul aria-label="Checks" className="panel divide-y divide-line">
        {report.checks.map(({ name, status, detail }) => (
          <li key={name} className="px-3 py-2">
            <div className="flex items-center justify-between gap-3">
              {PROBE_TITLES[name]}
              <Badge tone={TONES[status]}>{humanize(status)}</Badge>
            </div>
            {detail && <p className="text-muted wrap-anywhere">{detail}</p>}
          </li>
        ))}
      </ul>
      {report.adapted.length > 0 && (
        <div>
          <h3 className="font-medium">Adapted</h3>
          <ul className="list-disc pl-5 text-muted wrap-anywhere">
            {report.adapted.map((line) => (
              <li key={line}>{line}</li>
            ))}
          </ul>
        </div>
      )}
      <Notice tone={report.can_be_assistant ? "info" : "warning"}>
        {describeAssistantFit(report)} {describeSpent(report)}
      </Notice>
    </>
  );
}
