export interface Token {
  kind: "number" | "character" | "string" | "name" | "symbol";
  text: string;
  start: number;
}

const TOKEN = new RegExp(
  [
    String.raw`(?<string>"(?:\\.|[^"\\])*")`,
    String.raw`(?<character>'(?:\\.|[^'\\])*')`,
    String.raw`(?<number>\.?\d(?:[eEpP][+-]|'(?=\w)|[\w.])*)`,
    String.raw`(?<name>[\w$\u00a1-\uffff]+)`,
    String.raw`(?<symbol>::|->|\+\+|--|&&|\|\||<<=?|>>=?|[-+*/%&|^<>=!]=|\S)`,
  ].join("|"),
  "gs",
);
const KINDS = ["string", "character", "number", "name"] as const;
const SPELLED_OUT = new Map(Object.entries({ and: "&&", or: "||", not: "!", xor: "^", not_eq: "!=" }));

export function tokenize(text: string): Token[] {
  return Array.from(text.matchAll(TOKEN), ({ 0: token, groups, index: start }) => {
    const symbol = SPELLED_OUT.get(token);
    if (symbol) return { kind: "symbol", text: symbol, start };
    return { kind: KINDS.find((kind) => groups?.[kind] !== undefined) ?? "symbol", text: token, start };
  });
}
