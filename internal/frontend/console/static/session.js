// Runs statements in this tab's session, which the JobManager does not keep.

import { errorOf, explain, send } from './api.js';
import { ResultScanner } from './scanner.js';
import { recall, remember } from './storage.js';

/** @import { Cell, Envelope, Session } from './scanner.js' */
/**
 * A result is complete unless it has `error` or is `truncated`. `jobId` is set if the statement had a job.
 * @typedef {{columns: Envelope['columns'], rows: Cell[][], truncated: boolean, elapsedMs: number, jobId?: string, error?: string}} Result
 */

const maxRows = 1000;
const maxCharacters = 4_000_000;

/** @type {Session | undefined} */
export let session = JSON.parse(recall('session') ?? 'null') ?? undefined;

/** @param {Session | undefined} next */
export function setSession(next) {
  session = next;
  remember('session', JSON.stringify(next ?? null));
}

/**
 * @param {string} sql one statement
 * @param {{jobId?: string, signal?: AbortSignal}} [options]
 * @returns {Promise<Result>} which also carries any failure
 */
export async function execute(sql, { jobId, signal } = {}) {
  const began = performance.now();
  const scanner = new ResultScanner(maxRows, maxCharacters);
  /** @type {Pick<Result, 'jobId' | 'error'>} */
  const outcome = {};
  /** @type {Envelope} */
  let envelope = { columns: [] };
  try {
    const response = await send('query', { method: 'POST', body: JSON.stringify({ sql, session, jobId }), signal });
    outcome.jobId = response.headers.get('Flott-Job-Id') ?? undefined;
    if (!response.ok || !response.body) throw await errorOf(response);
    await read(response.body, scanner);
    envelope = scanner.envelope();
    if (envelope.session) setSession(envelope.session);
    if (!envelope.stats && !scanner.truncated) outcome.error = envelope.errors?.join('\n') ?? 'the answer broke off before its end';
  } catch (error) {
    outcome.error = signal?.aborted ? 'cancelled before the JobManager answered; the statement may have taken effect' : explain(error);
  }
  const elapsedMs = envelope.stats?.elapsedMs ?? performance.now() - began;
  return { ...outcome, columns: envelope.columns, rows: scanner.rows, truncated: scanner.truncated, elapsedMs };
}

/** Reads until the body ends or breaks, or the scanner is full. @param {NonNullable<Response['body']>} body @param {ResultScanner} scanner */
async function read(body, scanner) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  while (!scanner.truncated) {
    // A broken connection leaves the envelope without its stats, which is how the caller learns of it.
    const { value } = await reader.read().catch(() => ({ value: undefined }));
    if (value === undefined) return;
    scanner.push(value);
  }
  // Closing the connection cancels the job.
  await reader.cancel().catch(() => {});
}
