// The checksums of a notebook, over the same fields as in slrlab/teaching/course/manifest.py.

/** 64-bit FNV-1a. Unlike crypto.subtle, it is available without HTTPS. */
function computeChecksum(value) {
  let hash = 0xcbf29ce484222325n;
  for (const byte of new TextEncoder().encode(JSON.stringify(value))) {
    hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  }
  return hash.toString(16);
}

const joinLines = (text) => [text].flat().join("");

/** Return the checksum of the fields that do not change when `notebook` is run or saved. */
export function computeSourceChecksum(notebook) {
  return computeChecksum(
    notebook.cells.map(({ cell_type, source, attachments, metadata }) => [
      cell_type,
      joinLines(source),
      Object.entries(attachments ?? {}).sort(),
      metadata?.tags ?? [],
      metadata?.slideshow?.slide_type || null,
    ]),
  );
}

export function computeChecksums(notebook) {
  return { content: computeChecksum(notebook), source: computeSourceChecksum(notebook) };
}
