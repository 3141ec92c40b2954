/** Not `readline`, since newer versions of Node also break lines at U+2028, which JSON leaves unescaped. */
export async function* linesOf(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let start = "";
  for await (const chunk of chunks) {
    const [first = "", ...later] = decoder.decode(chunk, { stream: true }).split("\n");
    start += first;
    for (const part of later) {
      yield start;
      start = part;
    }
  }
  if (start !== "") yield start;
}
