// Runs trace.py in Pyodide, under Node: node trace.cjs PYODIDE_DIRECTORY ROOT_DIRECTORY
// ROOT_DIRECTORY has the unpacked packages, at the paths that they have in the browser.
const fs = require("node:fs"), path = require("node:path");
const [indexURL, rootDirectory] = process.argv.slice(2);

async function main() {
  const { loadPyodide } = require(path.join(indexURL, "pyodide.js"));
  // A fixed hash seed makes the output reproducible, so a rebuild keeps the bundles' addresses.
  // Column numbers, which only put carets in tracebacks, would make the bytecode a fifth larger.
  const env = { PYTHONHASHSEED: "0", PYTHONNODEBUGRANGES: "1" };
  const pyodide = await loadPyodide({ indexURL, env });
  const { FS } = pyodide, openedPaths = new Set(), open = FS.open;
  for (const directory of ["/lib/python3.12", "/usr/lib", "/output"]) {
    FS.mkdirTree(directory);
    FS.mount(FS.filesystems.NODEFS, { root: path.join(rootDirectory, directory) }, directory);
  }
  FS.mkdirTree("/usr/share"); // as python.js does
  FS.symlink("/lib/python3.12/site-packages/pytz/zoneinfo", "/usr/share/zoneinfo");
  FS.open = (...parameters) => {
    const stream = open(...parameters);
    if (FS.isFile(stream.node.mode)) openedPaths.add(stream.path);
    return stream;
  };
  pyodide._module.locateFile = (name) => {
    openedPaths.add(`/usr/lib/${name}`);
    return path.join(rootDirectory, "usr/lib", name);
  };
  pyodide.runPython(fs.readFileSync(path.join(__dirname, "trace.py"), "utf8"));
  pyodide.globals.get("trace_workloads")(openedPaths);
}

main().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
