import { trouble } from "./notices.js";
import { session } from "./session.js";

const RETRY_MS = 1000;
const SLOW_MS = 4000;
const GIVE_UP_MS = 45000;
const UNREACHABLE = "The server cannot be reached.";

/** The server understood, and said no. Trying again would not help. */
export class Refusal extends Error {}

export async function request(path, { body, annotator = session.annotator, id = "", signal } = {}) {
  const headers = { "X-Annotator": encodeURIComponent(annotator), "X-Workspace": session.about.id, "X-Request": id };
  if (session.token) headers.Authorization = `Bearer ${session.token}`;
  if (body) headers["Content-Type"] = "application/json";
  const options = { method: body ? "POST" : "GET", headers, body: JSON.stringify(body), signal };
  const reply = await fetch(`api/${path}`, options).catch(() => Promise.reject(new Error(UNREACHABLE)));
  if (reply.ok) return reply;
  const isDown = [502, 503, 504].includes(reply.status);
  const { error = isDown ? UNREACHABLE : `The server or a proxy said ${reply.status} ${reply.statusText}.` } = await reply.json().catch(() => ({}));
  // A missing token or a proxy can be put right, and the call must then go through.
  throw reply.status < 500 && ![401, 403].includes(reply.status) ? new Refusal(error) : new Error(error);
}

/** Tries until the server takes or refuses the call, and says meanwhile what is wrong. Every call is safe to repeat. */
export async function call(path, { promise = "Trying again.", slowMs = SLOW_MS, ...options } = {}) {
  const self = Symbol();
  try {
    while (true) {
      const slow = setTimeout(() => trouble(self, `The server is not answering. ${promise}`), slowMs);
      try {
        return await (await request(path, { ...options, signal: AbortSignal.timeout(GIVE_UP_MS + slowMs) })).json();
      } catch (error) {
        if (error instanceof Refusal) throw error;
        trouble(self, `${error.message} ${promise}`);
      } finally {
        clearTimeout(slow);
      }
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  } finally {
    trouble(self, null);
  }
}

export function query(path, values) {
  return `${path}?${new URLSearchParams(Object.entries(values).filter(([, value]) => value !== ""))}`;
}
