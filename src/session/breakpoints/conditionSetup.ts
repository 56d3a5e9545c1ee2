/** Who is to evaluate a breakpoint's condition, and what can be said of it before the first hit. */
import { keepRefusal } from "../../errors/debugging";
import { isUnknownName } from "../../errors/values";
import { setCondition, type GdbBreakpoint } from "../../gdb/breakpoints";
import type { Controls } from "../../gdb/commands";
import type { Target } from "../stop";
import { isFortranSource } from "../values/fortran/types";
import { isOtherLanguage } from "../values/otherLanguage";
import { parse } from "../values/syntax/parser";
import { nodesOf, type Expression } from "../values/syntax/tree";
import { commonTypedef } from "../values/types/builtins";
import type { BreakpointSpec } from "./list";

/** Nothing where it is left to the debugger: on a watchpoint, in another language, or in syntax that only the debugger has. */
export function ownTree({ target, condition }: BreakpointSpec): Expression | undefined {
  if (
    !condition ||
    target.kind === "data" ||
    (target.kind === "line" && (isFortranSource(target.path) || isOtherLanguage(target.path)))
  )
    return undefined;
  const { tree } = parse(condition);
  return tree.kind === "foreign" ? undefined : tree;
}

export function isHostOnlySource({ sources }: Target, path: string | undefined): boolean {
  if (!/\.(c|cc|cpp|cxx)$/.test(path ?? "")) return false;
  return !/__(device|global)__|HOST_?DEVICE/.test(sources.of(path).codeUpTo(Infinity, Infinity));
}

/**
 * The debugger's complaint about a variable that none of the breakpoint's locations has. In GPU code it knows fewer
 * names than we do, and before a kernel loads none at all, so only plain host code is checked ahead.
 */
export async function unknownNameIn(
  gdb: Controls,
  target: Target,
  tree: Expression,
  { number, locations }: GdbBreakpoint,
): Promise<string | undefined> {
  if (locations.length === 0 || !locations.every(({ path }) => isHostOnlySource(target, path))) return undefined;
  const nodes = nodesOf(tree);
  const callees = nodes.flatMap((node) => (node.kind === "call" ? node.callee : []));
  const names = nodes.flatMap((node) =>
    node.kind === "name" && !callees.includes(node) && /^\w+$/.test(node.name) && !commonTypedef(node.name)
      ? node.name
      : [],
  );
  const asked = [...new Set(names)].map((name) => setCondition(gdb, number, `sizeof(${name})`).catch(keepRefusal));
  const [refusals] = await Promise.all([Promise.all(asked), setCondition(gdb, number, "")]);
  return refusals.find(isUnknownName)?.message;
}
