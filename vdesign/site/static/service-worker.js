// Keeps the site for use offline. `SITE` is written above this, so each publication replaces it.

const home = new URL(".", location);
const store = () => caches.open(`vdesign ${home.pathname}`);
const address = (path) => new URL(path, home).href;
const isRuntime = (url) => url.startsWith(address("runtime/"));
const PATIENCE = 4000; // ms, before a poor connection counts as none

addEventListener("install", (event) => event.waitUntil(refresh()));
addEventListener("activate", (event) => event.waitUntil(clients.claim()));

// The compiler is large, so it is kept only for those who have used it.
async function refresh() {
  const cache = await store();
  const old = (await cache.keys()).map((request) => request.url);
  const wasUsed = (url) => old.some((each) => each.endsWith(url.slice(url.lastIndexOf("/"))));
  const runtime = SITE.runtime.map(address);
  const pages = SITE.pages.map(address);
  const wanted = [...pages, ...runtime.filter((url) => wasUsed(url) && !old.includes(url))];
  const keep = async () => {
    for (let url; (url = wanted.pop()); ) {
      const response = await fetch(url, { cache: "no-cache" });
      if (!response.ok) throw new Error(`${url}: ${response.status}`);
      // Some hosts redirect index.html to its folder, and a page may not come from a redirect.
      await cache.put(url, new Response(await response.blob(), response));
    }
  };
  await Promise.all(Array.from({ length: 4 }, keep));
  const current = new Set([...pages, ...runtime]);
  await Promise.all(old.filter((url) => !current.has(url)).map((url) => cache.delete(url)));
  await skipWaiting();
}

addEventListener("fetch", (event) => {
  const url = event.request.url.replace(/[?#].*/, "").replace(/\/$/, "/index.html");
  if (event.request.method === "GET" && url.startsWith(home.href)) event.respondWith(respond(url, event.request));
});

// A runtime file is named by its content. Anything else may have been published again.
async function respond(url, request) {
  const kept = await (await store()).match(url);
  if (!kept) return fetch(request);
  if (isRuntime(url)) return kept;
  const fresh = fetch(request.url, { cache: "no-cache", redirect: request.redirect }).catch(() => kept);
  return Promise.race([fresh, new Promise((resolve) => setTimeout(resolve, PATIENCE, kept))]);
}
