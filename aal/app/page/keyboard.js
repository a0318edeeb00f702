import { buttonFor, searchesAsYouType } from "./choices.js";
import { $ } from "./dom.js";
import { keyOf } from "./keys.js";

const BUTTONS = { " ": "cant-tell", Enter: "confirm", ArrowRight: "more", Backspace: "undo", Escape: "pause", "+": "add" };
const SCROLL = { ArrowDown: 80, ArrowUp: -80 };

export function listenToKeys() {
  document.addEventListener("keydown", onKey);
  // After a click, Space must mean "can't tell" and not press that button again.
  document.addEventListener("click", (event) => {
    if (event.detail) event.target.closest("#label-view :is(a, button, summary), header :is(a, button)")?.blur();
  });
}

/** Space and Enter press what has the focus. But on a tag, Space has toggled it, and Enter confirms. */
function isForTheFocus({ key, target }) {
  if (key === "Enter") return $("confirm").hidden || (target.closest("a, button, summary") && !target.closest(".choices"));
  return key === " " && target.closest("button, summary");
}

const reasonFor = (event) => (keyOf(event) === "r" && !$("reason").hidden ? $("reason") : null);

function onKey(event) {
  const { key, target } = event;
  // A held key would press the button with the focus again and again, on whatever comes next.
  if (event.repeat && key === "Enter") return event.preventDefault();
  if ($("label-view").hidden || $("dialog").open || target.closest("input")) return;
  if (event.ctrlKey || event.metaKey || event.altKey || isForTheFocus(event)) return;
  const button = key === "ArrowRight" && !$("zoom").hidden ? $("zoom") : ($(BUTTONS[key]) ?? buttonFor(keyOf(event)) ?? reasonFor(event));
  if (key in SCROLL) $("card").querySelector(":is(#snippet, #row, #photo):not([hidden])").scrollBy(0, SCROLL[key]);
  else if (button) event.repeat || button.hidden || button.click();
  else if (key === "/" || event.code === "Slash") $("filter").focus();
  else return void (searchesAsYouType() && /^[\p{L}\d-]$/u.test(key) && $("filter").focus());
  event.preventDefault();
}
