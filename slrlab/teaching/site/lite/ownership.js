// One tab owns a notebook. Any other shows a notice instead, with a button that takes it over.

import { saveAndClose } from "./documents.js";
import { PathExt } from "./jupyterlab.js";
import { FileLock } from "./locks.js";
import { createNotice } from "./notices.js";

/** Resolve once this tab owns the notebook in `panel`. It does until the notebook is closed. */
export async function acquireOwnership(app, manager, panel) {
  const { context } = panel;
  if (context.isDisposed) return;
  let lock = new FileLock(context.path, handOver);
  context.disposed.connect(() => lock.dispose());
  context.pathChanged.connect(() => {
    lock.dispose();
    lock = new FileLock(context.path, handOver);
    if (context.isReady) lock.takeOver();
  });

  let isHandingOver = false;
  async function handOver() {
    if (isHandingOver) return;
    isHandingOver = true;
    await saveAndClose(app, context).finally(() => (isHandingOver = false));
    manager.openOrReveal(context.path); // which shows the notice, since the other tab has the lock
  }

  if (await lock.tryAcquire()) return;
  const text =
    `"${PathExt.basename(context.path)}" was opened in another tab, and only one tab can edit ` +
    "it. Continue here to bring your latest work to this tab.";
  const cover = panel.node.appendChild(document.createElement("div"));
  cover.className = "slrlab-cover";
  panel.content.node.inert = panel.toolbar.node.inert = true;
  await new Promise((resolve) => cover.append(createNotice(text, { "Continue here": resolve })));
  cover.remove();
  await lock.takeOver();
  if (!panel.isDisposed) panel.content.node.inert = panel.toolbar.node.inert = false;
}
