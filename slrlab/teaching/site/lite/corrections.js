// Bring a stored notebook up to date, by the rule of slrlab/teaching/course/update.py: an unedited
// copy is replaced, and an edited one is kept.
//
// A copy's metadata has the checksums of the published notebook that it was made from. A copy
// without them, such as one stored before they were introduced, is never replaced.

import { computeChecksums, computeSourceChecksum } from "./checksums.js";
import { findCopyPath, saveAndClose, showCopyNotice } from "./documents.js";
import { BASE_URL, PathExt, URLExt } from "./jupyterlab.js";
import { showNotice } from "./notices.js";

const ORIGINAL_KEY = "slrlab_original";
const ORIGINAL_VERSION = 1;

async function fetchPublished(path) {
  const response = await fetch(`${BASE_URL}files/${URLExt.encodeParts(path)}`);
  return response.ok ? response.json().catch(() => null) : null;
}

/** Update the stored copy of `path`. Return the update to offer, if the copy has been edited. */
export async function updateStoredCopy(contents, path) {
  const [published, file] = await Promise.all([
    fetchPublished(path),
    contents.get(path, { content: true }).catch(() => null),
  ]);
  const copy = file?.content;
  if (!published?.cells || !copy?.cells) return null;
  const latest = { version: ORIGINAL_VERSION, ...computeChecksums(published) };
  const recorded = copy.metadata?.[ORIGINAL_KEY];
  const original = recorded?.version === ORIGINAL_VERSION ? recorded : null;
  if (original?.content === latest.content) return null;

  if ([original?.source, latest.source].includes(computeSourceChecksum(copy))) {
    const notebook = original ? published : copy;
    const content = { ...notebook, metadata: { ...notebook.metadata, [ORIGINAL_KEY]: latest } };
    await contents.save(path, { type: "notebook", format: "json", content });
    return null;
  }
  return original?.source === latest.source ? null : { latest, isCertain: Boolean(original) };
}

export function offerUpdate(app, manager, context, { latest, isCertain }) {
  const { contents } = app.serviceManager;
  const { path } = context;

  async function openNewVersion() {
    await saveAndClose(app, context);
    const copyPath = await findCopyPath(contents, path);
    await contents.rename(path, copyPath); // which uncovers the published notebook
    manager.openOrReveal(path);
    showCopyNotice(manager, "This is the site's latest version. Your work is kept as", copyPath);
  }

  function keepCopy() {
    context.model.setMetadata(ORIGINAL_KEY, latest); // the next offer is for the next version
    return context.save();
  }

  const text =
    `The site ${isCertain ? "has" : "may have"} a newer version of "${PathExt.basename(path)}". ` +
    "Your copy has been left as it is.";
  const notice = showNotice(text, {
    "Get the new version, and keep mine": openNewVersion,
    "Stay with mine": keepCopy,
  });
  context.disposed.connect(() => notice.remove());
  context.pathChanged.connect(() => notice.remove());
}
