// Register JupyterLite's service worker, which gives the kernel its files, before JupyterLite does.
//
// If a worker already controls the page, JupyterLite 0.6 takes it for its own, even one of a wider
// scope. Unless localStorage has that worker's version, it also unregisters every worker of the
// origin, including those of other courses.

import { BASE_URL, PageConfig } from "./jupyterlab.js";

export async function registerServiceWorker() {
  const { serviceWorker } = navigator;
  if (!serviceWorker) return;
  const url = `${BASE_URL}service-worker.js?enableCache=false`;
  for (const scriptUrl of [url, serviceWorker.controller?.scriptURL ?? url]) {
    localStorage.setItem(`${scriptUrl}-version`, PageConfig.getOption("appVersion"));
  }
  const registration = await serviceWorker.register(url);
  const worker = registration.active ?? registration.waiting ?? registration.installing;
  while (!["activated", "redundant"].includes(worker.state)) {
    await new Promise((resolve) => worker.addEventListener("statechange", resolve, { once: true }));
  }
}
