import { call, query, request } from "./api.js";
import { THINKING_MS } from "./documents.js";
import { $, element, number, table } from "./dom.js";
import { attempt, notify, refuse } from "./notices.js";
import { session } from "./session.js";

const LARGEST_MB = 45;

export async function showFiles() {
  $("added").replaceChildren();
  $("shares-download").hidden = session.about.goal !== "share";
  const { counts, lines, classes } = await call("screening", { slowMs: THINKING_MS });
  const subsets = [["Every row", ""], ["The labelled", "labelled"], ["The flagged", "flagged"], ...classes.map((name) => [`Only ${name}`, name])];
  $("only").replaceChildren(...subsets.map((it) => new Option(...it)));
  $("prisma").hidden = !counts.length;
  $("prisma-counts").replaceChildren(table([], counts.map(([name, count]) => [name, number(count)])), ...lines.map((line) => element("p", {}, line)));
}

async function download(name) {
  const [what, format] = name.split(".");
  notify("Preparing the file…");
  const reply = await request(query("export", format === "aal" ? { what } : { what, format, only: what === "labels" ? $("only").value : "" }));
  const href = URL.createObjectURL(await reply.blob());
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
  const note = decodeURIComponent(reply.headers.get("X-Note") ?? "");
  (note && what !== "shares" ? refuse : notify)(note);
}

function base64Of(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.slice(reader.result.lastIndexOf(",") + 1));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

async function upload() {
  const [file] = $("upload").files;
  $("added").replaceChildren();
  try {
    if (file.size > LARGEST_MB * 1e6) throw new Error(`The page takes up to ${LARGEST_MB} MB. Use the add command.`);
    notify(`Reading ${file.name}…`);
    const body = { name: file.name, content: await base64Of(file) };
    const { message, notes } = await (await request("items/file", { body })).json();
    $("added").append(element("p", {}, element("strong", {}, message)), ...notes.map((note) => element("p", { className: "hint" }, note)));
    notify(null);
  } finally {
    $("upload").value = "";
  }
}

for (const button of $("downloads").querySelectorAll("button")) button.onclick = () => attempt(() => download(button.value));
$("upload").onchange = () => attempt(upload);
