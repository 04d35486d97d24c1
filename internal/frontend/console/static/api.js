// Calls the REST API. Its addresses are relative, so the console also works behind a proxy's path prefix.

import { recall, remember } from './storage.js';

const timeoutMs = 10_000;

let token = recall('token') ?? '';

export const hasToken = () => token !== '';

/** @param {string} next is sent with every later request, unless it is empty */
export function setToken(next) {
  token = next;
  remember('token', next);
}

/**
 * The token goes in a header and never in a cookie, which a browser would also attach for other pages.
 * @param {string} path under /v1/
 * @param {RequestInit} options
 */
export function send(path, options) {
  const headers = new Headers();
  if (token) headers.set('Authorization', `Bearer ${token}`);
  if (options.body) headers.set('Content-Type', 'application/json');
  return fetch(`v1/${path}`, { cache: 'no-store', ...options, headers });
}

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
  const response = await send(path, { signal: AbortSignal.timeout(timeoutMs), ...options });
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
