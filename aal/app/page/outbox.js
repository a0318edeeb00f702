// Every change waits in the browser's storage until the server has it, and changes go out one at a time, in order.

import { call } from "./api.js";
import { $ } from "./dom.js";
import { refuse } from "./notices.js";
import { randomId, session, storageKey } from "./session.js";

const SIGN_MS = 400;
const PROMISE = "What you did is kept in this browser, and will be sent again.";

const own = new Map();
let sending = Promise.resolve();

const waiting = () => Object.keys(localStorage).filter((key) => key.startsWith(storageKey("out:"))).sort();

export function send(path, body) {
  // A clock that is set back must not put a change before an earlier one.
  const place = Math.max(Date.now(), 1 + Number(waiting().at(-1)?.split(":").at(-2) ?? 0));
  const change = { path, body, annotator: session.annotator, id: randomId(12) };
  const key = storageKey(`out:${place}:${change.id}`);
  localStorage.setItem(key, JSON.stringify(change));
  const outcome = new Promise((resolve, reject) => own.set(key, { change, resolve, reject }));
  flush();
  return outcome;
}

/** Also sends what an earlier page left. Another tab may send it too, and the server stores it once. */
export function flush() {
  sending = sending.then(async () => {
    const sign = setTimeout(() => ($("saving").hidden = false), SIGN_MS);
    for (const key of [...new Set([...waiting(), ...own.keys()])].sort()) await deliver(key);
    clearTimeout(sign);
    $("saving").hidden = true;
  });
  return sending;
}

async function deliver(key) {
  const left = { change: JSON.parse(localStorage.getItem(key)), resolve() {}, reject: (error) => refuse(error.message) };
  const { change, resolve, reject } = own.get(key) ?? left;
  if (change) await call(change.path, { ...change, promise: PROMISE }).then(resolve, reject);
  localStorage.removeItem(key);
  own.delete(key);
}
