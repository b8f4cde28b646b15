// Replaces pyodide.js, in a page's worker and in JupyterLite's kernel. The build defines RUNTIME.
//
// Every file of the course's packages starts as an empty placeholder. Opening one fills it from
// its archive: a bundle of bytecode if the build saw the file in use, or else its package's wheel.
// So Python unpacks and links only what it imports.
//
// `bundles` names the bundles to download while Python starts. `pyodide.loadBundle` adds another.
self.loadPyodide = async ({ indexURL, bundles, packages: _, ...options }) => {
  const resolveUrl = (url) => new URL(url, new URL("..", indexURL)).href;
  const downloads = new Map(), pendingDownloads = {}; // bytes by URL, and promises by bundle

  async function fetchFile(url) {
    const response = await fetch(resolveUrl(url));
    if (!response.ok) throw new Error(`${url} returned status ${response.status}.`);
    return response;
  }

  function downloadBundle(name) {
    const url = RUNTIME.bundles[name];
    return (pendingDownloads[name] ??= fetchFile(url).then(async (response) => {
      downloads.set(url, await response.arrayBuffer());
    }));
  }

  // A worker can block, which an import in progress requires.
  function downloadSynchronously(url) {
    const request = new XMLHttpRequest();
    request.open("GET", resolveUrl(url), false);
    request.responseType = "arraybuffer";
    request.send();
    if (request.status !== 200) throw new Error(`${url} returned status ${request.status}.`);
    return request.response;
  }

  function mountArchive(pyodide, readMember, { url, directory, files }) {
    const { FS, ERRNO_CODES, _module } = pyodide, { MEMFS } = FS.filesystems;
    const fileOperations = MEMFS.ops_table.file.stream;
    let archivePath;

    function fillPlaceholder({ node, isWrite }) {
      if (!isWrite) {
        // Python releases the GIL while it opens a file.
        const gilState = _module._PyGILState_Ensure();
        try {
          if (!archivePath) {
            const bytes = new Uint8Array(downloads.get(url) ?? downloadSynchronously(url));
            archivePath = `/archives/${encodeURIComponent(url.split("/").at(-1))}`;
            FS.writeFile(archivePath, bytes, { canOwn: true });
          }
          const member = FS.getPath(node).slice(directory.length + 1);
          node.contents = readMember(archivePath, member);
          node.usedBytes = node.contents.length;
        } catch (error) {
          console.error(error);
          throw new FS.ErrnoError(ERRNO_CODES.ENETDOWN);
        } finally {
          _module._PyGILState_Release(gilState);
        }
      }
      node.stream_ops = fileOperations;
    }

    const placeholderOperations = { ...fileOperations, open: fillPlaceholder };
    for (const [parentPath, names] of Object.entries(files)) {
      FS.mkdirTree(`/${parentPath}`);
      const parent = FS.lookupPath(`/${parentPath}`).node;
      for (const name of names)
        MEMFS.createNode(parent, name, 0o100666, 0).stream_ops = placeholderOperations;
    }
  }

  function mountPackages(pyodide, index) {
    const readMember = pyodide.runPython(`
      from functools import cache
      from zipfile import ZipFile
      from pyodide.ffi import to_js
      open_archive = cache(ZipFile)
      lambda path, member: to_js(open_archive(path).read(member))`, { globals: pyodide.toPy({}) });
    pyodide.FS.mkdir("/archives");
    for (const archive of index.archives) mountArchive(pyodide, readMember, archive);
    for (const name of index.packages) pyodide.loadedPackages[name] = "default channel";
    // Without a system time zone database, importing pandas unpacks all of dateutil's own.
    pyodide.FS.mkdirTree("/usr/share");
    pyodide.FS.symlink("/lib/python3.12/site-packages/pytz/zoneinfo", "/usr/share/zoneinfo");
    // The linker asks here for a shared library, such as OpenBLAS, that an extension module needs.
    pyodide._module.locateFile = (name) =>
      URL.createObjectURL(new Blob([pyodide.FS.readFile(`/usr/lib/${name}`)]));
    // Imports create many objects and little garbage, so frequent collections only slow them.
    const script = "import gc, sys; gc.set_threshold(50_000); sys.path_importer_cache.clear()";
    pyodide.runPython(script, { globals: pyodide.toPy({}) });
  }

  options.indexURL = resolveUrl(RUNTIME.pyodide);
  importScripts(`${options.indexURL}pyodide.js`); // replaces self.loadPyodide with Pyodide's own

  // A site that was built with no copy of Pyodide has no bundles, so it installs whole packages.
  if (!RUNTIME.bundles) {
    const listPackages = (bundle) =>
      RUNTIME.packages[bundle].map((name) => (name.endsWith(".whl") ? resolveUrl(name) : name));
    const pyodide = await loadPyodide({ ...options, packages: bundles.flatMap(listPackages) });
    return Object.assign(pyodide, { loadBundle: (name) => pyodide.loadPackage(listPackages(name)) });
  }
  const [pyodide, index] = await Promise.all([
    loadPyodide({ ...options, stdLibURL: resolveUrl(RUNTIME.stdlib) }),
    fetchFile(RUNTIME.index).then((response) => response.json()),
    ...bundles.map(downloadBundle),
  ]);
  mountPackages(pyodide, index);
  return Object.assign(pyodide, { loadBundle: downloadBundle });
};
