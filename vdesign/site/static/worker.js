// The compiler, in a worker. It is sent {id, name, request}, and sends back {id, result} or
// {id, refusal}, after any number of {id, progress} and {loaded}.

import site from "./manifest.js";

const PACKAGES = "/packages";
const address = (name) => new URL(`../../${site.files[name].path}`, import.meta.url).href;
const plainFetch = self.fetch.bind(self);
const store = self.caches?.open(`vdesign ${new URL("../../", import.meta.url).pathname}`).catch(() => {});

// Fetch some of the runtime's files with one progress bar, and keep them for use offline.
async function download(names) {
  const total = names.reduce((sum, name) => sum + site.files[name].size, 0);
  let done = 0;
  const one = async (name) => {
    const response = await plainFetch(address(name));
    if (!response.ok) throw new Error(`${name} is missing. The site may have changed: please reload.`);
    const count = (chunk, stream) => {
      postMessage({ loaded: (done += chunk.length) / total });
      stream.enqueue(chunk);
    };
    const counted = response.body.pipeThrough(new TransformStream({ transform: count }));
    const bytes = await new Response(counted).arrayBuffer();
    await (await store)?.put(address(name), typed(name, bytes)).catch(() => {});
    return [name, bytes];
  };
  return Object.fromEntries(await Promise.all(names.map(one)));
}

// Not every host knows the type of WebAssembly.
function typed(name, bytes) {
  const type = { wasm: "application/wasm", js: "text/javascript" }[name.split(".").pop()];
  return new Response(bytes, { headers: { "Content-Type": type ?? "application/octet-stream" } });
}

async function start() {
  const files = await download(site.at_start);
  const module = (name) => import(URL.createObjectURL(new Blob([files[name]], { type: "text/javascript" })));
  const [loader, machine] = await Promise.all([module("pyodide.js"), module("pyodide.asm.js")]);
  // Pyodide asks for its own files by name, and they are already here.
  self.fetch = async (url) => {
    const name = String(url).split("/").pop();
    return typed(name, files[name]);
  };
  const pyodide = await loader.loadPyodide({
    indexURL: new URL(".", import.meta.url).href,
    createPyodideModule: machine.default,
    env: { PYTHONPATH: `${PACKAGES}:/libraries.zip`, VDESIGN_CACHE: "/cache" },
  });
  self.fetch = plainFetch;
  pyodide.FS.writeFile("/libraries.zip", new Uint8Array(files["libraries.zip"]));
  // Drafts are kept by the campaign's folder, and one host may have several sites.
  const root = `/campaigns/${encodeURIComponent(location.pathname)}`;
  for (const [name, extractDir] of [["vdesign.zip", PACKAGES], ["cache.zip", "/cache"], ["campaign.zip", root]]) {
    pyodide.unpackArchive(files[name], "zip", { extractDir });
  }
  pyodide.runPython("import sys, importlib; sys.path_importer_cache.clear()");
  return { pyodide, answer: pyodide.pyimport("vdesign.workbench.worker").start(root, site.enforce ?? undefined) };
}

const installed = new Set();

async function answered(id, name, request) {
  const { pyodide, answer } = await started;
  for (;;) {
    const reply = JSON.parse(answer(name, JSON.stringify(request), (progress) => postMessage({ id, progress })));
    if (!reply.missing) return reply;
    const archive = site.homes[reply.missing];
    if (!archive || installed.has(archive)) return { refusal: "That needs vdesign installed on a computer." };
    const files = await download([archive]).catch(() => null);
    postMessage({ loaded: 1 });
    if (!files) return { refusal: "That needs a part that is fetched on first use. Try again online." };
    pyodide.unpackArchive(files[archive], "zip", { extractDir: PACKAGES });
    pyodide.runPython("importlib.invalidate_caches()");
    installed.add(archive);
  }
}

function failure(error) {
  console.error(error);
  return { refusal: `The compiler has failed: ${error.type ?? error.message}` };
}

const started = start();
let queue = started.catch(() => {});

// In order, even while one waits for a download.
onmessage = ({ data: { id, name, request } }) => {
  queue = queue
    .then(() => answered(id, name, request))
    .catch(failure)
    .then((reply) => postMessage({ id, ...reply }));
};
