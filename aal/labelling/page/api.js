import { notify } from "./dom.js";

const RETRY_MS = 1000;

const offered = new URLSearchParams(location.hash.slice(1)).get("token");
if (offered) {
  localStorage.setItem("aal:token", offered);
  history.replaceState(null, "", location.pathname);
}

export const session = {
  token: localStorage.getItem("aal:token"),
  annotator: localStorage.getItem("aal:annotator") ?? "",
  workspace: "",
};

/** The server understood, and said no. Trying again would not help. */
export class Refusal extends Error {}

export async function request(path, body) {
  const headers = { "X-Annotator": encodeURIComponent(session.annotator), "X-Workspace": session.workspace };
  if (session.token) headers.Authorization = `Bearer ${session.token}`;
  if (body) headers["Content-Type"] = "application/json";
  const reply = await fetch(`api/${path}`, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) });
  if (reply.ok) return reply;
  const { error = reply.statusText } = await reply.json().catch(() => ({}));
  throw reply.status < 500 && reply.status !== 401 ? new Refusal(error) : new Error(error);
}

/** Tries until the server takes or refuses the call. Every call is safe to repeat. */
export async function call(path, body) {
  for (let failures = 0; ; failures++) {
    try {
      const reply = await (await request(path, body)).json();
      if (failures) notify(null);
      return reply;
    } catch (error) {
      if (error instanceof Refusal) throw error;
      const cause = error instanceof TypeError ? "The server cannot be reached." : error.message;
      notify(`${cause} ${body ? "Your answer is kept here, and will be sent again." : "Trying again."}`);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

export const storageKey = (name) => `aal:${session.workspace}:${session.annotator}:${name}`;

/** The answer outlives a reload or a closed tab until the server has it. */
export async function sendAnswer(answer) {
  localStorage.setItem(storageKey("unsent"), JSON.stringify(answer));
  try {
    await call("answer", answer);
  } finally {
    localStorage.removeItem(storageKey("unsent"));
  }
}

export async function sendUnsent() {
  const unsent = localStorage.getItem(storageKey("unsent"));
  if (unsent) await sendAnswer(JSON.parse(unsent));
}
