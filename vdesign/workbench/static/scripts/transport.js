// All traffic between the page and the compiler, here over HTTP to `vdesign serve`.
// A page that is hosted another way replaces this module, and no other.

// The compiler cannot be reached for now. The page keeps what it wanted to ask, and tries again.
export class Unreachable extends Error {}

const STOPPED = `The workbench has stopped. To go on, run \`vdesign serve --port ${location.port || 80}\` again.`;
const UNKNOWN = "Open the address that `vdesign serve` printed. It is new at each start.";
const TOKEN = "vdesign:token";

// The secret leaves the address bar. Once it has worked, this browser's other tabs use it too.
let offered = new URLSearchParams(location.search).get("token");
if (offered) history.replaceState(null, "", location.pathname + location.hash);

// Rejects with Unreachable, or with an Error whose message says why the request was refused.
export async function ask(name, request = {}) {
  const response = await send(name, request);
  return response.json().catch(() => Promise.reject(new Unreachable(STOPPED)));
}

// Ask for something slow. Aborting `signal` ends the work. A file's `content` is a Uint8Array.
export async function job(name, request, signal, onProgress = () => {}) {
  const response = await send(`jobs/${name}`, request, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done;) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    for (const message of lines.map((line) => JSON.parse(line, withBytes))) {
      if (message.refusal) throw new Error(message.refusal);
      if (message.result) return message.result;
      onProgress(message.progress);
    }
  }
  throw new Error("That stopped before it was done. The window that runs vdesign may say why.");
}

const withBytes = (key, value) =>
  key === "content" ? Uint8Array.from(atob(value), (byte) => byte.charCodeAt(0)) : value;

async function send(route, request, signal) {
  const token = offered ?? localStorage.getItem(TOKEN);
  const headers = { Authorization: `Bearer ${encodeURIComponent(token)}` };
  const post = { method: "POST", headers, body: JSON.stringify(request), signal };
  const response = await fetch(`api/${route}`, post).catch((error) => {
    throw signal?.aborted ? error : new Unreachable(STOPPED);
  });
  if (response.status === 503) throw new Unreachable(STOPPED);
  if (response.status === 401) {
    if (token !== offered || !offered) throw new Unreachable(UNKNOWN);
    offered = null;
    return send(route, request, signal);
  }
  if (offered) remember(offered);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

function remember(token) {
  try {
    localStorage.setItem(TOKEN, token);
    offered = null;
  } catch {} // The store is full, so this tab goes on offering it.
}
