// Who is using the console: the sign-in form, and the name in the header.

import { call, explain, hasStatus, hasToken, setToken } from './api.js';
import { h, update } from './dom.js';
import { forgetAll } from './storage.js';

/** @typedef {{name: string, role: 'query' | 'admin', authenticated: boolean}} Caller */

/** Undefined until the JobManager has accepted the tab. @type {Caller | undefined} */
export let caller;

/** Whether the caller may only read, and sees only their own jobs. */
export const isReader = () => caller?.role === 'query';

/** Asks the JobManager who the token belongs to. It fails with status 401 if a token is needed. */
export async function identify() {
  try {
    caller = await call('caller');
  } catch (error) {
    if (hasStatus(error, 401)) caller = undefined;
    throw error;
  }
}

function signOut() {
  forgetAll();
  // The next user must not find this one's results, and a running statement ends with the page.
  location.reload();
}

export function describeCaller() {
  if (!caller?.authenticated) return [];
  const title = isReader() ? 'This role can read tables, but not change them' : 'This role can do everything';
  return [h('strong', {}, caller.name), h('span', { class: 'badge', title }, caller.role), h('button', { onclick: signOut }, 'Sign out')];
}

/**
 * @param {HTMLElement} root
 * @param {() => void} signedIn
 * @returns {() => void} which prepares the form, once it is shown
 */
export function mountSignIn(root, signedIn) {
  const input = h('input', { id: 'token', type: 'password', required: true, autocomplete: 'current-password', spellcheck: 'false' });
  const outcome = h('div', { role: 'alert' });
  /** @param {string} text */
  const complain = (text) => update(outcome, [text && h('p', { class: 'error' }, text)]);

  /** @param {Event} event */
  async function submit(event) {
    event.preventDefault();
    const token = input.value.trim();
    // A header can hold nothing else.
    if (!/^[!-~]+$/.test(token)) return complain('Enter the token alone, with no name, role or space.');
    setToken(token);
    try {
      await identify();
      input.value = '';
      signedIn();
    } catch (error) {
      setToken('');
      complain(hasStatus(error, 401) ? 'The cluster does not accept this token.' : `Could not sign in: ${explain(error)}`);
      input.select();
    }
  }

  root.append(h('form', { class: 'card', onsubmit: submit },
    h('h1', {}, 'Sign in'),
    h('p', { class: 'muted' }, 'This cluster needs a token, which its operator gives out. It is kept until you sign out or close the tab.'),
    !isSecureContext && h('p', { class: 'notice' }, 'This page is not served over TLS, so the token will travel unencrypted.'),
    h('label', { for: 'token' }, 'Token'), input, outcome,
    h('button', { class: 'primary' }, 'Sign in')));

  return () => {
    complain(hasToken() ? 'The cluster no longer accepts your token.' : '');
    setToken('');
    input.focus();
  };
}
