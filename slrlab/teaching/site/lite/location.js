// Open the file that ?path= names, and keep the current file's path there, for a reload.

import { IDefaultFileBrowser, IDocumentManager, PathExt } from "./jupyterlab.js";

export const locationPlugin = {
  id: "slrlab:location",
  autoStart: true,
  requires: [IDocumentManager, IDefaultFileBrowser],
  activate(app, manager, fileBrowser) {
    const paths = new URLSearchParams(location.search).getAll("path");
    app.restored.then(() => {
      if (!paths.length) app.shell.activateById(fileBrowser.id);
      for (const path of paths) manager.openOrReveal(path);
    });

    function followPath({ path }) {
      const url = new URL(location.href);
      url.search = `path=${encodeURIComponent(path)}`;
      history.replaceState(history.state, "", url);
      document.title = `${PathExt.basename(path)} · ${app.name}`;
      fileBrowser.model.cd(`/${PathExt.dirname(path)}`);
    }
    app.shell.currentChanged.connect((_, { oldValue, newValue }) => {
      oldValue?.context?.pathChanged.disconnect(followPath);
      if (!newValue?.context) return;
      newValue.context.pathChanged.connect(followPath);
      followPath(newValue.context);
    });
  },
};
