// All traffic between the page and the compiler, here in a worker. It stands in for the served
// workbench's module of this name.

export class Unreachable extends Error {}

class Compiler {
  #worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  #waiting = new Map();
  #asked = 0;
  isStopped = false;

  constructor() {
    this.#worker.onerror = () => this.stop(new Error("This browser cannot run the compiler."));
    this.#worker.onmessage = ({ data: { id, loaded, progress, refusal, result } }) => {
      if (loaded !== undefined) return showLoading(loaded);
      const asker = this.#waiting.get(id);
      if (progress !== undefined) return asker.onProgress(progress);
      this.#waiting.delete(id);
      showLoading(null, this.#asked === 1 && refusal);
      if (refusal) asker.reject(new Error(refusal));
      else asker.resolve(withBytes(result));
    };
  }

  ask(name, request, onProgress = () => {}) {
    const id = ++this.#asked;
    this.#worker.postMessage({ id, name, request: JSON.parse(JSON.stringify(request)) });
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject, onProgress }));
  }

  stop(reason) {
    this.isStopped = true;
    this.#worker.terminate();
    showLoading(null, this.#asked === 1 && reason.name === "Error" && reason.message);
    for (const { reject } of this.#waiting.values()) reject(reason);
  }
}

const editing = new Compiler();
let background = null;

// Rejects with an Error whose message says why the request was refused.
export const ask = (name, request = {}) => editing.ask(name, request);

// Slow work has a worker of its own, so it holds up no edit, and aborting `signal` can end it.
export async function job(name, request, signal, onProgress) {
  if (name === "download") return ask(name, request);
  signal?.throwIfAborted();
  if (!background || background.isStopped) background = new Compiler();
  const compiler = background;
  const abort = () => compiler.stop(signal.reason);
  signal?.addEventListener("abort", abort);
  return compiler.ask(name, request, onProgress).finally(() => signal?.removeEventListener("abort", abort));
}

function withBytes(result) {
  if (typeof result.content !== "string") return result;
  return { ...result, content: Uint8Array.from(atob(result.content), (byte) => byte.charCodeAt(0)) };
}

// `part` is how much has been fetched, or null once the compiler has answered.
function showLoading(part, failure) {
  const notice = document.getElementById("loading");
  const [words, bar] = notice.children;
  notice.hidden = part === null && !failure;
  bar.hidden = Boolean(failure);
  words.textContent = failure || (part < 1 ? "Loading the compiler…" : "Starting the compiler…");
  if (part < 1) bar.value = part;
  else bar.removeAttribute("value");
}
