/** A C++ expression. It says nothing of the program: names get their meaning when it is evaluated. */
import type { TypeName } from "../../../gdb/typeNames";

export type CastStyle = "plain" | "static_cast" | "reinterpret_cast" | "const_cast" | "dynamic_cast";

export type Expression =
  | { kind: "number" | "character" | "string" | "keyword"; text: string }
  | { kind: "name"; name: string }
  | { kind: "unary"; operator: string; operand: Expression }
  | { kind: "binary"; operator: string; left: Expression; right: Expression }
  /** `operator` is that of a compound assignment. `x++` is `x += 1` that gives the old value. */
  | { kind: "assign"; operator?: string; target: Expression; value: Expression; givesOld?: boolean }
  | { kind: "conditional"; test: Expression; then: Expression; otherwise: Expression }
  | { kind: "member"; object: Expression; name: string; isArrow: boolean }
  | { kind: "index"; object: Expression; indices: Expression[] }
  | { kind: "call"; callee: Expression; operands: Expression[] }
  | { kind: "cast"; style: CastStyle; type: TypeName; operand: Expression }
  | { kind: "sizeof"; operand: Expression }
  | { kind: "type"; type: TypeName }
  /** The debugger's `first@count`. */
  | { kind: "repeat"; first: Expression; count: Expression }
  | { kind: "list"; items: Expression[] }
  /** Syntax that only the debugger may know, such as `'file.c'::name` or `{int}address`. */
  | { kind: "foreign"; text: string; assigns: boolean };

export type Node<Kind extends Expression["kind"]> = Expression & { kind: Kind };

export function operandsOf(node: Expression): Expression[] {
  return Object.entries(node)
    .flatMap(([key, part]) => (key === "type" ? [] : (part as unknown)))
    .filter((part): part is Expression => typeof part === "object");
}

/** The node and all below it. A long sum is a deep tree, so this does not recurse. */
export function nodesOf(node: Expression): Expression[] {
  const nodes = [node];
  for (const each of nodes) nodes.push(...operandsOf(each));
  return nodes;
}

/** Code that recurses over a tree for the sake of speed alone leaves one that is not small. */
export function isSmall(tree: Expression): boolean {
  return nodesOf(tree).length <= 500;
}

/** Whether a call changes anything depends on what it calls, so that is decided where it is evaluated. */
export function assigns(tree: Expression): boolean {
  return nodesOf(tree).some((node) => node.kind === "assign" || (node.kind === "foreign" && node.assigns));
}
