import { recall, remember } from "./session.js";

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
    this.#banked = Math.max(query === this.#query ? this.seconds : 0, recall("clock")?.[query] ?? 0);
    this.#query = query;
    this.#since = running ? performance.now() : null;
  }

  save() {
    if (this.#query === null) return;
    const stored = recall("clock") ?? {};
    stored[this.#query] = Math.max(this.seconds, stored[this.#query] ?? 0);
    remember("clock", Object.fromEntries(Object.entries(stored).slice(-20)));
  }
}

export function face(seconds) {
  const [hours, minutes, rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const two = (value) => String(value).padStart(2, "0");
  return hours ? `${hours}:${two(minutes)}:${two(rest)}` : `${minutes}:${two(rest)}`;
}
