import { storageKey } from "./api.js";

/** The seconds for which a question has been in view. They are stored, so that a reload neither loses nor repeats them. */
export class Clock {
  #query = null;
  #banked = 0;
  #since = null;

  get seconds() {
    return this.#banked + (this.#since === null ? 0 : (performance.now() - this.#since) / 1000);
  }

  /** Follows this question, and runs or stands still. */
  set(query, running) {
    this.save();
    this.#banked = Math.max(query === this.#query ? this.seconds : 0, this.#stored()[query] ?? 0);
    this.#query = query;
    this.#since = running ? performance.now() : null;
  }

  save() {
    if (this.#query === null) return;
    const stored = this.#stored();
    stored[this.#query] = Math.max(this.seconds, stored[this.#query] ?? 0);
    const latest = Object.entries(stored).slice(-20);
    localStorage.setItem(storageKey("clock"), JSON.stringify(Object.fromEntries(latest)));
  }

  #stored() {
    return JSON.parse(localStorage.getItem(storageKey("clock")) ?? "{}");
  }
}
