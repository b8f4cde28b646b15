// The page's side of service-worker.js.

// Resolves when the service worker will see this page's further requests, or cannot be had.
export const cacheReady = registerServiceWorker();

async function registerServiceWorker() {
  try {
    const { serviceWorker } = navigator, isControlled = Boolean(serviceWorker.controller);
    const registered = serviceWorker.register(new URL("../service-worker.js", import.meta.url));
    if (isControlled) return void registered.catch(console.warn);
    await registered;
    const { active } = await serviceWorker.ready;
    active.postMessage([location.href]);
    new PerformanceObserver((list) => {
      const bypassed = list.getEntries().filter((entry) => !entry.workerStart);
      active.postMessage(bypassed.map((entry) => entry.name));
    }).observe({ type: "resource", buffered: true });
  } catch (error) {
    console.warn("This page will not work offline.", error); // as over plain HTTP
  }
}
