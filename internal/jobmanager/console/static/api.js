// Calls the REST API. Its addresses are relative, so the console also works behind a proxy's path prefix.

const timeoutMs = 10_000;

/** An answer of the JobManager that is not a success. */
export class ApiError extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {Response} response */
export async function errorOf(response) {
  const body = await response.json().catch(() => null);
  return new ApiError(response.status, body?.errors?.join('\n') ?? `the server answered with status ${response.status}`);
}

/**
 * @template T
 * @param {string} path under /v1/
 * @param {RequestInit} [options]
 * @returns {Promise<T>}
 */
export async function call(path, options) {
  const response = await fetch(`v1/${path}`, { cache: 'no-store', signal: AbortSignal.timeout(timeoutMs), ...options });
  if (!response.ok) throw await errorOf(response);
  return response.json();
}

/** @param {string} id */
export function cancelJob(id) {
  return call(`jobs/${encodeURIComponent(id)}?mode=cancel`, { method: 'PATCH' });
}

/** @param {unknown} error @param {...number} statuses */
export function hasStatus(error, ...statuses) {
  return error instanceof ApiError && statuses.includes(error.status);
}

/** Says what went wrong with a call. @param {unknown} error */
export function explain(error) {
  if (error instanceof ApiError) return error.message;
  return `the JobManager did not answer (${error instanceof Error ? error.message : error})`;
}
