/** An instruction's line, and then each call through which it was inlined into its function. */
import { Cursor } from "./cursor";
import type { Body } from "./debugInfo";
import type { LineRow, SourceLine } from "./lineTable";
import { mayBelongTo, sameLine } from "./scopes";

export interface InlinedLine extends SourceLine {
  /** The inlined function that the line is in, by its mangled name where it has one. The last line has none. */
  symbol?: string;
}

function textAt(section: Buffer, at: number | undefined): string | undefined {
  return at === undefined || section.indexOf(0, at) <= at ? undefined : new Cursor(section, at).text();
}

/** For `-lineinfo`. */
export function linesOfRow({ path, line, inlinedAt, nameAt }: LineRow, names: Buffer): InlinedLine[] {
  return inlinedAt
    ? [{ path, line, symbol: textAt(names, nameAt) }, ...linesOfRow(inlinedAt, names)]
    : [{ path, line }];
}

/** Innermost first. */
export function bodiesAround(body: Body, address: bigint): Body[] {
  const inner = body.inlined.find(({ start, end }) => start <= address && address < end);
  return [...(inner ? bodiesAround(inner, address) : []), body];
}

/** For `-G`. A caller's rows reach into the range recorded for its callee, so the row has the last word. */
export function linesOfBody(root: Body, address: bigint, row: SourceLine, names: Buffer): InlinedLine[] {
  const around = bodiesAround(root, address);
  const bodies = around.slice(
    Math.max(
      around.findIndex((body) => mayBelongTo(body, row) && !sameLine(body.call, row)),
      0,
    ),
  );
  return bodies.map((body, index) => {
    const { path, line } = bodies[index - 1]?.call ?? row;
    return { path, line, symbol: body === root ? undefined : textAt(names, body.nameAt) };
  });
}
