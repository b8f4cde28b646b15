// A save or a rename never overwrites a version of a file that this tab has not loaded.

import { findCopyPath, runWithoutInput, showCopyNotice } from "./documents.js";
import { PathExt } from "./jupyterlab.js";

function writeModel(contents, context, path) {
  const isNotebook = context.factoryName === "notebook";
  const file = isNotebook
    ? { type: "notebook", format: "json", content: context.model.toJSON() }
    : { type: "file", format: "text", content: context.model.toString() };
  return contents.save(path, { ...file, name: PathExt.basename(path) });
}

/** Write this tab's version to a copy, and load the stored one. */
function resolveConflict(app, manager, context) {
  const { contents } = app.serviceManager;
  return runWithoutInput(app, context, async () => {
    const copyPath = await findCopyPath(contents, context.path);
    await writeModel(contents, context, copyPath);
    await context.revert();
    const name = PathExt.basename(context.path);
    const text = `"${name}" was changed outside this tab. What you had in this tab is kept as`;
    showCopyNotice(manager, text, copyPath);
  });
}

/** JupyterLite's own rename replaces a notebook that has the new name, so move that aside first. */
export function guardRenames(contents, manager) {
  const rename = contents.rename.bind(contents);
  contents.rename = async (oldPath, newPath) => {
    if (newPath.endsWith(".ipynb") && (await contents.get(newPath).catch(() => null))) {
      const copyPath = await findCopyPath(contents, newPath);
      await rename(newPath, copyPath);
      showCopyNotice(manager, "Another notebook had that name. It is kept as", copyPath);
    }
    return rename(oldPath, newPath);
  };
}

export function guardSaves(app, manager, context) {
  const { contents } = app.serviceManager;
  const save = context.save.bind(context);
  let changeCount = 0;
  context.model.contentChanged.connect(() => changeCount++);

  async function saveWithoutOverwriting() {
    await context.ready;
    if (context.isDisposed) return;
    const stored = await contents.get(context.path).catch(() => null);
    if (!stored) {
      await writeModel(contents, context, context.path); // another tab renamed or deleted it
    } else if (stored.last_modified !== context.contentsModel.last_modified) {
      return resolveConflict(app, manager, context);
    } else if (!context.model.dirty) {
      return;
    }
    const savedChangeCount = changeCount;
    await save();
    // JupyterLab clears the flag even if the model changed while it was being written.
    if (changeCount !== savedChangeCount) context.model.dirty = true;
  }

  // A rename copies the stored file, and so can miss a save that overlaps it.
  context.pathChanged.connect(() => (context.model.dirty ||= context.isReady));

  let lastSave = Promise.resolve();
  context.save = () => (lastSave = lastSave.then(saveWithoutOverwriting, saveWithoutOverwriting));

  // A phone may suspend or discard a hidden tab before the next autosave.
  const saveIfDirty = () => context.isReady && context.model.dirty && context.save();
  const listeners = new AbortController();
  document.addEventListener("visibilitychange", saveIfDirty, { signal: listeners.signal });
  context.disposed.connect(() => listeners.abort());
}
