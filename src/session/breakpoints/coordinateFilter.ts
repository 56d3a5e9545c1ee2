/**
 * Rules threads out by their coordinates alone. cuda-gdb evaluates a condition in every lane at every hit, which takes
 * seconds on a full GPU. A filter only ever rules out: the whole condition is still evaluated in what is left.
 */
import type { Dim3 } from "../../protocol/coordinates";
import { isLaunchName, LAUNCH_NAMES, namesLaunch } from "../../protocol/launches";
import { mayChangeProgram } from "../values/evaluation/effects";
import { parse } from "../values/syntax/parser";
import { assigns, isSmall, type Expression, type Node } from "../values/syntax/tree";

/** Without `threadIdx`, the question is whether any thread of the block may match. */
export interface Coordinates {
  blockIdx: Dim3;
  threadIdx?: Dim3;
  blockDim: Dim3;
  gridDim?: Dim3;
}

export type CoordinateFilter = (coordinates: Coordinates) => boolean;

interface LaunchNumbers {
  launch?: number;
  kernelLaunch?: number;
}

/** Whether the condition may hold in a launch. A number that is left out may be any. */
export type LaunchFilter = (numbers: LaunchNumbers) => boolean;

/** `undefined` is "cannot tell". */
type Term = (known: Partial<Coordinates> & LaunchNumbers) => number | undefined;

interface Rules {
  /** A hit is not ruled out by what comes after such a part, which C++ would have evaluated. */
  hasEffect(part: Expression): boolean;
  /** Called for a part that the filter cannot compute. */
  onOpaque?(): void;
}

const BUILT_INS = ["blockIdx", "threadIdx", "blockDim", "gridDim"] as const;
/** Within this range signed, unsigned and JavaScript arithmetic agree. */
const EXACT_LIMIT = 2 ** 31;

const OPERATORS: Record<string, (a: number, b: number) => number | boolean> = {
  ...{ "+": (a, b) => a + b, "-": (a, b) => a - b, "*": (a, b) => a * b },
  ...{ "/": (a, b) => Math.floor(a / b), "%": (a, b) => a % b, ">>": (a, b) => (b < 32 ? a >> b : NaN) },
  ...{ "&": (a, b) => a & b, "|": (a, b) => a | b, "^": (a, b) => a ^ b },
  ...{ "==": (a, b) => a === b, "!=": (a, b) => a !== b },
  ...{ "<": (a, b) => a < b, "<=": (a, b) => a <= b, ">": (a, b) => a > b, ">=": (a, b) => a >= b },
};

function exact(value: number): number | undefined {
  return value >= 0 && value < EXACT_LIMIT ? value : undefined;
}

function compileBinary({ operator, left, right }: Node<"binary">, rules: Rules): Term {
  const [first, second] = [compile(left, rules), compile(right, rules)];
  const apply = OPERATORS[operator];
  if (!apply && operator !== "&&" && operator !== "||") rules.onOpaque?.();
  const mustEvaluateLeft = rules.hasEffect(left);
  return (coordinates) => {
    const [a, b] = [first(coordinates), second(coordinates)];
    if (a === undefined && mustEvaluateLeft) return undefined;
    if (operator === "&&") return a === 0 || b === 0 ? 0 : a && b && 1;
    if (operator === "||") return a || b ? 1 : a === 0 && b === 0 ? 0 : undefined;
    return apply && a !== undefined && b !== undefined ? exact(Number(apply(a, b))) : undefined;
  };
}

function coordinateOf(node: Expression): { name: (typeof BUILT_INS)[number]; axis: number } | undefined {
  if (node.kind !== "member" || node.object.kind !== "name") return undefined;
  const { object } = node;
  const [name, axis] = [BUILT_INS.find((builtIn) => builtIn === object.name), ["x", "y", "z"].indexOf(node.name)];
  return name && axis >= 0 ? { name, axis } : undefined;
}

function compile(node: Expression, rules: Rules): Term {
  if (node.kind === "binary") return compileBinary(node, rules);
  // A leading zero is octal in C, and a point makes the arithmetic around it floating.
  if (node.kind === "number" && /^(0|[1-9]\d*)$/.test(node.text)) return () => exact(Number(node.text));
  const coordinate = coordinateOf(node);
  if (coordinate) return (coordinates) => coordinates[coordinate.name]?.[coordinate.axis];
  if (node.kind === "name" && isLaunchName(node.name)) {
    const number = LAUNCH_NAMES[node.name];
    return (known) => known[number];
  }
  rules.onOpaque?.();
  return () => undefined;
}

/** Whether the condition is `blockIdx.? == N && ...`, which leaves few threads for the rest of it. */
function pinsBlock(node: Expression): boolean {
  if (node.kind !== "binary") return false;
  if (node.operator === "&&") return pinsBlock(node.left) || pinsBlock(node.right);
  const sides = [node.left, node.right];
  const hasBlockIndex = sides.some((side) => coordinateOf(side)?.name === "blockIdx");
  return node.operator === "==" && hasBlockIndex && sides.some(({ kind }) => kind === "number");
}

/** A filter for a condition that coordinates decide or narrow to a few blocks; nothing for any other. */
export function coordinateFilter(condition: string | undefined): CoordinateFilter | undefined {
  if (!condition || !/\b(block|thread)Idx\b/.test(condition)) return undefined;
  const { tree } = parse(condition);
  if (!isSmall(tree)) return undefined;
  let decidedByCoordinates = true;
  // No function can be called in a GPU thread.
  const term = compile(tree, { hasEffect: assigns, onOpaque: () => (decidedByCoordinates = false) });
  return decidedByCoordinates || pinsBlock(tree) ? (coordinates) => term(coordinates) !== 0 : undefined;
}

/** Nothing for a condition that does not name the launch. */
export function launchFilter(condition: string): LaunchFilter | undefined {
  if (!namesLaunch(condition)) return undefined;
  const { tree } = parse(condition);
  const term = isSmall(tree) ? compile(tree, { hasEffect: mayChangeProgram }) : undefined;
  return term && ((numbers) => term(numbers) !== 0);
}
