/** Hands a text to the browser as a download. */
export function saveFile(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const mostText = 4 << 20;

/** Reads a file in UTF-8, or in the UTF-16 that PowerShell writes. Any other is refused, as it would be read wrongly. */
export async function textOf(file: File): Promise<string> {
  if (file.size > mostText) throw new Error(`${file.name} has more than ${mostText >> 20} MiB.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { '255,254': 'utf-16le', '254,255': 'utf-16be' }[bytes.subarray(0, 2).join()] ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not a text file in UTF-8.`);
  }
}
