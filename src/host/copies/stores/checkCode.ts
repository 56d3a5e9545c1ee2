/**
 * The PTX around a checked store or load. A warp takes every branch as a whole, so its lanes stay together as they would
 * without it. Nothing here is a call, so a trap has the store's own frame and line.
 */
import { FORMAT_BITS, infinityBits, MAX_WATCHES, NON_FINITE } from "../../../protocol/stores";
import type { FloatFormat, NonFinite } from "../../../protocol/stores";
import { indexInGrid } from "../ptx";
import { ADDRESS_BITS, deskOffset, LOAD_SLOTS, TAG_THREAD_BITS, type DeskField } from "./desk";
import { addressIn, membersOf, type Access, type FunctionBody, type Statement } from "./statements";

export interface Checked {
  body: FunctionBody;
  statement: Statement;
  access: Access;
}

const SLOT_BYTES = 32;
const desk = (field: DeskField, offset = 0): string => `[lanewise_state+${deskOffset(field) + offset}]`;
const range = (count: number): number[] => [...Array(count).keys()];

/** `_name` is a register or label of ours. Each statement gets a line, as the other rewrites expect. */
function scoped(code: string, declarations = ""): string {
  const registers =
    ".reg .pred _p, _q, _own, _runs; .reg .b32 _lanes, _hits, _m, _n; .reg .b64 _at, _a, _b, _c, _ticket;";
  const text = `{ ${registers} ${declarations} ${code} }`.replace(
    /(?<=[\s,{[@!])_(?=[a-z]\w*\b)(?!lanewise)/g,
    "lanewise_",
  );
  return text.replace(/;\s*/g, ";\n");
}

const inOneWord = (axes: string): string =>
  `mov.u32 _m, %${axes}.y; mov.u32 _n, %${axes}.z; mad.lo.u32 _m, _n, 65536, _m; mov.u32 _n, %${axes}.x; mov.b64 _a, {_n, _m};`;

/** For the start of a function that has checks for NaNs. */
export function threadTag(): string {
  return scoped(`mov.u64 _c, 0; ${indexInGrid("_c", "_a", "_b", "_m")}
    and.b64 _a, _c, ${LOAD_SLOTS - 1}; mov.u64 _b, lanewise_loads; mad.lo.u64 lanewise_slot, _a, ${SLOT_BYTES}, _b;
    mov.u64 _a, %gridid; shl.b64 _a, _a, ${TAG_THREAD_BITS}; add.u64 _c, _c, 1; add.u64 lanewise_tag, _a, _c;`);
}

export const TAG_DECLARATION = ".reg .b64 lanewise_tag, lanewise_slot;";
export const LOADS_DECLARATION = `.global .align 16 .b8 lanewise_loads[${LOAD_SLOTS * SLOT_BYTES}];`;

/** Sets `_at` and `_runs`, before the statement may overwrite what they are made from. */
function prologue({ body, statement, access }: Checked): string {
  const { base, offset } = addressIn(access.address);
  const isAddressable = access.space !== "param" && access.address !== "";
  const address = body.widthOf(statement.resolve(base)) === 32 ? `cvt.u64.u32 _at, ${base};` : `mov.u64 _at, ${base};`;
  const guard = statement.guard?.startsWith("!")
    ? `not.pred _runs, ${statement.guard.slice(1)};`
    : `mov.pred _runs, ${statement.guard ?? 1};`;
  return `${isAddressable ? `${address} add.s64 _at, _at, ${offset};` : "mov.u64 _at, 0;"} ${guard}`;
}

function unguarded({ name, modifiers, operands }: Statement): string {
  return `${[name, ...modifiers].join(".")} ${operands.join(", ")};`;
}

const anyLane = (predicate: string, label: string, negation = ""): string =>
  `vote.sync.any.pred _q, ${predicate}, _lanes; @${negation}_q bra ${label};`;

/** `_own` becomes true in the first lane of `_hits`, which then lacks it. */
const NEXT_LANE =
  "neg.s32 _m, _hits; and.b32 _m, _m, _hits; xor.b32 _hits, _hits, _m; mov.u32 _n, %lanemask_eq; setp.eq.u32 _own, _m, _n;";

/** `meanwhile` may leave the wait. */
function takeDesk(label: string, meanwhile = ""): string {
  return `mov.u64 _ticket, 0; @_own atom.global.add.u64 _ticket, ${desk("tickets")}, 1; add.u64 _ticket, _ticket, 1;
    ${label}: ${meanwhile} mov.u64 _a, 0; @_own atom.global.cas.b64 _a, ${desk("holder")}, 0, _ticket;
    setp.ne.u64 _p, _a, 0; ${anyLane("_p", label)} membar.gl;`;
}

const note = (field: DeskField, value: string, offset = 0, width = 64): string =>
  `@_own st.volatile.global.b${width} ${desk(field, offset)}, ${value};`;

function trap(site: number, label: string): string {
  return `${note("site", `${site}`)} ${note("address", "_at")} mov.u64 _a, %gridid; ${note("grid", "_a")}
    ${inOneWord("ctaid")} ${note("block", "_a")} ${inOneWord("tid")} ${note("thread", "_a")} membar.gl;
    ${note("filledBy", "_ticket")} membar.gl;
    ${label}: brkpt; ld.volatile.global.u64 _a, ${desk("holder")}; setp.eq.and.u64 _p, _a, _ticket, _own; ${anyLane("_p", label)}`;
}

export const sizeOf = ({ width, values }: Access): number => (width / 8) * values.length;

/** The lanes that touch a watch store one at a time, holding the desk, so the old and the new value are that lane's own. */
export function watchedStore(checked: Checked, site: number): string {
  const [store, size] = [unguarded(checked.statement), sizeOf(checked.access)];
  const [words, width] = [range(Math.ceil(size / 8)), Math.min(64, 8 * size)];
  const overlaps = (place: string): string =>
    `ld.global.v2.u64 {_a, _b}, ${place}; setp.lt.and.u64 _p, _at, _b, _runs; setp.gt.and.u64 _p, _end, _a, _p;`;
  const load = (into: string, word: number): string => `@_own ld.volatile.global.u${width} ${into}, [_at+${8 * word}];`;
  const compare = (word: number): string =>
    `${load("_a", word)} ${note("after", "_a", 8 * word)} ${note("before", `_old${word}`, 8 * word)} setp.ne.or.u64 _p, _a, _old${word}, _p;`;
  const code = `${prologue(checked)} add.u64 _end, _at, ${size}; ${overlaps(desk("hull"))}
    activemask.b32 _lanes; ${anyLane("_p", "_near")} @_runs ${store} bra _done;
    _near: mov.pred _own, 0; mov.u64 _c, lanewise_state; mov.u32 _m, 0;
    _each: ${overlaps(`[_c+${deskOffset("watches")}]`)} or.pred _own, _own, _p; add.u64 _c, _c, 16; add.u32 _m, _m, 1;
    setp.lt.u32 _q, _m, ${MAX_WATCHES}; @_q bra _each;
    vote.sync.ballot.b32 _hits, _own, _lanes; xor.pred _p, _runs, _own; @_p ${store}
    _next: setp.eq.u32 _q, _hits, 0; @_q bra _done; ${NEXT_LANE} ${takeDesk("_wait")}
    ${words.map((word) => load(`_old${word}`, word)).join(" ")} @_own ${store} membar.gl;
    mov.pred _p, 0; ${words.map(compare).join(" ")} and.pred _p, _p, _own; ${anyLane("_p", "_changed")}
    ${note("holder", "0")} bra _next;
    _changed: ${trap(site, "_trap")} bra _next;
    _done:`;
  return scoped(code, `.reg .b64 _end, ${words.map((word) => `_old${word}`).join(", ")};`);
}

/** Copies an operand's low bits to a register of just that width. */
function copyBits({ body, statement, access: { width, type } }: Checked, into: string, operand: string): string {
  const own = body.widthOf(statement.resolve(operand));
  if (own !== undefined && own > width) return `cvt.u${width}.u${own} ${into}, ${operand};`;
  return `mov.${own === undefined && /^f(32|64)$/.test(type) ? type : `b${width}`} ${into}, ${operand};`;
}

/** Sets `_p` if any number in these registers is of the kind. */
function holds(kind: NonFinite, format: FloatFormat, registers: string[], width: number): string {
  const bits = FORMAT_BITS[format];
  const tests = registers.flatMap((register) =>
    range(width / bits).map((element) => {
      const [magnitude, infinity] = [(1n << BigInt(bits - 1)) - 1n, infinityBits(format)].map(
        (each) => each << BigInt(element * bits),
      );
      return `and.b${width} _bits, ${register}, ${magnitude}; setp.${kind === "nan" ? "gt" : "eq"}.or.u${width} _p, _bits, ${infinity}, _p;`;
    }),
  );
  return `mov.pred _p, 0; ${tests.join(" ")} and.pred _p, _p, _runs;`;
}

const slotOf = (kind: NonFinite): string => `[lanewise_slot+${(SLOT_BYTES / 2) * NON_FINITE.indexOf(kind)}]`;

function noteLoad(kinds: NonFinite[], format: FloatFormat, registers: string[], width: number, site: number): string {
  const notes = kinds.map(
    (kind) => `${holds(kind, format, registers, width)} @_p st.global.v2.u64 ${slotOf(kind)}, {lanewise_tag, _a};`,
  );
  return `or.b64 _a, _at, ${BigInt(site) << BigInt(ADDRESS_BITS)}; ${notes.join(" ")}`;
}

const valueRegisters = ({ values }: Access, name: string): string[] => values.map((_, index) => `_${name}${index}`);

/** It has no branch, which would keep ptxas from fusing a product before it with a sum after it. */
export function notedLoad(checked: Checked, format: FloatFormat, kinds: NonFinite[], site: number): string {
  const { statement, access } = checked;
  const registers = valueRegisters(access, "value");
  const copies = access.values.map((value, index) =>
    value === "_" ? `mov.b${access.width} _value${index}, 0;` : copyBits(checked, `_value${index}`, value),
  );
  const code = `${prologue(checked)} ${statement.guard ? "@_runs " : ""}${unguarded(statement)} ${copies.join(" ")}
    ${access.space ? "" : "isspacep.local _q, _at; and.pred _runs, _runs, !_q;"} ${noteLoad(kinds, format, registers, access.width, site)}`;
  return scoped(code, `.reg .b${access.width} _bits, ${registers.join(", ")};`);
}

/** What an atomic sum leaves is known from what it found, so a `red` becomes an `atom`. */
export function withResult(statement: Statement, access: Access): Statement {
  const [results, isUnused] = [
    valueRegisters(access, "found"),
    statement.name === "red" || statement.operands[0] === "_",
  ];
  if (!isUnused || !statement.modifiers.includes("add")) return statement;
  const result = results.length > 1 ? `{${results.join(", ")}}` : results.join();
  return {
    ...statement,
    name: "atom",
    operands: [result, ...statement.operands.slice(statement.name === "red" ? 0 : 1)],
  };
}

/** `store` is the statement's text, or what stands for it. `sites` are those of its kinds. */
export function finiteStore(
  checked: Checked,
  store: string,
  format: FloatFormat,
  sites: [NonFinite, number][],
  loadSite: number,
): string {
  const { statement, access } = checked;
  const [{ width, type, space }, registers] = [access, valueRegisters(access, "value")];
  const found = statement.modifiers.includes("add") ? membersOf(statement.operands[0]) : [];
  const sums = found.map((old, index) => `add.rn.${type} _value${index}, _value${index}, ${old};`);
  const kinds = sites.map(([kind]) => kind);
  const check = ([kind, site]: [NonFinite, number]): string => {
    const leaveIfMuted = `ld.volatile.global.u64 _a, ${desk("mutes", 8 * site)}; mov.u64 _b, %gridid; add.u64 _b, _b, 1;
      setp.eq.u64 _p, _a, _b; setp.eq.or.s64 _p, _a, -1, _p; ${anyLane("_p", `_done${kind}`)}`;
    return `${holds(kind, format, registers, width)} activemask.b32 _lanes; vote.sync.ballot.b32 _hits, _p, _lanes;
      setp.eq.u32 _q, _hits, 0; @_q bra _done${kind}; ${leaveIfMuted} ${NEXT_LANE} ${takeDesk(`_wait${kind}`, leaveIfMuted)}
      ${registers.map((register, index) => note("after", register, (index * width) / 8, width)).join(" ")}
      ld.volatile.global.v2.u64 {_a, _b}, ${slotOf(kind)}; ${note("loadTag", "_a")} ${note("load", "_b")} ${note("tag", "lanewise_tag")}
      ${trap(site, `_trap${kind}`)}
      _done${kind}:`;
  };
  const code = `${prologue(checked)} ${access.values.map((value, index) => copyBits(checked, `_value${index}`, value)).join(" ")}
    ${store} ${space ? "" : "isspacep.global _q, _at; and.pred _runs, _runs, _q;"}
    ${found.length > 0 ? noteLoad(kinds, format, found, width, loadSite) : ""} ${sums.join(" ")} ${sites.map(check).join(" ")}`;
  return scoped(code, `.reg .b${width} _bits, ${[...registers, ...valueRegisters(access, "found")].join(", ")};`);
}

export function plainly(statement: Statement): string {
  return `${statement.guard ? `@${statement.guard} ` : ""}${unguarded(statement)}`;
}
