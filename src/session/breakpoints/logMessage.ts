/** A logpoint's message: text, and expressions in braces. */
export function logPieces(message: string): { text?: string; expression?: string }[] {
  return message
    .split(/(?<!\\)\{([^{}]+)\}/)
    .map((piece, index) => (index % 2 === 0 ? { text: piece.replace(/\\([{}])/g, "$1") } : { expression: piece }));
}
