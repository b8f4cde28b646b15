// Caches what a student has visited, for speed and for use offline. The build defines CONFIG.
// Content under its `immutableUrls` never changes. Any other file is fetched from the host whenever
// that is possible, so that corrections arrive.
const SITE_URL = new URL(CONFIG.rootUrl, location).href, CACHE_NAME = `slrlab ${SITE_URL}`;
const NETWORK_TIMEOUT_MS = 4000; // after which a cached copy is used
const immutablePrefixes = CONFIG.immutableUrls.map((url) => new URL(url, SITE_URL).href);
// JupyterLite handles its own requests and notebooks. A custom explorer needs the data files.
const UNCACHED_PATH_PATTERN = /^(lite\/(?!files\/)|api\/)|\.ipynb(\?|$)/;

const isImmutable = (url) => immutablePrefixes.some((prefix) => url.startsWith(prefix));
const isCacheable = (url) =>
  isImmutable(url) ||
  (url.startsWith(SITE_URL) && !UNCACHED_PATH_PATTERN.test(url.slice(SITE_URL.length)));
const getCacheKey = (url) => url.replace(/[?#].*/, "").replace(/\/$/, "/index.html");

async function fetchWithCache(request, event) {
  const cache = await caches.open(CACHE_NAME), key = getCacheKey(request.url);
  const cached = await cache.match(key);
  if (cached && isImmutable(key)) return cached;
  // A request by URL uses CORS, so the status of a CDN's response is known.
  const fetched = isImmutable(key) ? fetch(request.url) : fetch(request, { cache: "no-cache" });
  const stored = fetched.then((response) =>
    response.status === 200 ? cache.put(key, response.clone()) : cache.delete(key));
  event.waitUntil(stored.catch(() => {})); // offline, or out of storage
  if (!cached) return fetched;
  const timeout = new Promise((resolve) => setTimeout(resolve, NETWORK_TIMEOUT_MS, cached));
  return Promise.race([fetched, timeout]).catch(() => cached);
}

async function deleteOldBundles() {
  const cache = await caches.open(CACHE_NAME);
  for (const { url } of await cache.keys())
    if (url.startsWith(`${SITE_URL}python/`) && !isImmutable(url)) await cache.delete(url);
}

addEventListener("install", () => skipWaiting());
addEventListener("activate", (event) => event.waitUntil(clients.claim().then(deleteOldBundles)));
addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method === "GET" && isCacheable(request.url))
    event.respondWith(fetchWithCache(request, event));
});
// A page lists the files that it loaded before this worker started.
addEventListener("message", (event) => {
  const urls = event.data.filter(isCacheable);
  const responses = urls.map((url) => fetchWithCache(new Request(url), event));
  event.waitUntil(Promise.allSettled(responses));
});
