/**
 * Which loads and stores move floating-point data. PTX does not say: a half is stored as a `u16`, a constant NaN as a
 * `u32`. So a value is followed back to what computed it, and an address to the parameter that it came from.
 */
import { FORMAT_BITS, type FloatFormat } from "../../../protocol/stores";
import { pointeesOf, type Pointee } from "./pointees";
import { accessOf, addressIn, membersOf, type Access, type FunctionBody, type Statement } from "./statements";

const FORMATS = new Map<string, FloatFormat>([
  ...([
    ["f64", "double"],
    ["f32", "float"],
    ["f16", "half"],
    ["f16x2", "half"],
  ] as const),
  ...([
    ["bf16", "bf16"],
    ["bf16x2", "bf16"],
  ] as const),
]);
const COPIES = /^(mov|selp|cvta|prmt|shfl)$/;
const INTEGER_ARITHMETIC = /^(add|sub|mul|mad|div|rem|neg|abs|min|max|popc|clz)$/;

/** Of a class that is passed or returned by value, so many bytes are followed. */
const MOST_PASSED_BYTES = 16;

/** A register, a parameter or a place on the stack. */
interface Node {
  copiedFrom: Node[];
  /** Those that it would be an offset from, if it were an address. */
  offsetFrom: Node[];
  computedAs?: Pointee;
  pointsTo?: { pointee: Pointee; isOfKernel: boolean };
  loadedBy: Statement[];
}

function reachedFrom(starts: Node[], next: (node: Node) => Node[]): Node[] {
  const reached = new Set(starts);
  for (const node of reached) for (const each of next(node)) reached.add(each);
  return [...reached];
}

function onlyOf<Value>(values: Value[]): Value | undefined {
  return new Set(values).size === 1 ? values[0] : undefined;
}

/** The format of its result, and that of its operands. */
function formatsOf({ name, modifiers }: Statement): [FloatFormat | undefined, FloatFormat | undefined] {
  const types = modifiers.filter((each) => /^([bsuf]\d|bf16|e\dm\d|tf32)/.test(each));
  const [first, last] = [FORMATS.get(types[0] ?? ""), FORMATS.get(types.at(-1) ?? "")];
  if (/^(set|setp|testp)$/.test(name)) return [undefined, last];
  // A matrix product's operands have several formats.
  return /mma$/.test(name) ? [first, undefined] : [first, last];
}

export class DataFlow {
  private readonly nodes = new Map<string, Node>();
  private readonly usedAs = new Map<Statement, FloatFormat>();
  private readonly stackOffsets = new Map<FunctionBody, Map<string, number>>();
  private readonly pointees = new Map<string, (Pointee | undefined)[]>();

  /** `signatures` are demangled, by the functions' names. */
  constructor(
    private readonly bodies: Map<string, FunctionBody>,
    signatures: Map<string, string>,
  ) {
    const uses: [Node, FloatFormat][] = [];
    for (const [name, body] of bodies) {
      const { parameters, item } = body;
      const pointees = pointeesOf(signatures.get(name) ?? "", parameters.length);
      this.pointees.set(name, pointees);
      this.findStackAddresses(body);
      for (const [index, pointee] of pointees.entries())
        if (pointee)
          this.node(name, parameters[index] ?? "").pointsTo = { pointee, isOfKernel: item.kind === "kernel" };
    }
    for (const body of bodies.values()) for (const statement of body.statements) this.take(body, statement, uses);
    for (const format of new Set(FORMATS.values())) {
      const used = uses.flatMap(([node, as]) => (as === format ? node : []));
      for (const { loadedBy } of reachedFrom(used, (node) => node.copiedFrom))
        for (const load of loadedBy) this.usedAs.set(load, format);
    }
  }

  isOnStack(body: FunctionBody, statement: Statement, { space, address }: Access): boolean {
    return space === "local" || this.stackOffsetOf(body, statement.resolve(addressIn(address).base)) !== undefined;
  }

  /** Nothing for integers, and for data of unknown type. */
  formatOf(body: FunctionBody, statement: Statement, access: Access): FloatFormat | undefined {
    const register = (operand: string): Node => this.node(body.item.name, statement.resolve(operand));
    const isLoad = statement.name.startsWith("ld");
    const pointee = access.space === "param" ? undefined : this.pointeeAt(register(addressIn(access.address).base));
    if (pointee === "integer") return undefined;
    const origins = isLoad ? [] : reachedFrom(access.values.map(register), (node) => node.copiedFrom);
    const computed = origins.flatMap(({ computedAs }) => computedAs ?? []);
    const agreed = isLoad ? this.usedAs.get(statement) : onlyOf(computed);
    // bfloat16 is often rounded by integer arithmetic.
    const isReused = pointee && FORMAT_BITS[pointee] > 16 && computed.includes("integer");
    const isIntegerAtomic =
      /^(atom|red)$/.test(statement.name) && !statement.modifiers.some((m) => /^(exch|cas)$/.test(m));
    const inferred = agreed !== "integer" && agreed && !pointee ? agreed : isReused ? undefined : pointee;
    const declared = FORMATS.get(access.type);
    // Packed halves may be moved as floats.
    const isPacked = !isIntegerAtomic && pointee && declared && FORMAT_BITS[pointee] === 16 && agreed !== declared;
    const format = isPacked ? pointee : (declared ?? (isIntegerAtomic ? undefined : inferred));
    return format && FORMAT_BITS[format] <= access.width ? format : undefined;
  }

  /** Whether a load may bring in a half that `formatOf` does not know for one. */
  mayHideHalf(body: FunctionBody, statement: Statement, access: Access): boolean {
    const base = this.node(body.item.name, statement.resolve(addressIn(access.address).base));
    return access.width === 16 && this.pointeeAt(base) === undefined;
  }

  private pointeeAt(address: Node): Pointee | undefined {
    const bases = reachedFrom([address], (node) => [...node.copiedFrom, ...node.offsetFrom]);
    const known = bases.flatMap(({ pointsTo }) => pointsTo ?? []);
    // A function that takes an integer's address may be given a float's, for its bits.
    const telling = known.filter(({ pointee, isOfKernel }) => isOfKernel || pointee !== "integer");
    return onlyOf((telling.length > 0 ? telling : known).map(({ pointee }) => pointee));
  }

  private node(owner: string, name: string, offset = 0): Node {
    const key = `${owner} ${name} ${offset}`;
    const node = this.nodes.get(key) ?? { copiedFrom: [], offsetFrom: [], loadedBy: [] };
    this.nodes.set(key, node);
    return node;
  }

  private stackOffsetOf(body: FunctionBody, register: string): number | undefined {
    return /^(%SPL?|__local_depot\d*)$/.test(register) ? 0 : this.stackOffsets.get(body)?.get(register);
  }

  private take(body: FunctionBody, statement: Statement, uses: [Node, FloatFormat][]): void {
    const { name, operands, modifiers } = statement;
    const nodesOf = (operand?: string): Node[] =>
      membersOf(operand).map((each) => this.node(body.item.name, statement.resolve(each.replace(/\|.*/, ""))));
    const access = accessOf(statement);
    if (access) return this.takeAccess(body, statement, access, uses);
    if (name === "call") return this.takeCall(body, statement);
    const [results, inputs] = [nodesOf(operands[0]), operands.slice(1).flatMap(nodesOf)];
    const [made, used] = formatsOf(statement);
    const isResize = name === "cvt" && modifiers.every((each) => /^[us](16|32)$/.test(each));
    const isCopy = COPIES.test(name) || isResize;
    for (const result of results) {
      if (isCopy) result.copiedFrom.push(...inputs.slice(0, name === "shfl" ? 1 : name === "mov" ? undefined : 2));
      // A move's type may be that of its register alone.
      if (made && name !== "mov") result.computedAs = made;
      else if (!made && INTEGER_ARITHMETIC.test(name)) result.computedAs = "integer";
      if (/^(add|mad)$/.test(name) && !made) result.offsetFrom.push(...inputs.slice(name === "mad" ? 2 : 0));
    }
    if (name === "shfl") results[0]?.loadedBy.push(statement);
    if (used && !isCopy) for (const input of inputs) uses.push([input, used]);
  }

  /** The registers that always hold an address on the stack. The offset is NaN where it is computed. */
  private findStackAddresses(body: FunctionBody): void {
    const [offsets, writes] = [new Map<string, number>(), new Map<string, number>()];
    this.stackOffsets.set(body, offsets);
    const resolved = body.statements.map((each) => ({ name: each.name, operands: each.operands.map(each.resolve) }));
    for (const [target = ""] of resolved.map(({ operands }) => operands))
      writes.set(target, (writes.get(target) ?? 0) + 1);
    for (const {
      name,
      operands: [target = "", source = "", added = "0"],
    } of resolved) {
      const offset = /^(add|mov|cvta)$/.test(name) ? this.stackOffsetOf(body, source) : undefined;
      if (offset !== undefined && writes.get(target) === 1) offsets.set(target, offset + Number(added));
    }
  }

  private takeAccess(body: FunctionBody, statement: Statement, access: Access, uses: [Node, FloatFormat][]): void {
    const [owner, { base, offset }] = [body.item.name, addressIn(access.address)];
    const onStack = this.stackOffsetOf(body, statement.resolve(base));
    const format = FORMATS.get(access.type);
    for (const [index, value] of access.values.entries()) {
      const [register, at] = [this.node(owner, statement.resolve(value)), offset + (index * access.width) / 8];
      const stacked =
        onStack === undefined || Number.isNaN(onStack) ? undefined : this.node(owner, "stack", onStack + at);
      const slot = access.space === "param" ? this.node(owner, statement.resolve(base), at) : stacked;
      if (statement.name.startsWith("ld")) {
        if (slot) register.copiedFrom.push(slot);
        register.loadedBy.push(statement);
      } else if (slot) slot.copiedFrom.push(register);
      else if (format) uses.push([register, format]);
    }
  }

  private takeCall(body: FunctionBody, statement: Statement): void {
    const at = statement.operands.findIndex((operand) => !operand.startsWith("("));
    const callee = this.bodies.get(statement.operands[at] ?? "");
    if (!callee) return;
    const [caller, called] = [body.item.name, callee.item.name];
    const [result] = at > 0 ? membersOf(statement.operands[0]) : [];
    const given = membersOf(statement.operands[at + 1] ?? "()");
    for (let offset = 0; offset < MOST_PASSED_BYTES; offset += 2) {
      const own = (name: string): Node => this.node(caller, statement.resolve(name), offset);
      if (result) own(result).copiedFrom.push(this.node(called, "func_retval0", offset));
      for (const [index, name] of given.entries())
        this.node(called, callee.parameters[index] ?? "", offset).copiedFrom.push(own(name));
    }
    // A constructor or an assignment writes its result through a pointer.
    for (const [index, pointee] of (this.pointees.get(called) ?? []).entries()) {
      const passed = body.statements.findLast(
        (each) =>
          each.start < statement.start && each.name === "st" && addressIn(each.operands[0]).base === given[index],
      );
      const onStack = pointee && passed && this.stackOffsetOf(body, passed.resolve(passed.operands[1] ?? ""));
      if (typeof onStack === "number") this.node(caller, "stack", onStack).computedAs = pointee;
    }
  }
}
