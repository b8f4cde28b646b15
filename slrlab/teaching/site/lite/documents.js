// Operations on an open document, which JupyterLab represents by a context.

import { PathExt } from "./jupyterlab.js";
import { showNotice } from "./notices.js";

function listWidgets(app, context) {
  return [...app.shell.widgets("main")].filter((widget) => widget.context === context);
}

/** Run `operation` while the document accepts no input, so that it misses no keystroke. */
export async function runWithoutInput(app, context, operation) {
  const nodes = listWidgets(app, context).map(({ node }) => node).filter((node) => !node.inert);
  for (const node of nodes) {
    if (node.contains(document.activeElement)) document.activeElement.blur();
    node.inert = true;
  }
  try {
    await operation();
  } finally {
    for (const node of nodes) node.inert = false;
  }
}

/** Close the document and shut down its kernel. If the save fails, it rejects and stays open. */
export function saveAndClose(app, context) {
  return runWithoutInput(app, context, async () => {
    if (context.isReady && context.model.dirty) await context.save();
    for (const widget of listWidgets(app, context)) widget.dispose();
  });
}

/** For a.ipynb, return the first unused of "a (my copy).ipynb", "a (my copy 2).ipynb" and so on. */
export async function findCopyPath(contents, path) {
  const extension = PathExt.extname(path);
  const stem = path.slice(0, path.length - extension.length);
  for (let number = 1; ; number++) {
    const copyPath = `${stem} (my copy${number > 1 ? ` ${number}` : ""})${extension}`;
    if (!(await contents.get(copyPath).catch(() => null))) return copyPath;
  }
}

export function showCopyNotice(manager, text, copyPath) {
  showNotice(`${text} "${PathExt.basename(copyPath)}", under Files.`, {
    "Open my copy": () => manager.openOrReveal(copyPath),
    Close() {},
  });
}
