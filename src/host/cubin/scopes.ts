/** Which source line, of which inlined call, each instruction of a function belongs to. */
import type { Body } from "./debugInfo";
import type { LineRow, SourceLine } from "./lineTable";

/** A function, or a call inlined into it. */
export interface Scope {
  readonly parent?: Scope;
  readonly call?: SourceLine;
  /** How many scopes are around it. */
  readonly depth: number;
  /** Where the call begins. Set only if the debugger shows the scope as a frame, which it does under `-G`. */
  readonly start?: number;
}

/** Instructions from `offset` on that have the same scope and line. */
export interface Stretch {
  offset: number;
  scope: Scope;
  /** Missing where the line table names a line that is not the scope's own. */
  line?: SourceLine;
  startsRow: boolean;
}

export function sameLine(a: SourceLine | undefined, b: SourceLine | undefined): boolean {
  return a?.line === b?.line && a?.path === b?.path;
}

/** Of several rows at one address, the last has the instruction. */
function lastRows(rows: LineRow[]): LineRow[] {
  return rows.filter((row, index) => row.offset !== rows[index + 1]?.offset);
}

/** For `-lineinfo`, which repeats a call's row each time that the code returns to the call. */
export function stretchesOfRows(rows: LineRow[]): Stretch[] {
  const root: Scope = { depth: 0 };
  const children = new Map<Scope, Map<string, Scope>>();
  const scopeOf = ({ inlinedAt: call }: LineRow): Scope => {
    if (!call) return root;
    const parent = scopeOf(call);
    const [known, key] = [children.get(parent) ?? new Map<string, Scope>(), `${call.line} ${call.path}`];
    const scope = known.get(key) ?? { parent, call, depth: parent.depth + 1 };
    children.set(parent, known.set(key, scope));
    return scope;
  };
  return lastRows(rows).map((row) => ({ offset: row.offset, scope: scopeOf(row), line: row, startsRow: true }));
}

export function mayBelongTo({ declared }: Body, { path, line }: SourceLine): boolean {
  return path === declared?.path && line >= declared.line;
}

/**
 * For `-G`. A callee's rows often begin before the range recorded for it, or it has no range, and its caller's rows
 * reach into that range. A file that is not among `filesWithFunctions` was included in the middle of one.
 */
export function stretchesOfBody(root: Body, allRows: LineRow[], filesWithFunctions: Set<string>): Stretch[] {
  const rows = lastRows(allRows);
  const stretches: Stretch[] = [];
  let next = 0;
  const visit = (body: Body, parent?: Scope): void => {
    const [start, end] = [Number(body.start - root.start), Number(body.end - root.start)];
    while ((rows[next]?.offset ?? Infinity) < start) next++;
    // A range may begin ahead of its call's own row, which is where a breakpoint on that line is.
    const callRow = body.call && sameLine(rows[next], body.call) ? rows[next] : undefined;
    const scope: Scope = {
      parent,
      call: body.call,
      depth: parent ? parent.depth + 1 : 0,
      start: callRow?.offset ?? start,
    };
    const own: Stretch[] = [];
    let at = start;
    const fill = (until: number): void => {
      while (at < until) {
        while ((rows[next]?.offset ?? Infinity) <= at) next++;
        const line = rows[next - 1];
        const stretch = { offset: at, scope, line, startsRow: line?.offset === at };
        own.push(stretch);
        stretches.push(stretch);
        at = Math.min(rows[next]?.offset ?? until, until);
      }
    };
    for (const callee of body.inlined.toSorted((a, b) => Number(a.start - b.start))) {
      if (Number(callee.start - root.start) < at || callee.end > body.end) continue;
      fill(Number(callee.start - root.start));
      visit(callee, scope);
      at = Number(callee.end - root.start);
    }
    fill(end);
    const isOwn = (line?: SourceLine): boolean => !!line && mayBelongTo(body, line);
    // A function that is defined away from its declaration seems to have no line of its own.
    if (!own.some(({ line }) => isOwn(line)) && !body.inlined.some(({ call }) => isOwn(call))) return;
    for (const stretch of own) {
      if (!isOwn(stretch.line) && filesWithFunctions.has(stretch.line?.path ?? "")) stretch.line = undefined;
    }
  };
  visit(root);
  return stretches;
}
