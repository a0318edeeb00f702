// Steps that may replace or remove labels. The server says what one would do, and refuses it once that has changed.

import { call } from "./api.js";
import { confirm } from "./dialogs.js";
import { notify } from "./notices.js";
import { send } from "./outbox.js";

/** Resolves to the server's reply, or to null if the person declines. A step that loses nothing is just taken. */
export async function step(path, body, title, ok, after = "You can undo it.") {
  const { effect } = await call(path, { body: { ...body, preview: true } });
  if (effect && !(await confirm(title, `${effect} ${after}`, ok))) return null;
  return send(path, { ...body, effect });
}

export async function revert(entry) {
  if (await step("revert", { entry }, "Undo it?", "Undo", "")) notify("Undone.");
}
