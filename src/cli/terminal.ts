/** Text from a model or a file, without the control characters that would let it drive the terminal. */
export const plain = (text: string): string => text.replace(/\r\n/g, "\n").replace(/[^\P{Cc}\n\t]/gu, "\uFFFD");
