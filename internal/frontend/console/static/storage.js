// Keeps text through a reload of the tab. A browser may refuse, and then nothing is kept.

/** @param {string} key */
export function recall(key) {
  try {
    return sessionStorage.getItem(`flott.v1.${key}`);
  } catch {
    return null;
  }
}

/** @param {string} key @param {string} text */
export function remember(key, text) {
  try {
    // If the new text is over the quota, the old must not come back in its place.
    sessionStorage.removeItem(`flott.v1.${key}`);
    sessionStorage.setItem(`flott.v1.${key}`, text);
  } catch {
    // The page goes on with its own copy.
  }
}

export function forgetAll() {
  try {
    for (const key of Object.keys(sessionStorage)) {
      if (key.startsWith('flott.')) sessionStorage.removeItem(key);
    }
  } catch {
    // Then nothing was kept.
  }
}
