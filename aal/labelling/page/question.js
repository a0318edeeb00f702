import { $, element } from "./dom.js";

export const KEYS = "1234567890qwertyuiopasdfghjklzxcvbnm";
const MANY_CLASSES = 10;
const LONG = 450;
const EXTENTS = { first: "First", sentences: "First", last: "Last", ends: "Both ends:" };

export function showQuestion(question) {
  const { text, view, size } = question;
  if (text === null) return;
  if ($("text").textContent !== text) $("snippet").scrollTop = 0;
  $("text").textContent = text;
  $("snippet").classList.toggle("long", text.length > LONG);
  $("cut-before").hidden = !question.cut_before;
  $("cut-after").hidden = !question.cut_after;
  $("extent").textContent = view === "whole" ? "Shown whole" : `${EXTENTS[view] ?? ""} ${size} words`;
}

/** A message covers the snippet, so that nothing can be read while the clock stands still. */
export function showMessage(message) {
  $("message").hidden = !message;
  $("snippet").hidden = $("extent").hidden = Boolean(message);
  $("message-title").textContent = message?.title ?? "";
  $("message-text").textContent = message?.text ?? "";
  $("resume").hidden = !message?.resumable;
}

export function showClasses(classes, onChoose) {
  const holder = $("classes");
  // Classes are only ever added, and buttons that stay keep the keyboard's focus.
  classes.slice(holder.children.length).forEach((name) => {
    const key = KEYS[holder.children.length];
    const parts = [...(key ? [element("kbd", { ariaHidden: "true" }, key)] : []), element("bdi", {}, name)];
    holder.append(element("button", { value: name, onclick: () => onChoose(name) }, ...parts));
  });
  holder.classList.toggle("many", classes.length > MANY_CLASSES);
  $("filter").hidden = classes.length <= MANY_CLASSES;
}

/** Hides the classes that do not match the search box, and returns the best of the rest. */
export function filterClasses() {
  const typed = $("filter").value.trim().toLowerCase();
  const buttons = [...$("classes").children];
  for (const button of buttons) button.hidden = !button.value.toLowerCase().includes(typed);
  return buttons.find((button) => button.value.toLowerCase() === typed) ?? buttons.find((button) => !button.hidden);
}
