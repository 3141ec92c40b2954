import { describeProblems, type FieldProblem } from "./validation.ts";

const STATUS = {
  invalid_request: 400,
  unauthorized: 401,
  over_budget: 402,
  forbidden: 403,
  approval_required: 403,
  not_found: 404,
  conflict: 409,
  expired: 410,
  too_large: 413,
  provider_failed: 424,
} as const;

export type ErrorCode = keyof typeof STATUS;

/** A failure that the caller can act on. Its message names the thing and the way out, and is shown as it is. */
export class UserError extends Error {
  override readonly name = "UserError";
  readonly status: (typeof STATUS)[ErrorCode];

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
    this.status = STATUS[code];
  }
}

/** Input that doesn't fit its schema. A client can use `fields` to name each as its own form does. */
export class InvalidFieldsError extends UserError {
  constructor(readonly fields: FieldProblem[]) {
    super("invalid_request", describeProblems(fields));
  }
}

const STORAGE_STATUS = { storage_unavailable: 503, storage_full: 507 } as const;

/**
 * The database is out of reach or out of space. It is shown as it is too, but is no `UserError`, because the work was
 * not at fault: a job or conversation tries again later, where a `UserError` would be its answer.
 */
export class StorageError extends Error {
  override readonly name = "StorageError";
  readonly status: (typeof STORAGE_STATUS)[keyof typeof STORAGE_STATUS];

  constructor(
    readonly code: keyof typeof STORAGE_STATUS,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
    this.status = STORAGE_STATUS[code];
  }
}

export const invalid = (message: string): UserError => new UserError("invalid_request", message);
export const forbidden = (message: string): UserError => new UserError("forbidden", message);
export const conflict = (message: string): UserError => new UserError("conflict", message);
export const tooLarge = (message: string): UserError => new UserError("too_large", message);
export const notFound = (thing: string, id: string): UserError =>
  new UserError("not_found", `There is no ${thing} with the id ${JSON.stringify(id)}. Check the id against a listing.`);

/** The words of anything thrown. What has none, or can't be printed, shows its class name. */
export function messageOf(error: unknown): string {
  try {
    return (error instanceof Error ? error.message : String(error)) || className(error);
  } catch {
    return className(error);
  }
}

const className = (value: unknown): string => Object(value).constructor?.name ?? "Object";

/** The `code` of a system or database error, such as `EADDRINUSE`. */
export const codeOf = (error: unknown): unknown => (error instanceof Error && "code" in error ? error.code : undefined);
