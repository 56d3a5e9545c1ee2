/** What can be told of side effects from an expression's text, before any type is known. */
import { assigns, nodesOf, type Expression } from "../syntax/tree";
import { isKnownFunction } from "./functions";

/** Those that views answer without the program. On any other class they are taken to only read, as their names say. */
const READING_METHODS = new Set([
  ...["size", "length", "empty", "capacity", "data", "c_str", "at", "front", "back", "top", "count", "contains"],
  ...["has_value", "value", "load", "get", "use_count", "real", "imag", "extent", "stride"],
]);

function onlyReads(callee: Expression): boolean {
  return callee.kind === "member"
    ? READING_METHODS.has(callee.name)
    : callee.kind === "name" && isKnownFunction(callee.name);
}

export function mayChangeProgram(term: Expression): boolean {
  return assigns(term) || nodesOf(term).some((node) => node.kind === "call" && !onlyReads(node.callee));
}

/** The terms that may rule a hit out early, which must not skip a side effect. */
export function beforeSideEffects(terms: Expression[]): Expression[] {
  const first = terms.findIndex(mayChangeProgram);
  return first < 0 ? terms : terms.slice(0, first);
}
