import type { Readable } from "node:stream";

const NEWLINE = 0x0a;

/** Like `readline`, but keeps only the first `maxBytes` of a line, so that a line with no end can't fill memory. */
export function readLines(stream: Readable, maxBytes: number, onLine: (line: string, isCut: boolean) => void): void {
  let parts: Buffer[] = [];
  let bytes = 0;

  function add(part: Buffer): void {
    if (bytes < maxBytes) parts.push(part.subarray(0, maxBytes - bytes));
    bytes += part.length;
  }

  function endLine(): void {
    const [line, isCut] = [Buffer.concat(parts).toString(), bytes > maxBytes];
    parts = [];
    bytes = 0;
    if (line !== "") onLine(line, isCut);
  }

  stream.on("data", (chunk: Buffer) => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      add(chunk.subarray(start, end));
      endLine();
      start = end + 1;
    }
    if (start < chunk.length) add(chunk.subarray(start));
  });
  stream.on("end", endLine);
}
