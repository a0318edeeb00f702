import { searchable } from "./class_search.js";
import { $, button, className, element } from "./dom.js";

const dialog = $("dialog");

/** Resolves to whether it was accepted. Without `ok` there is only a way out. */
export function show(title, body, { ok = null, cancel = "Cancel" } = {}) {
  const opener = document.activeElement;
  $("dialog-title").textContent = title;
  $("dialog-body").replaceChildren(...body);
  Object.assign($("dialog-ok"), { textContent: ok, hidden: !ok, disabled: !ok });
  Object.assign($("dialog-cancel"), { textContent: cancel, onclick: () => dialog.close("") });
  dialog.returnValue = "";
  dialog.showModal();
  dialog.dispatchEvent(new Event("shown"));
  return new Promise((resolve) => {
    dialog.onclose = () => {
      // The focus would go back to the button that opened it, and Space must mean "can't tell".
      if (opener?.closest("#label-view, header")) document.activeElement.blur();
      resolve(Boolean(dialog.returnValue));
    };
  });
}

/** Resolves to what was typed, or to null. */
export async function askFor(title, value = "", properties = {}) {
  const input = element("input", { value, dir: "auto", maxLength: 100, required: true, autocomplete: "off", ariaLabel: title, ...properties });
  return (await show(title, [input], { ok: "Save" })) ? input.value.trim() : null;
}

export const confirm = (title, text, ok) => show(title, [element("p", {}, text)], { ok });

/** Resolves to {label}, or to null. Nothing is chosen by an arrow or a letter alone, as it is in a dropdown. */
export async function pickClass(title, classes, { none = null } = {}) {
  let picked = null;
  const choice = (label) => {
    const pick = () => {
      picked = { label };
      dialog.close("ok");
    };
    return button(className(label ?? none), pick, { value: label ?? none, className: label === null ? "quiet" : "" });
  };
  const holder = element("div", { className: "choices many" }, ...[...classes, ...(none ? [null] : [])].map(choice));
  const input = element("input", { type: "search", placeholder: "Find a class", ariaLabel: "Find a class", autocomplete: "off" });
  searchable(input, holder, () => dialog.close(""));
  await show(title, [input, holder]);
  return picked;
}

/** Resolves to {label, among}, or to null. With `none`, the label can be taken away. */
export async function pickTags(title, classes, before, { none = null } = {}) {
  let isCleared = false;
  const choice = (name) => {
    const toggle = () => {
      made.ariaPressed = String(made.ariaPressed !== "true");
      endSearch();
    };
    const made = button(className(name), toggle, { value: name });
    made.ariaPressed = String(before.includes(name));
    return made;
  };
  const holder = element("div", { className: "choices many" }, ...classes.map(choice));
  const input = element("input", { type: "search", placeholder: "Find a tag. Enter ticks it, and Enter again saves", ariaLabel: "Find a tag", autocomplete: "off" });
  const endSearch = searchable(input, holder, () => dialog.close(""), () => dialog.close("ok"));
  const takeAway = () => {
    isCleared = true;
    dialog.close("ok");
  };
  const clear = none && button(none, takeAway, { className: "quiet" });
  if (!(await show(title, [input, holder, ...(clear ? [element("p", {}, clear)] : [])], { ok: "Save" }))) return null;
  return { label: isCleared ? null : [...holder.querySelectorAll('[aria-pressed="true"]')].map((it) => it.value), among: classes };
}

/** Resolves to the reason, or to null. Earlier ones take one click, or their number. */
export async function askForReason(earlier) {
  const input = element("input", { dir: "auto", maxLength: 200, required: true, autocomplete: "off" });
  const choice = (reason, place) =>
    element("button", { type: "button", onclick: () => {
      input.value = reason;
      dialog.close("ok");
    } }, place < 9 && element("kbd", {}, place + 1), className(reason));
  const choices = earlier.map(choice);
  input.onkeydown = (event) => {
    if (input.value || !choices[event.key - 1]) return;
    event.preventDefault();
    choices[event.key - 1].click();
  };
  const body = [element("label", {}, "Reason", input), element("div", { className: "choices many" }, ...choices)];
  return (await show("Exclude it", body, { ok: "Exclude" })) ? input.value.trim() : null;
}

/** Resolves to the note and the flag, or to null. */
export async function askForNote(text, flagged) {
  const note = element("input", { value: text, dir: "auto", maxLength: 2000, autocomplete: "off" });
  const flag = element("input", { type: "checkbox", checked: flagged });
  const body = [element("label", {}, "Your note", note), element("label", { className: "row" }, flag, "Flag it for another look")];
  return (await show("Note and flag", body, { ok: "Save" })) ? { text: note.value, flagged: flag.checked } : null;
}
