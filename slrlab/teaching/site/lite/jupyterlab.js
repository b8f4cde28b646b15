// The parts of JupyterLab that this extension uses, from the application's shared modules.

async function importShared(name) {
  const [provider] = Object.values(window._JUPYTERLAB.slrlab.shareScope[name]);
  return (await provider.get())();
}

export const [
  { PageConfig, PathExt, URLExt },
  { IDocumentManager, IDocumentWidgetOpener },
  { IDefaultFileBrowser },
  { INotebookCellExecutor, runCell },
  { Widget },
] = await Promise.all(
  [
    "@jupyterlab/coreutils",
    "@jupyterlab/docmanager",
    "@jupyterlab/filebrowser",
    "@jupyterlab/notebook",
    "@lumino/widgets",
  ].map(importShared),
);

/** The absolute URL of the site's lite/ directory, which differs between courses on one host. */
export const BASE_URL = new URL(PageConfig.getBaseUrl(), location.href).href;
