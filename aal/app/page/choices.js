// The buttons of the question screen's classes.

import { searchable } from "./class_search.js";
import { $, className, element, redraw } from "./dom.js";
import { MANY, keysFor } from "./keys.js";
import { notify } from "./notices.js";
import { recall, remember } from "./session.js";

const clear = searchable($("filter"), $("choices"), () => endSearch());

export function endSearch() {
  clear();
  $("filter").blur();
}

export const buttonFor = (key) => [...$("controls").querySelectorAll("[data-key]")].find((it) => it.dataset.key === key);

export const searchesAsYouType = () => !$("filter").hidden && !$("choices").querySelector("[data-key]");

/** `ticks` are the tags that are on, where an item may have several. */
export function showChoices({ classes, class_numbers: numbers, suggestions = [] }, isEnabled, onChoose, ticks) {
  const stored = recall("class-keys") ?? {}; // By number, so that a class keeps its key under a new name.
  const before = Object.fromEntries(classes.flatMap((name, place) => (stored[numbers[place]] ? [[name, stored[numbers[place]]]] : [])));
  const assigned = keysFor(classes, before);
  if (classes.some((name) => Object.hasOwn(before, name) && before[name] !== assigned.keys.get(name))) {
    notify("The classes have changed, and so have their keys.");
  }
  remember("class-keys", Object.fromEntries(classes.map((name, place) => [numbers[place], assigned.keys.get(name)])));

  const choice = (name, key) => {
    const parts = [key && element("kbd", { ariaHidden: "true" }, key), className(name)];
    const made = element("button", { value: name, onclick: () => onChoose(name) }, ...parts);
    if (key) made.dataset.key = key;
    return made;
  };
  const hasMany = classes.length > MANY;
  redraw($("choices"), [classes, [...assigned.keys]], () => classes.map((name) => choice(name, assigned.keys.get(name))));
  redraw($("suggestions"), [suggestions, assigned.suggestions], () =>
    suggestions.length
      ? suggestions.map((name, place) => choice(name, assigned.suggestions[place]))
      : [element("p", { className: "hint" }, "No suggestions for this one.")],
  );
  $("choices").classList.toggle("many", hasMany);
  $("suggestions").hidden = $("filter").hidden = !hasMany;
  $("filter").placeholder = searchesAsYouType() ? "Type to find a class" : "Find a class: /";
  for (const button of $("controls").querySelectorAll(".choices button")) {
    button.disabled = !isEnabled;
    if (ticks) button.ariaPressed = String(ticks.includes(button.value));
  }
}
