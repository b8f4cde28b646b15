// The extension's plugins, and the set-up that must precede JupyterLite's own.

import { offerUpdate, updateStoredCopy } from "./corrections.js";
import { cellExecutorPlugin } from "./execution.js";
import { bypassHttpCache } from "./http_cache.js";
import { IDocumentManager, IDocumentWidgetOpener } from "./jupyterlab.js";
import { sendPathToKernel } from "./kernel_path.js";
import { layoutPlugin } from "./layout.js";
import { locationPlugin } from "./location.js";
import { acquireOwnership } from "./ownership.js";
import { pageLinkPlugin } from "./page_link.js";
import { preserveRecords } from "./records.js";
import { guardRenames, guardSaves } from "./saving.js";
import { registerServiceWorker } from "./service_worker.js";
import { uploadPlugin } from "./upload.js";

/** Load the notebook in `panel` only once this tab owns it and its stored copy is up to date. */
function deferLoading(app, manager, panel) {
  const { context } = panel;
  const initialize = context.initialize.bind(context);
  context.initialize = async (isNew) => {
    await acquireOwnership(app, manager, panel);
    const { contents } = app.serviceManager;
    // The stored copy must open even if it cannot be updated, as when the storage is full.
    const update = await updateStoredCopy(contents, context.path).catch(console.warn);
    if (context.isDisposed) return;
    await initialize(isNew);
    if (update && !context.isDisposed) offerUpdate(app, manager, context, update);
  };
}

const documentsPlugin = {
  id: "slrlab:documents",
  autoStart: true,
  requires: [IDocumentManager, IDocumentWidgetOpener],
  activate(app, manager, opener) {
    guardRenames(app.serviceManager.contents, manager);
    const contexts = new WeakSet();
    // The signal precedes the manager's call to `context.initialize`.
    opener.opened.connect((_, widget) => {
      const { context } = widget;
      if (!context || contexts.has(context)) return;
      contexts.add(context);
      guardSaves(app, manager, context);
      if (context.factoryName === "notebook") {
        deferLoading(app, manager, widget);
        preserveRecords(context);
        sendPathToKernel(context);
      }
    });
  },
};

export async function loadPlugins() {
  bypassHttpCache();
  await registerServiceWorker().catch(console.warn); // a private window may refuse it
  return [
    documentsPlugin,
    cellExecutorPlugin,
    layoutPlugin,
    locationPlugin,
    pageLinkPlugin,
    uploadPlugin,
  ];
}
