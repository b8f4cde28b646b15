// Revalidate the published files and their listings, whatever max-age the host gives them.

import { BASE_URL } from "./jupyterlab.js";

const PREFIXES = [`${BASE_URL}files/`, `${BASE_URL}api/contents/`];

export function bypassHttpCache() {
  const fetch = window.fetch.bind(window);
  window.fetch = (resource, options) => {
    const url = new URL(resource.url ?? resource, location.href).href;
    if (!PREFIXES.some((prefix) => url.startsWith(prefix))) return fetch(resource, options);
    // JupyterLite fetches the published file even to open a stored copy, and fails on a rejection.
    return fetch(resource, { ...options, cache: "no-cache" })
      .catch(() => fetch(resource, { ...options, cache: "force-cache" }))
      .catch(() => Response.error());
  };
}
