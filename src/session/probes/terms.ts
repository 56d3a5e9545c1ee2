/**
 * An expression as C++ for the GPU. Only what can change nothing is written: no call, assignment or class's operator.
 * Beside each value stands a test of whether it can be computed without a fault.
 */
import { spellType } from "../../gdb/typeNames";
import { expandMath, mathFunction, spell } from "../values/syntax/emit";
import { nodesOf, type Expression, type Node } from "../values/syntax/tree";
import { isReadable } from "./gateCode";

export interface Term {
  value: string;
  isSafe: string;
}

/** The text of `isSafe` grows faster than the tree. */
const MAX_NODES = 60;
const BUILT_IN = /^(threadIdx|blockIdx|blockDim|gridDim|warpSize|this)$/;

class Unwritable extends Error {}

export const typeOf = (value: string): string => `__lanewise_type<decltype((${value}))>`;

function all(...tests: string[]): string {
  const needed = [...new Set(tests)].filter((each) => each !== "true");
  return needed.length > 0 ? `(${needed.join(" && ")})` : "true";
}

class Writer {
  constructor(private readonly converts: boolean) {}

  /** For an operator's operand. */
  scalar(node: Expression): Term {
    const term = this.write(node);
    if (!["name", "member", "index", "unary", "cast"].includes(node.kind)) return term;
    if (this.converts)
      return { ...term, value: `((typename __lanewise_number<${typeOf(term.value)}>::type)${term.value})` };
    return { ...term, isSafe: all(`__lanewise_scalar<${typeOf(term.value)}>::value`, term.isSafe) };
  }

  write(node: Expression): Term {
    switch (node.kind) {
      case "number":
      case "character":
        return { value: node.text, isSafe: "true" };
      case "keyword":
        return { value: node.text === "NULL" ? "0" : node.text, isSafe: "true" };
      case "name":
        return this.name(node.name);
      case "unary":
        return node.operator === "*" ? this.element(this.write(node.operand)) : this.unary(node);
      case "binary":
        return this.binary(node);
      case "conditional": {
        const [test, then, otherwise] = [this.scalar(node.test), this.scalar(node.then), this.scalar(node.otherwise)];
        const isSafe = all(test.isSafe, `(${test.value} ? ${then.isSafe} : ${otherwise.isSafe})`);
        return { value: `(${test.value} ? ${then.value} : ${otherwise.value})`, isSafe };
      }
      case "member": {
        const object = node.isArrow ? this.element(this.write(node.object)) : this.write(node.object);
        return { ...object, value: `${object.value}.${node.name}` };
      }
      case "index": {
        const [index, ...others] = node.indices;
        if (!index || others.length > 0) throw new Unwritable();
        return this.element(this.write(node.object), this.scalar(index));
      }
      case "cast": {
        if (node.type.space || node.type.derivations.some(({ kind }) => kind !== "pointer")) throw new Unwritable();
        const [operand, type] = [this.scalar(node.operand), spellType(node.type)];
        const isSafe = all(`__lanewise_scalar<__lanewise_type<${type}>>::value`, operand.isSafe);
        return { value: `((${type})${operand.value})`, isSafe };
      }
      case "sizeof":
        return { value: spell(node), isSafe: "true" };
      case "call": {
        const operands = node.operands.map((operand) => this.scalar(operand));
        const value = expandMath(
          mathFunction(node.callee) ?? "",
          operands.map((operand) => operand.value),
        );
        if (value === undefined) throw new Unwritable();
        return { value, isSafe: all(...operands.map(({ isSafe }) => isSafe)) };
      }
      default:
        throw new Unwritable();
    }
  }

  /** A reference may have been bound to memory that the program never reads. */
  private name(name: string): Term {
    if (name.includes("$")) throw new Unwritable();
    if (BUILT_IN.test(name)) return { value: name, isSafe: "true" };
    const size = `__lanewise_refers<decltype(${name})>::size`;
    return { value: name, isSafe: `(!${size} || ${isReadable(`__lanewise_at(${name})`, size, "1", true)})` };
  }

  private element(array: Term, index?: Term): Term {
    const [extent, offset] = [`__lanewise_extent<${typeOf(array.value)}>::value`, index?.value ?? "0"];
    const first = `*${array.value}`;
    const readable = isReadable(`${array.value} + ${offset}`, `sizeof(${first})`, `__alignof__(${first})`, !index);
    const isInside = `(${extent} ? (unsigned long long)${offset} < ${extent} : ${readable})`;
    return { value: `${array.value}[${offset}]`, isSafe: all(array.isSafe, index?.isSafe ?? "true", isInside) };
  }

  private unary({ operator, operand }: Node<"unary">): Term {
    if (operator === "&") throw new Unwritable();
    const term = this.scalar(operand);
    return { ...term, value: `(${operator}${term.value})` };
  }

  private binary({ operator, left, right }: Node<"binary">): Term {
    if (operator === ",") throw new Unwritable();
    const [a, b] = [this.scalar(left), this.scalar(right)];
    const value = `(${a.value} ${operator} ${b.value})`;
    if ((operator === "&&" || operator === "||") && b.isSafe !== "true")
      return { value, isSafe: all(a.isSafe, `(${operator === "&&" ? "!" : ""}${a.value} || ${b.isSafe})`) };
    // An integer's division by zero is an error in a watch, and a made-up number on the GPU.
    const divides = /^[/%]$/.test(operator) ? `((decltype(${value}))0.5 != 0 || ${b.value} != 0)` : "true";
    return { value, isSafe: all(a.isSafe, b.isSafe, divides) };
  }
}

/** Nothing for what only the debugger can evaluate. `converts`: small classes such as __half count as floats. */
export function writeTerm(tree: Expression, converts = false): Term | undefined {
  try {
    return nodesOf(tree).length > MAX_NODES ? undefined : new Writer(converts).scalar(tree);
  } catch (error) {
    if (error instanceof Unwritable) return undefined;
    throw error;
  }
}

/** The variables that it names. */
export function namesIn(tree: Expression): string[] {
  const nodes = nodesOf(tree);
  const callees = nodes.flatMap((node) => (node.kind === "call" ? node.callee : []));
  const names = nodes.flatMap((node) => (node.kind === "name" && !callees.includes(node) ? node.name : []));
  return names.filter((name) => name === "this" || !BUILT_IN.test(name));
}
