/** A source after the preprocessor, and the places in it where a statement can be put. */
import { copyErrors } from "../../errors/copies";
import { fileNamed } from "./names";

/** Part of a line of a file. A system header's macro breaks a line into several. */
interface Piece {
  line: number;
  /** Where it starts in the whole text. */
  at: number;
  /** With its strings emptied. */
  code: string;
  /** The marker that gives the following text this file and line. */
  marker: string;
}

export interface Spot {
  /** The line that has the statement, which is a later one if the line asked for is blank. */
  line: number;
  /** A file may be included more than once. */
  starts: { at: number; marker: string; isLoneBody: boolean }[];
  /** The statement may be reached only once for each arrival at the line. */
  isSimple: boolean;
  /**
   * In a lambda that the host has filled by implicit capture: the names that it has used by then. Any other would change
   * what it captures, or the order.
   */
  safeNames?: Set<string>;
}

const LITERAL = /"(?:\\.|[^"\\])*"|(?<!\w)'(?:\\.|[^'\\])+'/g;
const CONTINUES = /^\s*([{}]|(else|case|default)\b|\w+\s*:(?!:))/;
const HAS_MORE_WAYS = /\b(for|while|do|else|case|default)\b|\]\s*(\(|\{|mutable\b|__attribute__\b)/;
const IMPLICIT_CAPTURE = /\[\s*[=&]\s*[\],][^;]*\(\(device\)\)/;

/** Where the bracket is that is open at `end`. */
function openBracket(code: string, end: number): number {
  for (let at = end - 1, depth = 0; at >= 0; at--) {
    if (")}".includes(code.charAt(at))) depth++;
    else if ("({".includes(code.charAt(at)) && depth-- === 0) return at;
  }
  return -1;
}

/** `before` is the file's code up to a line. Nothing where no statement begins there. */
function surroundings(before: string): { isLoneBody: boolean; safeNames?: Set<string> } | undefined {
  const open = openBracket(before, before.length);
  if (before.charAt(open) !== "{") return undefined;
  const header = before.endsWith(")") ? before.slice(0, openBracket(before, before.length - 1)).slice(-40) : "";
  const isLoneBody = /\b(if|for|while|constexpr)\s*$/.test(header) || /\b(else|do)$/.test(before.slice(-5));
  if (!isLoneBody && !";{}:".includes(before.slice(-1))) return undefined;
  for (let at = open; at >= 0; at = openBracket(before, at)) {
    const start = Math.max(...[";", "{", "}"].map((sign) => before.lastIndexOf(sign, at - 1))) + 1;
    const lambda = before.charAt(at) === "{" ? before.slice(start, at).search(IMPLICIT_CAPTURE) : -1;
    if (lambda >= 0) return { isLoneBody, safeNames: new Set(before.slice(start + lambda).match(/(?<![.>\w])\w+/g)) };
  }
  return { isLoneBody };
}

export class Preprocessed {
  /** Where each stretch of a file's text begins and ends, by the file's real path. */
  private readonly stretches = new Map<string, { line: number; quoted: string; start: number; end: number }[]>();

  constructor(
    readonly text: string,
    directory: string,
  ) {
    const markers = [...text.matchAll(/^# (\d+) "(.*)"[ \d]*\n/gm)];
    const files = new Map<string, string>();
    for (const [order, { 0: marker, 1: line, 2: quoted = "", index }] of markers.entries()) {
      const file = files.get(quoted) ?? fileNamed(quoted, directory);
      const stretches = this.stretches.get(file) ?? [];
      const end = markers[order + 1]?.index ?? text.length;
      stretches.push({ line: Number(line), quoted, start: index + marker.length, end });
      files.set(quoted, file);
      this.stretches.set(file, stretches);
    }
  }

  /** `path` is a real path. */
  includes(path: string): boolean {
    return this.stretches.has(path);
  }

  /** Where to put a statement that runs just before a line's, or why there is no such place. */
  spotAt(path: string, wanted: number): Spot | string {
    const pieces = this.piecesOf(path);
    const line = pieces.reduce(
      (least, piece) => (piece.line >= wanted ? Math.min(least, piece.line) : least),
      Infinity,
    );
    const code = pieces.flatMap((piece) => (piece.line === line ? piece.code : [])).join(" ");
    const spot: Spot = { line, starts: [], isSimple: !HAS_MORE_WAYS.test(code) };
    for (const [index, { line: own, at, marker }] of pieces.entries()) {
      if (own !== line || pieces[index - 1]?.line === line) continue;
      const before = pieces.slice(0, index).map((piece) => piece.code);
      const around = CONTINUES.test(code) ? undefined : surroundings(before.join("\n").trimEnd());
      if (!around) return copyErrors.notAStatement;
      spot.starts.push({ at, marker, isLoneBody: around.isLoneBody });
      spot.safeNames ??= around.safeNames;
    }
    return spot.starts.length > 0 ? spot : copyErrors.notAStatement;
  }

  /** Each block begins with a line marker of its own, and has its braces. */
  withBlocks(blocks: { spot: Spot; block: string }[]): string {
    const insertions = blocks.flatMap(({ spot, block }) =>
      spot.starts.map(({ at, marker, isLoneBody }) => {
        // As the body of an `if` or a loop, the two statements must stay one.
        const statement = isLoneBody ? block.replace(/\{[^]*\}/, "if (({ $& false; })) ; else") : block;
        return { at, text: `${Buffer.from(statement).toString("latin1")}\n${marker}\n` };
      }),
    );
    insertions.sort((a, b) => a.at - b.at);
    const parts = insertions.map(({ at, text }, index) => this.text.slice(insertions[index - 1]?.at ?? 0, at) + text);
    return parts.join("") + this.text.slice(insertions.at(-1)?.at ?? 0);
  }

  private piecesOf(path: string): Piece[] {
    return (this.stretches.get(path) ?? []).flatMap(({ line, quoted, start, end }) => {
      let at = start;
      return this.text
        .slice(start, end)
        .split("\n")
        .flatMap((text, index) => {
          const piece = { line: line + index, at, code: text.replace(LITERAL, '""') };
          at += text.length + 1;
          return /^\s*(#|$)/.test(text) ? [] : { ...piece, marker: `# ${piece.line} "${quoted}"` };
        });
    });
  }
}
