// Runs web.py in Pyodide, off the main thread, so that the page stays responsive.
let pyodide, webHost, urls;
const SILENT = { messageCallback() {} };
const STARTUP_MESSAGES = ["Fetching Python…", "Starting Python…", "Nearly there…"];

function reportProgress(step) {
  const message = `This picture will come alive. ${STARTUP_MESSAGES[step]}`;
  postMessage({ message, progress: (step + 0.5) / STARTUP_MESSAGES.length });
}

async function fetchBytes(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} returned status ${response.status}.`);
  return response.arrayBuffer();
}

// `urls.loader` is the site's python.js. `bundles` are those that only some explorers need. They
// download while Python imports, and are then cached even if the reader never scrolls that far.
async function startPyodide({ runtimeUrls, bundles }) {
  urls = runtimeUrls;
  reportProgress(0);
  importScripts(urls.loader);
  const indexURL = new URL(".", urls.loader).href;
  pyodide = await loadPyodide({ indexURL, bundles: ["explorers"], env: { MPLBACKEND: "agg" } });
  Promise.allSettled(bundles.map(pyodide.loadBundle));
  reportProgress(1);
  pyodide.pyimport("pandas");
  reportProgress(2);
  webHost = pyodide.pyimport("slrlab.explore.hosts.web");
  pyodide.runPython("import gc; gc.freeze()");
  postMessage({ ready: true });
}

// A custom explorer is created by running its lesson, which needs the lesson's packages and files.
async function loadLessonDependencies({ files, cells }) {
  for (const name of files) {
    const url = urls.files + name.split("/").map(encodeURIComponent).join("/");
    pyodide.FS.mkdirTree(`${pyodide.FS.cwd()}/${name}`.replace(/\/[^/]*$/, ""));
    pyodide.FS.writeFile(name, new Uint8Array(await fetchBytes(url)));
  }
  for (const cell of cells) await pyodide.loadPackagesFromImports(cell, SILENT);
}

async function handleEvent({ id, event }) {
  const [type, spec] = event;
  if (type === "open") {
    await Promise.all(spec.bundles.map(pyodide.loadBundle));
    if (spec.cells) await loadLessonDependencies(spec);
  }
  postMessage({ id, view: webHost.handle_event(id, JSON.stringify(event)) });
}

onmessage = ({ data }) =>
  (data.event ? handleEvent : startPyodide)(data).catch((error) => {
    console.error(error);
    postMessage({ id: data.id, error: true });
  });
