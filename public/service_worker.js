// Keeps one whole release on the device, for when the server cannot be reached.
//
// The server always comes first, so a new release shows at the next visit. Nothing is stored in
// passing: files are fetched for the cache on purpose and checked, so it never mixes two releases.
// src/web/runtime/service_worker.rs is the page's side.

// scripts/write_worker.sh puts these above: the release's id, and each file's SHA-256 by its path.
/* global RELEASE, FILES */

// Several copies of the page may share a host.
const FAMILY = `reasonscope ${self.registration.scope} `;
const CACHE = FAMILY + RELEASE;
const PAGE = "index.html";
/** A classroom network may neither answer nor fail. */
const PATIENCE_MS = 4000;

/** A teacher may change these, or add to them, on a site that is already built. */
const LESSONS = "lessons/";

// A tab that was opened from the cache goes on using it. That is noted in the cache, since the browser may
// stop this worker at any time.
/** @param {string} id */
const noteOfflineTab = async (id) => (await caches.open(CACHE)).put(`offline-tabs/${id}`, new Response());
/** @param {string} id */
const isOfflineTab = (id) => caches.match(`offline-tabs/${id}`, { cacheName: CACHE });

/** @param {string} path */
const weightsName = (path) => path.match(/^weights\/(.+)\.safetensors$/)?.[1];
const WEIGHTS = Object.keys(FILES).filter(weightsName);

/**
 * A host may rewrite text on its way out, so only weights are held to their hash. The other files
 * that change with the code have a hash in their name.
 * @param {string} path
 * @param {Response} response
 */
async function belongsToRelease(path, response) {
  if (weightsName(path)) {
    const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", await response.arrayBuffer()));
    return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("") === FILES[path];
  }
  if (path !== PAGE) return !response.headers.get("content-type")?.includes("text/html");
  const html = await response.text();
  return Object.keys(FILES).every((file) => !/\.(wasm|css)$/.test(file) || html.includes(file));
}

/** @param {string} path */
async function keep(path) {
  if (!(await caches.match(path, { cacheName: CACHE }))) await refresh(path);
}

/** @param {string} path */
async function refresh(path) {
  // Some hosts redirect index.html to the folder, and a redirected response cannot open a tab.
  const response = await fetch(path === PAGE ? "./" : path, { cache: "no-cache" });
  if (!response.ok) throw new Error(`the server answered ${response.status} for ${path}`);
  if (!(await belongsToRelease(path, response.clone()))) throw new Error(`the server has another ${path}`);
  await (await caches.open(CACHE)).put(path, response);
}

/** Those that the server lists now. One that cannot be had keeps its earlier copy, if it has one. */
async function keepLessons() {
  await refresh(`${LESSONS}index.txt`);
  const index = await (await caches.match(`${LESSONS}index.txt`, { cacheName: CACHE })).text();
  const names = index.split("\n").map((line) => line.trim()).filter(Boolean);
  await Promise.allSettled(names.map((name) => refresh(`${LESSONS}${name}.md`)));
}

/** @param {MultiCacheQueryOptions} [where] In any release, unless this names one. */
async function keptWeights(where) {
  const responses = await Promise.all(WEIGHTS.map((path) => caches.match(path, where)));
  return WEIGHTS.filter((_, index) => responses[index]);
}

// If anything fails here, the release before stays whole and in charge.
async function install() {
  const page = Object.keys(FILES).filter((path) => !weightsName(path));
  await Promise.all([...page, ...(await keptWeights())].map(keep));
  await self.skipWaiting();
}

async function activate() {
  const outdated = (await caches.keys()).filter((name) => name.startsWith(FAMILY) && name !== CACHE);
  await Promise.all(outdated.map((name) => caches.delete(name)));
  await self.clients.claim();
}

/** @param {ExtendableMessageEvent} event Its data names the weights to keep. */
async function keepWeights({ data: names, source }) {
  const results = await Promise.allSettled(WEIGHTS.filter((path) => names.includes(weightsName(path))).map(keep));
  await keepLessons().catch(() => {});
  const failure = results.find((result) => result.status === "rejected")?.reason.message;
  const kept = (await keptWeights({ cacheName: CACHE })).map(weightsName);
  source?.postMessage(JSON.stringify({ kept, failure }));
}

/**
 * @param {FetchEvent} event
 * @param {string} path
 */
async function respond({ request, clientId, resultingClientId }, path) {
  const kept = await caches.match(path, { cacheName: CACHE });
  if (!kept) return fetch(request);
  if (path !== PAGE && (await isOfflineTab(clientId))) {
    // A tab's worker has an id of its own.
    if (resultingClientId) await noteOfflineTab(resultingClientId);
    return kept;
  }

  const attempts = [fetch(request).catch(() => undefined)];
  if (path === PAGE) attempts.push(new Promise((giveUp) => setTimeout(giveUp, PATIENCE_MS)));
  const response = await Promise.race(attempts);
  if (response && response.status < 400) return response;
  if (path === PAGE) await noteOfflineTab(resultingClientId);
  return kept;
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("message", (event) => event.waitUntil(keepWeights(event)));
self.addEventListener("fetch", (event) => {
  const { scope } = self.registration;
  const [address] = event.request.url.split(/[?#]/);
  const path = decodeURI(address.slice(scope.length)) || PAGE;
  if (address.startsWith(scope) && (Object.hasOwn(FILES, path) || path.startsWith(LESSONS))) event.respondWith(respond(event, path));
});
