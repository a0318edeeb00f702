// A search box over buttons that have class names as their values. Arrows move among the matches, and Enter takes one.

const STEPS = { ArrowDown: 1, ArrowUp: -1 };
const folded = (text) => text.normalize("NFKC").toLowerCase().replace(/[\s_]+/g, " ").trim();

/** Returns a function that clears the search. `onDone` is for an Enter with nothing sought. */
export function searchable(input, holder, onEscape, onDone = () => {}) {
  const matches = () => [...holder.children].filter((button) => !button.hidden);
  const active = () => holder.querySelector(".active");

  function activate(button) {
    active()?.classList.remove("active");
    button?.classList.add("active");
    button?.scrollIntoView({ block: "nearest" });
  }

  function narrow() {
    const typed = folded(input.value);
    holder.style.minHeight = typed && `${holder.offsetHeight}px`; // Fewer matches must not move the rest of the page.
    for (const button of holder.children) button.hidden = !typed.split(" ").every((word) => folded(button.value).includes(word));
    const best = (test) => matches().find((button) => test(folded(button.value)));
    activate(typed ? (best((name) => name === typed) ?? best((name) => name.startsWith(typed)) ?? matches()[0]) : null);
  }

  input.oninput = narrow;
  input.onkeydown = (event) => {
    if (event.isComposing) return;
    if (event.key in STEPS) {
      const shown = matches();
      activate(active() ? shown.at((shown.indexOf(active()) + STEPS[event.key]) % shown.length) : shown[0]);
    } else if (event.key === "Enter") {
      if (!event.repeat) active() ? active().click() : input.value || onDone();
    } else if (event.key === "Escape") onEscape();
    else return;
    event.preventDefault();
  };
  return () => {
    if (!input.value && !active()) return;
    input.value = "";
    narrow();
    holder.scrollTop = 0;
  };
}
