// Who is at this browser, and what it remembers.

export const randomId = (bytes) =>
  Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) => byte.toString(16).padStart(2, "0")).join("");

export const session = {
  about: { id: "" },

  get token() {
    return localStorage.getItem("aal:token");
  },

  /** Each browser is a person of its own, also before it has a name. */
  get annotator() {
    if (!localStorage.getItem("aal:annotator")) localStorage.setItem("aal:annotator", `guest-${randomId(3)}`);
    return localStorage.getItem("aal:annotator");
  },

  set annotator(name) {
    localStorage.setItem("aal:annotator", name);
  },

  get isGuest() {
    return /^guest-[0-9a-f]{6}$/.test(this.annotator);
  },
};

export function takeToken() {
  const offered = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!offered) return;
  localStorage.setItem("aal:token", offered);
  history.replaceState(null, "", location.pathname);
}

export const storageKey = (name) => `aal:${session.about.id}:${name}`;

export const recall = (name) => JSON.parse(localStorage.getItem(storageKey(name)));

export const remember = (name, value) => localStorage.setItem(storageKey(name), JSON.stringify(value));
