// Notices stay in view however the page is scrolled.

import { $, write } from "./dom.js";

const troubles = new Map();

/** Says what holds a call up, until it is said again with null. */
export function trouble(call, message) {
  if (message) troubles.set(call, message);
  else troubles.delete(call);
  const messages = [...troubles.values()];
  write($("trouble"), messages.sort((one, other) => other.length - one.length)[0] ?? "");
}

export function notify(message, undo = null) {
  $("notice").hidden = !message;
  $("notice").classList.remove("refused");
  $("notice-text").textContent = message ?? "";
  $("notice-undo").hidden = !undo;
  $("notice-undo").onclick = () => {
    notify(null);
    attempt(undo);
  };
}

export function refuse(message) {
  notify(message);
  $("notice").classList.add("refused");
}

/** Runs what a person asked for, and tells them if it fails. */
export async function attempt(action) {
  try {
    return await action();
  } catch (error) {
    refuse(error.message);
  }
}

$("notice-close").onclick = () => notify(null);
