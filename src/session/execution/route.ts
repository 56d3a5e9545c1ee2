/** Follows every way that a GPU thread can take from where it is to the end of its step. */
import type { GpuFunction } from "../../host/cubin/cubin";
import { INSTRUCTION_BYTES, type Flow } from "../../host/cubin/instructions";
import type { Destination, Position } from "./destination";

/** cuda-gdb halts a stepping warp at each branch and line, for about 40 ms. Running takes as long as 3 to 14 of those. */
const MAX_WARP_HALTS = 8;

/** What code may do that matters to a step. */
interface Conduct {
  loops: boolean;
  /** It has a barrier, or calls code that cannot be seen. */
  mayWait: boolean;
}

export interface Route {
  /** The thread cannot leave without reaching one of these: an end of the step, or a jump that cannot be followed. */
  marks: Set<bigint>;
  /** The instructions at which the thread may end. */
  exits: Set<bigint>;
  /** The warp can do it alone, in few halts. */
  isShort: boolean;
  /** All of it is one line's own code, so the debugger's step ends where ours does. */
  isPlain: boolean;
  /** cuda-gdb runs through a call in one go, and cannot be interrupted meanwhile. */
  callsLoop: boolean;
}

/** A call within the section goes to the start of a function. Optimised loops are also left by such an instruction. */
function flowOf(code: GpuFunction, offset: number): Flow {
  const flow = code.flowAt(offset);
  return flow.kind === "relativeCall" && !code.entries.has(flow.target) ? { ...flow, kind: "branch" } : flow;
}

function successors(flow: Flow, offset: number): number[] {
  const next = offset + INSTRUCTION_BYTES;
  if (flow.kind === "branch") return flow.isConditional ? [flow.target, next] : [flow.target];
  if (flow.kind === "return" || flow.kind === "exit") return flow.isConditional ? [next] : [];
  return flow.kind === "unknown" ? [] : [next];
}

const conducts = new WeakMap<GpuFunction, Map<number, Conduct>>();

function conductOfFunction(code: GpuFunction, entry: number): Conduct {
  const known = conducts.get(code) ?? new Map<number, Conduct>();
  const earlier = known.get(entry);
  if (earlier) return earlier;
  // To meet a function again before it is done is to recurse.
  conducts.set(code, known.set(entry, { loops: true, mayWait: false }));
  const conduct = { loops: false, mayWait: false };
  const reached = new Set([entry]);
  for (const offset of reached) {
    const flow = flowOf(code, offset);
    const called = conductOfCall(code, offset, flow);
    conduct.loops ||= called?.loops === true || (flow.kind === "branch" && flow.target <= offset);
    conduct.mayWait ||= called?.mayWait === true || flow.kind === "barrier" || flow.kind === "unknown";
    for (const next of successors(flow, offset)) reached.add(next);
  }
  known.set(entry, conduct);
  return conduct;
}

function conductOfCall(code: GpuFunction, offset: number, flow: Flow): Conduct | undefined {
  if (flow.kind === "relativeCall") return conductOfFunction(code, flow.target);
  if (flow.kind !== "call") return undefined;
  const callee = code.callees.get(offset);
  return callee ? conductOfFunction(callee, 0) : { loops: false, mayWait: true };
}

/** The jump back to a loop's head is no loop for a step that ends in the loop's body. */
function comesBack(code: GpuFunction, branch: number, isEnd: (offset: number) => boolean): boolean {
  const reached = new Set(successors(flowOf(code, branch), branch));
  for (const offset of reached) {
    if (offset === branch) return true;
    if (!isEnd(offset)) for (const next of successors(flowOf(code, offset), offset)) reached.add(next);
  }
  return false;
}

/** A breakpoint on a trap would disarm it for good. A thread that gets there is to fault anyway. */
function pastTrap(code: GpuFunction, offset: number): number {
  return code.hasTrapAt(code.address + BigInt(offset)) ? offset + INSTRUCTION_BYTES : offset;
}

export function findRoute(destination: Destination, from: Position): Route {
  const route: Route = { marks: new Set(), exits: new Set(), isShort: true, isPlain: true, callsLoop: false };
  let halts = 0;
  let start: number | undefined = from.offset;
  for (let { index } = from; start !== undefined; index--) {
    const [{ code }, caller] = [destination.calls[index] ?? from, destination.calls[index - 1]];
    const reached = new Set<number>([start]);
    const isEnd = (offset: number): boolean => destination.endsAt(index, offset) !== undefined;
    let returns = false;
    for (const offset of reached) {
      const isHere = index === from.index && offset === from.offset && !from.isInCallee;
      if (!isHere && isEnd(offset)) {
        route.marks.add(code.address + BigInt(pastTrap(code, offset)));
        const stretch = code.stretchAt(offset);
        route.isPlain &&= stretch?.offset === offset && stretch.startsRow;
        continue;
      }
      const flow = flowOf(code, offset);
      const called = conductOfCall(code, offset, flow);
      const changesLine = !isHere && code.stretchAt(offset)?.offset === offset;
      const isLost = flow.kind === "unknown" || (flow.kind === "return" && !caller);
      if (isLost) route.marks.add(code.address + BigInt(offset));
      if (flow.kind === "exit") route.exits.add(code.address + BigInt(offset));
      if (changesLine || (flow.kind !== "plain" && !called)) halts++;
      returns ||= flow.kind === "return";
      route.callsLoop ||= called?.loops === true;
      route.isPlain &&= !changesLine && !isLost && flow.kind !== "return";
      route.isShort &&= halts <= MAX_WARP_HALTS && !called?.loops && !called?.mayWait && flow.kind !== "barrier";
      route.isShort &&= !(flow.kind === "branch" && flow.target <= offset && comesBack(code, offset, isEnd));
      for (const next of successors(flow, offset)) reached.add(next);
    }
    start = returns ? caller?.offset : undefined;
  }
  route.isShort &&= !from.isInCallee;
  return route;
}
