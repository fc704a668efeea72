// All traffic between the page and the compiler, here in a worker. It stands in for the served
// workbench's module of this name.

export class Unreachable extends Error {}

class Compiler {
  #worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  #waiting = new Map();
  #asked = 0;
  #failure = null;

  constructor() {
    this.#worker.onerror = () => this.stop(new Error("This browser cannot run the compiler."));
    this.#worker.onmessage = ({ data: { id, loaded, progress, refusal, result } }) => {
      if (loaded !== undefined) return showLoading(loaded);
      const asker = this.#waiting.get(id);
      if (progress !== undefined) return asker.onProgress(progress);
      this.#waiting.delete(id);
      showLoading(null);
      if (refusal) asker.reject(new Error(refusal));
      else asker.resolve(withBytes(result));
    };
  }

  ask(name, request, onProgress = () => {}) {
    if (this.#failure) return Promise.reject(this.#failure);
    const id = ++this.#asked;
    this.#worker.postMessage({ id, name, request: JSON.parse(JSON.stringify(request)) });
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject, onProgress }));
  }

  stop(reason) {
    this.#failure = reason;
    this.#worker.terminate();
    showLoading(null);
    for (const { reject } of this.#waiting.values()) reject(reason);
  }
}

const editing = new Compiler();
let idle = null; // the worker of the last job that succeeded

// Rejects with an Error whose message says why the request was refused.
export const ask = (name, request = {}) => editing.ask(name, request);

// Each job has a worker to itself, so it holds up no edit, and aborting `signal` ends it alone.
export async function job(name, request, signal, onProgress) {
  signal?.throwIfAborted();
  const compiler = idle ?? new Compiler();
  idle = null;
  const abort = () => compiler.stop(signal.reason);
  signal?.addEventListener("abort", abort);
  try {
    const result = await compiler.ask(name, request, onProgress);
    if (idle) compiler.stop();
    else idle = compiler;
    return result;
  } catch (error) {
    compiler.stop(error);
    throw error;
  } finally {
    signal?.removeEventListener("abort", abort);
  }
}

function withBytes(result) {
  if (typeof result.content !== "string") return result;
  return { ...result, content: Uint8Array.from(atob(result.content), (byte) => byte.charCodeAt(0)) };
}

// `part` is how much has been fetched, or null once the compiler has answered.
function showLoading(part) {
  const notice = document.getElementById("loading");
  const [words, bar] = notice.children;
  notice.hidden = part === null;
  words.textContent = part < 1 ? "Loading the compiler…" : "Starting the compiler…";
  if (part < 1) bar.value = part;
  else bar.removeAttribute("value");
}
