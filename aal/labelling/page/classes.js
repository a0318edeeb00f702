import { call } from "./api.js";
import { $, element, notify } from "./dom.js";

let listed = "";

/** A list that has the keyboard is left alone, so that nothing typed is lost. */
export function showDescriptions(descriptions) {
  $("descriptions-panel").hidden = !descriptions;
  const wanted = JSON.stringify(descriptions);
  if (!descriptions || wanted === listed || $("descriptions").contains(document.activeElement)) return;
  listed = wanted;
  const shown = [...$("descriptions").children].map((label) => [label.firstChild.textContent, label.lastChild.value.trim()]);
  if (JSON.stringify(shown) === wanted) return; // Its own edit has come back, and "Saved" should stay.
  $("descriptions").replaceChildren(...descriptions.map(entry));
}

function entry([name, description]) {
  const status = element("small", { role: "status" });
  const input = element("input", { value: description, dir: "auto", maxLength: 2000, placeholder: "What belongs here" });
  input.oninput = () => (status.textContent = "");
  input.onkeydown = (event) => {
    if (["Enter", "Escape"].includes(event.key)) input.blur();
  };
  input.onchange = () =>
    call("classes/describe", { name, description: input.value }).then(
      () => (status.textContent = "Saved"),
      (error) => notify(error.message),
    );
  return element("label", {}, element("bdi", {}, name), status, input);
}
