// Which key gives which class.

export const MANY = 10;
const DIGITS = "1234567890";
const LETTERS = "qwertyuiopasdfghjklzxcvbnm";

const isNumber = (name) => /^[-+]?\d+(?![\p{L}_\d])/u.test(name);

/** A class that is named after a key has that key. Others keep the one that they had `before`, if they can. */
export function keysFor(classes, before = {}) {
  const [hasNumbers, hasMany] = [classes.some(isNumber), classes.length > MANY];
  const suggestions = hasMany ? [...(hasNumbers ? LETTERS : DIGITS).slice(0, 5)] : [];
  const keys = new Map();
  // Typing then starts a search, so that the 1 of 12 chooses nothing.
  if (hasMany && (hasNumbers || classes.length > LETTERS.length)) return { keys, suggestions };
  const free = new Set(hasNumbers || hasMany ? LETTERS : DIGITS);
  const give = (name, key) => keys.has(name) || (free.delete(key) && keys.set(name, key));
  for (const name of classes) {
    const digit = name.match(/^\d(?![\p{L}_\d]|[.,]\d)/u)?.[0];
    if (digit && ![...keys.values()].includes(digit)) keys.set(name, digit);
    else give(name, name.toLowerCase());
  }
  for (const name of classes) give(name, before[name]);
  for (const name of classes) give(name, free.values().next().value);
  return { keys, suggestions };
}

/** Digits go by position, since some layouts need Shift for them; and so do letters on a layout without Latin ones. */
export function keyOf({ key, code, shiftKey }) {
  if (/^Digit/.test(code) && !shiftKey) return code.at(-1);
  return /^Key/.test(code) && !/^[a-z]$/i.test(key) ? code.at(-1).toLowerCase() : key.toLowerCase();
}
