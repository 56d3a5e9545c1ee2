/** Gives a tree its value in one frame, in C++'s order of evaluation. */
import { debuggingErrors, ignoreRefusal } from "../../../errors/debugging";
import { messageOf } from "../../../errors/userError";
import { valueErrors } from "../../../errors/values";
import { spellType } from "../../../gdb/typeNames";
import type { Names } from "../names/names";
import { asScalar, runFrom, sizeValue } from "../providers/parts";
import { viewOf } from "../providers/providers";
import type { Reader } from "../reader";
import { formatNumber } from "../scalars";
import { spell } from "../syntax/emit";
import { assigns, type Expression, type Node } from "../syntax/tree";
import { isNumber, type ScalarType } from "../types/type";
import { hasKind, type Value } from "../value";
import { binary, commonType, unary } from "./arithmetic";
import { assign } from "./assignment";
import { areEqual, callMethod, contentOf, subscript } from "./containers";
import { boolean, cast, convert, integerOf, leadsBack, scalarOf, truthOf } from "./conversions";
import { debuggerText, delegate, type Effects } from "./delegate";
import { callKnown } from "./functions";
import { literalIn } from "./literals";

export class Evaluator {
  constructor(
    readonly reader: Reader,
    private readonly names: Names,
    private readonly effects: Effects,
  ) {}

  /** Finds types, and reads and changes nothing. */
  get dry(): Evaluator {
    return new Evaluator(this.reader.dry, this.names, this.effects);
  }

  async evaluate(node: Expression): Promise<Value> {
    const { reader } = this;
    // A long sum is a deep tree, and would otherwise fill the stack.
    await Promise.resolve();
    switch (node.kind) {
      case "name":
        if (node.name.startsWith("$")) return this.delegate(node, node.name, false);
        return (await this.names.value(node.name, reader)).value;
      case "unary":
        return this.unary(node);
      case "binary":
        return this.binary(node);
      case "assign":
        return this.assign(node);
      case "conditional":
        return this.conditional(node);
      case "member":
        return this.member(node);
      case "index":
        return this.index(node);
      case "call":
        return this.call(node);
      case "cast":
        return this.cast(node);
      case "sizeof": {
        const { type, witness } =
          node.operand.kind === "type"
            ? await this.names.type(node.operand.type, reader)
            : await this.dry.evaluate(node.operand);
        return sizeValue(
          (type.kind === "pointer" && type.isReference ? await reader.types.targetOf(type, witness) : type).size,
        );
      }
      case "type":
        throw valueErrors.notAValue(spellType(node.type));
      case "repeat": {
        const first = await this.evaluate(node.first);
        const address = await reader.addressIn(first);
        if (!address) throw valueErrors.noAddress();
        return runFrom(
          { ...first, place: { kind: "memory", ...address } },
          await this.count("The element count", node.count),
        );
      }
      case "list":
      case "foreign":
        return this.delegate(node, spell(node), assigns(node));
      default:
        return literalIn(node.text, reader.types.platform) ?? this.delegate(node, node.text, false);
    }
  }

  async holds(node: Expression): Promise<boolean> {
    const value = await this.evaluate(node);
    const isTheirs = value.type.kind === "opaque" || (hasKind(value, "record") && !(await viewOf(value, this.reader)));
    if (!isTheirs) return truthOf(this.reader, value);
    return !(await truthOf(
      this.reader,
      await this.delegate(node, `!${await debuggerText(this.reader, value)}`, false),
    ));
  }

  async count(what: string, node: Expression): Promise<number> {
    // As C++ it would be its last part, which nobody means here.
    if (node.kind === "binary" && node.operator === ",") throw debuggingErrors.badCount(what, "a list");
    const value = await this.evaluate(node);
    const scalar = await scalarOf(this.reader, value);
    const count = scalar && isNumber(scalar.type) ? Number(await this.reader.number(scalar)) : NaN;
    if (this.reader.isDry || (Number.isSafeInteger(count) && count > 0)) return this.reader.isDry ? 1 : count;
    const text =
      scalar && isNumber(scalar.type)
        ? formatNumber(scalar.type, await this.reader.load(scalar))
        : `a ${value.type.name}`;
    throw debuggingErrors.badCount(what, text);
  }

  private delegate(node: Expression, text: string, changes: boolean): Promise<Value> {
    return delegate(this.reader, this.effects, text, changes, spell(node));
  }

  /** An operator that is overloaded, or whose operand only the debugger can compute with. */
  private async delegateWith(
    node: Expression,
    operands: Value[],
    write: (...texts: string[]) => string,
    changes = false,
  ): Promise<Value> {
    const texts = await Promise.all(operands.map((operand) => debuggerText(this.reader, operand)));
    return this.delegate(node, write(...texts), changes);
  }

  /** In order, since one may change what the next reads. */
  private async each(nodes: Expression[]): Promise<Value[]> {
    const values: Value[] = [];
    for (const node of nodes) values.push(await this.evaluate(node));
    return values;
  }

  /** Nothing where it is no pointer, nor anything known to act as one. */
  private async target(value: Value): Promise<Value | undefined> {
    const { reader } = this;
    if (hasKind(value, "array")) return reader.element(value, 0);
    const view = await viewOf(value, reader);
    const pointer = asScalar(value) ?? view?.scalar;
    if (view?.content) return contentOf(value, view);
    return pointer && hasKind(pointer, "pointer") ? reader.target(pointer) : undefined;
  }

  private async unary(node: Node<"unary">): Promise<Value> {
    const { operator } = node;
    if (operator === "!") return boolean(!(await this.holds(node.operand)));
    const operand = await this.evaluate(node.operand);
    const scalar = "*&".includes(operator) ? undefined : await scalarOf(this.reader, operand);
    if (scalar) return unary(this.reader, operator, scalar);
    if (operator === "&" && operand.type.kind !== "function") return this.reader.addressOf(operand);
    const target = operator === "*" && (await this.target(operand));
    if (target && target.type.kind === "void") throw valueErrors.badOperand(operator, operand.type.name);
    if (target) return target;
    if (isNumber(operand.type) && this.reader.onGpu) throw valueErrors.badOperand(operator, operand.type.name);
    return this.delegateWith(node, [operand], (text) => operator + text);
  }

  private async binary(node: Node<"binary">): Promise<Value> {
    const [{ operator }, { reader }] = [node, this];
    if (operator === "&&" || operator === "||") {
      const first = await this.holds(node.left);
      // A dry run looks at both sides, for names that are unknown.
      return boolean(first === (operator === "||") && !reader.isDry ? first : await this.holds(node.right));
    }
    const left = await this.evaluate(node.left);
    if (operator !== ",") return this.operate(node, operator, left, await this.evaluate(node.right));
    const run = assigns(node.left) ? undefined : (await viewOf(left, reader))?.elements?.run;
    const first = assigns(node.left) ? undefined : await this.target(run ?? left);
    const address = first && (await reader.addressIn(first));
    if (!address) return this.evaluate(node.right);
    return runFrom(
      { ...first, place: { kind: "memory", ...address } },
      await this.count("The element count", node.right),
    );
  }

  private async operate(node: Expression, operator: string, left: Value, right: Value): Promise<Value> {
    const { reader } = this;
    const isSame =
      /^[=!]=$/.test(operator) && [left, right].some(({ type }) => type.kind === "record")
        ? await areEqual(reader, left, right)
        : undefined;
    if (isSame !== undefined) return boolean(isSame === (operator === "=="));
    const isText = [left, right].some(({ type, place }) => type.kind === "array" && place?.kind === "debugger");
    const [a, b] = isText ? [] : await Promise.all([scalarOf(reader, left), scalarOf(reader, right)]);
    if (a && b) return binary(reader, operator, a, b);
    return this.delegateWith(node, [left, right], (first, second) => `${first} ${operator} ${second}`);
  }

  private async conditional({ test, then, otherwise }: Node<"conditional">): Promise<Value> {
    const [taken, skipped] = (await this.holds(test)) ? [then, otherwise] : [otherwise, then];
    const value = await this.evaluate(taken);
    const other = await this.dry
      .evaluate(skipped)
      .catch((error: unknown) => (this.reader.isDry ? Promise.reject(error as Error) : ignoreRefusal(error)));
    const [a, b] = [value.type, other?.type];
    if (!other || !b || !isNumber(a) || !isNumber(b)) return value;
    const isSame = a.kind === b.kind && a.size === b.size && signature(a) === signature(b);
    if (isSame) return { ...value, bitWidth: undefined };
    // gcc goes by a bit-field's declared type here, and nvcc by its width.
    const widthOf = ({ bitWidth }: Value): number | undefined => (this.reader.onGpu ? bitWidth : undefined);
    const common = commonType(
      { ...value, type: a, bitWidth: widthOf(value) },
      { ...other, type: b, bitWidth: widthOf(other) },
    );
    return convert(this.reader, value, common);
  }

  /** The object that `.` or `->` applies to. As in the debugger, either will do for either. */
  private async owner({ object, isArrow }: Node<"member">): Promise<Value> {
    const value = await this.evaluate(object);
    if (!isArrow && hasKind(value, "record")) return value;
    const target = await this.target(value);
    if (target || !isArrow || this.reader.onGpu || !hasKind(value, "record")) return target ?? value;
    const pointer = await this.delegateWith(object, [value], (text) => `${text}.operator->()`).catch(ignoreRefusal);
    return (pointer && (await this.target(pointer))) ?? value;
  }

  private async member(node: Node<"member">): Promise<Value> {
    const owner = await this.owner(node);
    const member = hasKind(owner, "record") && (await this.reader.member(owner, node.name));
    if (member) return member;
    const shown = (await viewOf(owner, this.reader))?.fields?.find(({ name }) => name === node.name);
    if (shown) return shown.value;
    // It may be static.
    const other =
      !this.reader.onGpu &&
      (await this.delegateWith(node, [owner], (text) => `${text}.${node.name}`).catch(ignoreRefusal));
    if (!other) throw valueErrors.noMember(owner.type.name, node.name);
    return other;
  }

  private async index(node: Node<"index">): Promise<Value> {
    const { reader } = this;
    const object = await this.evaluate(node.object);
    const indices = await this.each(node.indices);
    const view = await viewOf(object, reader);
    const element = view && (await subscript(reader, view, indices));
    if (element) return element;
    const [index, pointer] = [indices.at(-1), asScalar(object) ?? view?.scalar];
    if (index && hasKind(object, "array")) return reader.element(object, await integerOf(reader, index));
    if (index && pointer && hasKind(pointer, "pointer")) return reader.target(pointer, await integerOf(reader, index));
    if (pointer) throw valueErrors.badOperand("[]", object.type.name);
    if (reader.onGpu && hasKind(object, "record")) throw valueErrors.noCallsOnGpu(spell(node));
    return this.delegateWith(node, [object, ...indices], (text, ...rest) => `${text}[${rest.join()}]`);
  }

  /** `castTo`: the type of a cast around it. */
  private async call(node: Node<"call">, castTo?: string): Promise<Value> {
    const [{ callee }, { reader }] = [node, this];
    const name = callee.kind === "name" ? callee.name : undefined;
    if (name?.startsWith("$_")) return this.delegate(node, spell(node), assigns(node));
    const own = name === undefined ? undefined : (await this.names.variables.find(name, reader))?.value;
    const object =
      callee.kind === "member" ? await this.owner(callee) : name === undefined ? await this.evaluate(callee) : own;
    const operands = await this.each(node.operands);
    const method = callee.kind === "member" ? callee.name : "()";
    const known = object ? await this.callOn(object, method, operands) : await callKnown(reader, name ?? "", operands);
    if (known) return known;
    if (reader.onGpu) throw valueErrors.noCallsOnGpu(spell(node));
    if (!object) return this.callFunction(node, name ?? "", operands, castTo);
    const suffix = method === "()" ? "" : `.${method}`;
    return this.delegateWith(
      node,
      [object, ...operands],
      (text, ...texts) => `${text}${suffix}(${texts.join(", ")})`,
      true,
    );
  }

  /** A function without debug information, as most of libc's are, is refused unless a cast says what it returns. */
  private callFunction(node: Expression, name: string, operands: Value[], castTo?: string): Promise<Value> {
    const call = (cast = ""): Promise<Value> =>
      this.delegateWith(node, operands, (...texts) => `${cast}${name}(${texts.join(", ")})`, true);
    return call().catch((error: unknown) => {
      if (castTo && /has unknown return type/.test(messageOf(error))) return call(`(${castTo})`);
      throw error;
    });
  }

  /** A member that is a tensor is called as a method is. */
  private async callOn(object: Value, method: string, operands: Value[]): Promise<Value | undefined> {
    const member = method !== "()" && hasKind(object, "record") && (await this.reader.member(object, method));
    return (
      (await callMethod(this.reader, object, method, operands)) ??
      (member ? callMethod(this.reader, member, "()", operands) : undefined)
    );
  }

  private async cast(node: Node<"cast">): Promise<Value> {
    const typed = await this.names.type(node.type, this.reader);
    const operand = await (node.operand.kind === "call"
      ? this.call(node.operand, spellType(node.type))
      : this.evaluate(node.operand));
    const result = await cast(this.reader, operand, typed, node.style);
    if (result) return result;
    if (this.reader.onGpu) throw valueErrors.badConversion(operand.type.name, typed.type.name);
    const theirs = await this.delegateWith(node, [operand], (text) =>
      spell({ ...node, operand: { kind: "foreign", text, assigns: false } }),
    );
    if (node.style === "dynamic_cast" && !(await leadsBack(this.reader, theirs, operand)))
      throw valueErrors.falseCast();
    return theirs;
  }

  private async assign(node: Node<"assign">): Promise<Value> {
    const { reader, effects } = this;
    if (!effects.areAllowed && !reader.isDry) throw debuggingErrors.sideEffects(spell(node));
    if (node.value.kind === "list" && !node.operator)
      return this.assignList(node, await this.evaluate(node.target), node.value.items);
    const right = await this.evaluate(node.value);
    const target = await this.evaluate(node.target);
    const scalar = node.givesOld && asScalar(target);
    const old = scalar && { type: scalar.type, witness: scalar.witness, bits: await reader.load(scalar) };
    const result = await this.store(
      node,
      target,
      node.operator ? await this.operate(node, node.operator, target, right) : right,
    );
    return old || result;
  }

  private async store(node: Node<"assign">, target: Value, value: Value): Promise<Value> {
    this.effects.happened ||= !this.reader.isDry;
    // A debugger's variable takes the type of what it is given.
    const isDebuggers = node.target.kind === "name" && node.target.name.startsWith("$");
    const result = isDebuggers ? undefined : await assign(this.reader, target, value);
    return result ?? this.delegateWith(node, [target, value], (left, right) => `${left} = ${right}`, true);
  }

  private async assignList(node: Node<"assign">, target: Value, items: Expression[]): Promise<Value> {
    const { reader } = this;
    const fields = hasKind(target, "record") ? reader.fields(target) : [];
    const length = hasKind(target, "array") ? target.type.length : fields.length;
    if (length === 0 || (await viewOf(target, reader)))
      return this.store(node, target, await this.evaluate({ kind: "list", items }));
    if (items.length !== length) throw valueErrors.wrongItemCount(length, items.length);
    for (const [index, item] of items.entries()) {
      const part = hasKind(target, "array") ? reader.element(target, index) : ((await fields[index]?.read()) ?? target);
      await (item.kind === "list"
        ? this.assignList(node, part, item.items)
        : this.store(node, part, await this.evaluate(item)));
    }
    return target;
  }
}

function signature(type: ScalarType): unknown {
  return type.kind === "float" ? type.format : type.kind === "integer" ? `${type.isSigned} ${type.shows}` : type.name;
}
