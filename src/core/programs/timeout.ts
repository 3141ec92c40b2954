import { z } from "zod";

export const DEFAULT_TIMEOUT_SECONDS = 120;

export const TimeoutSeconds = z
  .number()
  .positive()
  .max(86_400)
  .optional()
  .describe(`How long one call may take. By default ${DEFAULT_TIMEOUT_SECONDS}.`);
