// Photos are fetched, and not linked, since a link cannot carry the token.
import { query, request } from "./api.js";
import { show } from "./dialogs.js";
import { element } from "./dom.js";

export const CARD = 2000;
export const THUMBNAIL = 400;
const FULL = 4096;

/** Resolves once the photo is on show in `holder`, or the reason why it is not. */
export async function showPhoto(holder, item, size) {
  const image = element("img", { alt: `Photo ${item + 1}` });
  holder.replaceChildren(image);
  try {
    image.src = URL.createObjectURL(await (await request(query("photo", { item, size }))).blob());
    await image.decode().finally(() => URL.revokeObjectURL(image.src));
  } catch (error) {
    image.replaceWith(element("span", { className: "hint" }, error.message));
  }
}

/** A click, or Enter, enlarges it around that point, and the next one shows it whole again. */
export function zoomable(holder) {
  holder.onclick = (event) => {
    const { left, top, width, height } = holder.getBoundingClientRect();
    const [across, down] = event.detail ? [(event.clientX - left) / width, (event.clientY - top) / height] : [0.5, 0.5];
    holder.ariaPressed = String(holder.classList.toggle("zoomed"));
    holder.scrollTo(across * (holder.scrollWidth - width), down * (holder.scrollHeight - height));
  };
  return holder;
}

export function unzoom(holder) {
  holder.classList.remove("zoomed");
  holder.ariaPressed = "false";
}

export function openPhoto(item) {
  const holder = zoomable(element("button", { type: "button", className: "photo whole", ariaLabel: "Zoom", ariaPressed: "false" }));
  showPhoto(holder, item, FULL);
  return show("Click to zoom", [holder], { cancel: "Close" });
}
