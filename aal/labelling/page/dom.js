// Everything reaches the page as text nodes, never as markup.

export const $ = (id) => document.getElementById(id);

export const percent = (share) => `${Math.round(100 * share)}%`;

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export function notify(message) {
  $("notice").textContent = message ?? "";
  $("notice").hidden = !message;
}

/** Resolves to what was typed, or to null. */
export function askFor(label, value = "") {
  $("prompt-label").textContent = label;
  $("prompt-value").value = value;
  $("prompt").returnValue = "";
  $("prompt").showModal();
  return new Promise((resolve) => {
    $("prompt").onclose = () => resolve($("prompt").returnValue ? $("prompt-value").value.trim() : null);
  });
}
