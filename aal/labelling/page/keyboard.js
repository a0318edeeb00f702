import { $ } from "./dom.js";
import { KEYS, filterClasses } from "./question.js";

const BUTTONS = { " ": "cant-tell", ArrowRight: "more", Backspace: "undo", Escape: "pause", "+": "add" };
const SCROLL = { ArrowDown: 80, ArrowUp: -80 };

export function listenToKeys() {
  document.addEventListener("keydown", onKey);
  // After a click, Space must mean "can't tell" and not press that button again.
  document.addEventListener("click", (event) => event.detail && event.target.closest("button, summary")?.blur());
  $("filter").oninput = filterClasses;
  $("filter").onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== "Escape") return;
    if (event.key === "Enter" && $("filter").value) filterClasses()?.click();
    $("filter").value = "";
    filterClasses();
    $("filter").blur();
  };
}

function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || $("prompt").open || target.closest("input, select")) return;
  if (key === " " && target.closest("button, summary")) return;
  // On some layouts the digits need Shift, so their row goes by position.
  const typed = /^Digit/.test(event.code) && !event.shiftKey ? event.code.at(-1) : key.toLowerCase();
  const button = $(BUTTONS[key]) ?? (typed.length === 1 ? $("classes").children[KEYS.indexOf(typed)] : null);
  if (key in SCROLL) $("snippet").scrollBy(0, SCROLL[key]);
  else if (key === "/") $("filter").focus();
  else if (!button) return;
  else if (!event.repeat) button.click();
  event.preventDefault();
}
