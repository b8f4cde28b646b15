// Copy a notebook's answer records to its metadata, so that they outlast its outputs and a rename.
// This is `store_entries` of slrlab/record_io.py, which a Jupyter server runs before each save.

const METADATA_KEY = "slrlab";
const METADATA_VERSION = 1;
const ATTRIBUTE_PATTERN = /data-slrlab='([^']*)'/;

function parseEntries(output) {
  const html = [output.data?.["text/html"]].flat().join("");
  try {
    return [JSON.parse(ATTRIBUTE_PATTERN.exec(html)?.[1] ?? "[]")].flat();
  } catch {
    return [];
  }
}

function storeEntries(model) {
  const stored = model.getMetadata(METADATA_KEY);
  if (stored?.version > METADATA_VERSION) return;
  const outputs = model.sharedModel.cells.flatMap((cell) => cell.outputs ?? []);
  const latest = new Map();
  let hasNewEntry = false;
  const storedEntries = new Set([stored?.records ?? []].flat());
  for (const entry of [...storedEntries, ...outputs.flatMap(parseEntries)]) {
    if (typeof entry?.time !== "string") continue;
    const key = JSON.stringify([entry.assignment, entry.student, entry.question]);
    if (latest.has(key) && latest.get(key).time >= entry.time) continue;
    latest.set(key, entry);
    hasNewEntry ||= !storedEntries.has(entry);
  }
  if (hasNewEntry) {
    model.setMetadata(METADATA_KEY, { version: METADATA_VERSION, records: [...latest.values()] });
  }
}

export function preserveRecords(context) {
  context.ready.then(() => context.isDisposed || storeEntries(context.model));
  const save = context.save.bind(context);
  context.save = () => {
    if (context.isReady && !context.isDisposed) storeEntries(context.model);
    return save();
  };
}
