/**
 * The pieces that gates are made of, as C++ with inline PTX. They call no function, so they add no frame, and their
 * variables are out of scope where a thread stops.
 */
import { indexInGrid } from "../../host/copies/ptx";
import { stateWords } from "../../host/copies/stores/desk";
import { MAX_RANGES, WORD } from "../hook/layout";

export const MAX_GATES = 16;
/** A gate's words in `lanewise_state`. The first `GATE.length` words of that are `STATE_MAGIC` and spare. */
export const GATE = ["isOpen", "stopFrom", "hits", "firstHit", "buffer", "count"] as const;
export const STATE_MAGIC = 0x6c616e6577697365n;
export const LOG = { records: 16384, words: 16, values: 11 };
/** What `__lanewise_kind` gives. */
export const KINDS = ["none", "bool", "signed", "unsigned", "float", "double"] as const;
const WARP_SLOTS = 512 * 64;

export function gateOffset(slot: number, field: (typeof GATE)[number]): number {
  return WORD * ((slot + 1) * GATE.length + GATE.indexOf(field));
}

/** PTX. `counting` are the slots of the gates that count hits, and `sites` counts the checked stores and loads. */
export function declarations(counting: number[], sites = 0): string {
  const words = (name: string, count: number): string => `.visible .global .align 16 .u64 ${name}[${count}]`;
  return [
    `${words("lanewise_state", stateWords(sites))} = {${STATE_MAGIC}};`,
    `${words("lanewise_ranges", 1 + 2 * MAX_RANGES)};`,
    ".extern .shared .align 1 .b8 lanewise_dynamic[];",
    ...counting.map((slot) => `${words(`lanewise_warps${slot}`, WARP_SLOTS)};`),
  ].join("\n");
}

const kinds = { 1: ["bool"], 2: ["short", "int", "long", "long long"], 4: ["float"], 5: ["double"] };
const narrow = ["char", "signed char", "unsigned char"];

/** A trait that is left undefined for a type fails the compile, and the term is then left to the debugger. */
export const PREAMBLE = `
template <class T> struct __lanewise_bare { typedef T type; };
template <class T> struct __lanewise_bare<T &> : __lanewise_bare<T> {};
template <class T> struct __lanewise_bare<T &&> : __lanewise_bare<T> {};
template <class T> struct __lanewise_bare<const T> : __lanewise_bare<T> {};
template <class T> struct __lanewise_bare<volatile T> : __lanewise_bare<T> {};
template <class T> struct __lanewise_bare<const volatile T> : __lanewise_bare<T> {};
template <class T> struct __lanewise_bare<T *__restrict__> { typedef T *type; };
template <class T> using __lanewise_type = typename __lanewise_bare<T>::type;
template <class T, bool = __is_class(T) || __is_union(T)> struct __lanewise_scalar;
template <class T> struct __lanewise_scalar<T, false> { static const bool value = true; typedef T type; };
template <class T, bool = __is_class(T) && sizeof(T) <= 2> struct __lanewise_number : __lanewise_scalar<T> {};
template <class T> struct __lanewise_number<T, true> { typedef float type; };
template <class T, unsigned long N> struct __lanewise_number<T[N], false> { typedef const T *type; };
template <class T> struct __lanewise_extent;
template <class T> struct __lanewise_extent<T *> { static const unsigned long value = 0; };
template <class T> struct __lanewise_extent<T[]> { static const unsigned long value = 0; };
template <class T, unsigned long N> struct __lanewise_extent<T[N]> { static const unsigned long value = N; };
template <class T> struct __lanewise_refers { static const unsigned long size = 0; };
template <class T> struct __lanewise_refers<T &> { static const unsigned long size = sizeof(T); };
template <class T> __attribute__((device)) unsigned long long __lanewise_at(const T &x) { return (unsigned long long)&x; }
template <class T> struct __lanewise_kind;
${Object.entries({ ...kinds, 3: kinds[2].map((type) => `unsigned ${type}`) })
  .flatMap(([kind, types]) =>
    types.map((type) => `template <> struct __lanewise_kind<${type}> { enum { value = ${kind} }; };`),
  )
  .join("\n")}
template <class T, bool = __is_enum(T)> struct __lanewise_any_kind : __lanewise_kind<T> {};
template <class T> struct __lanewise_any_kind<T, true> : __lanewise_kind<long> {};
${narrow.map((type) => `template <> struct __lanewise_any_kind<${type}, false> : __lanewise_kind<int> {};`).join("\n")}
`;

/** `%name` is a special register, `%0` an operand, and `$name` a label. Its own registers need no declaring. */
function assembly(body: string, outputs: string, inputs: string[]): string {
  const registers = ".reg .pred p, q; .reg .b32 m, n; .reg .b64 a, b, c, d, e, f;";
  const lines = `{ ${registers} ${body} }`.replace(/%(?=[a-z])/g, "%%").split("\n");
  return `asm volatile(${JSON.stringify(lines.map((line) => line.trim()).join("\n"))} : ${outputs} : ${inputs.join(", ")});`;
}

/** An expression that is true if the PTX sets `p`. */
function test(body: string, ...inputs: string[]): string {
  return `({ unsigned __lanewise; ${assembly(`${body}\nselp.u32 %0, 1, 0, p;`, '"=r"(__lanewise)', inputs)} __lanewise; })`;
}

const field = (slot: number, name: (typeof GATE)[number]): string => `[lanewise_state+${gateOffset(slot, name)}]`;
const wide = (value: string): string => `"l"((unsigned long long)(${value}))`;
const flag = (value: string): string => `"r"((unsigned)(bool)(${value}))`;

/** A warp goes in as a whole, so that its lanes stay together as they would without the gate. */
export function anyLaneOrOpen(slot: number, value: string): string {
  return test(
    `ld.volatile.global.u64 a, ${field(slot, "isOpen")}; setp.ne.u64 q, a, 0; setp.ne.or.u32 p, %1, 0, q;
    activemask.b32 m; vote.sync.any.pred p, p, m;`,
    flag(value),
  );
}

/** Keeps a value, and so its variables, alive up to here. */
export function keepAlive(value: string): string {
  return assembly(`st.volatile.global.u32 [lanewise_state+${WORD}], %0;`, "", [flag(value)]);
}

/** Whether so many bytes can be read without a fault. Nothing tells how far local memory goes, so `trustsLocal` does. */
export function isReadable(address: string, size: string, alignment: string, trustsLocal: boolean): string {
  return test(
    `sub.u64 a, %3, 1; and.b64 a, a, %1; setp.eq.u64 p, a, 0; @!p bra $done;
    isspacep.local q, %1; setp.ne.u32 p, ${Number(trustsLocal)}, 0; @q bra $done;
    isspacep.shared q, %1; @!q bra $global;
    cvta.to.shared.u64 a, %1; add.u64 a, a, %2; mov.u32 m, %dynamic_smem_size; cvt.u64.u32 b, m; mov.u64 c, lanewise_dynamic; add.u64 b, b, c;
    setp.le.u64 p, a, b; bra $done;
    $global: mov.u64 f, lanewise_ranges; mov.u64 a, 0; ld.global.u64 b, [f];
    $search: setp.lt.u64 p, a, b; @!p bra $done;
    add.u64 c, a, b; shr.u64 c, c, 1; mad.lo.u64 d, c, 16, f; ld.global.u64 e, [d+8]; ld.global.u64 d, [d+16];
    setp.lt.u64 q, %1, e; @q mov.u64 b, c; @q bra $search;
    setp.ge.u64 q, %1, d; @q add.u64 a, c, 1; @q bra $search;
    sub.u64 d, d, %1; setp.ge.u64 p, d, %2;
    $done:`,
    ...[address, size, alignment].map(wide),
  );
}

/**
 * Counts a hit, and tells whether it is one to stop at. The debugger counts once for all the warps that it finds at a
 * line, so each of the GPU's warp slots numbers its own arrivals, on from where the count stood when the launch began.
 */
export function countHit(slot: number): string {
  return test(`activemask.b32 m; mov.u32 n, %lanemask_lt; and.b32 m, m, n; setp.eq.u32 p, m, 0; @!p bra $done;
    mov.u64 a, %gridid; add.u64 a, a, 1; shl.b64 a, a, 32;
    ld.volatile.global.u64 b, ${field(slot, "hits")}; xor.b64 b, b, 0xffffffff; or.b64 b, b, a;
    atom.global.max.u64 c, ${field(slot, "firstHit")}, b; max.u64 b, b, c; not.b64 b, b;
    mov.u32 m, %smid; mov.u32 n, %warpid; mad.lo.u32 m, m, 64, n; and.b32 m, m, ${WARP_SLOTS - 1};
    mov.u64 f, lanewise_warps${slot}; mad.wide.u32 f, m, 8, f; ld.volatile.global.u64 c, [f];
    xor.b64 d, c, a; shr.u64 d, d, 32; setp.eq.u64 q, d, 0; selp.b64 b, c, b, q; and.b64 b, b, 0xffffffff;
    add.u64 b, b, 1; or.b64 c, a, b; st.volatile.global.u64 [f], c; atom.global.max.u64 c, ${field(slot, "hits")}, b;
    ld.volatile.global.u64 c, ${field(slot, "stopFrom")}; setp.ge.u64 p, b, c;
    $done:`);
}

export interface Packed {
  kind: string;
  value: string;
}

/** Leaves a value's bits in `e`, an integer's widened. It takes four operands. */
function pack({ kind, value }: Packed, operand: number): { body: string; inputs: string[] } {
  const isKind = (name: (typeof KINDS)[number]): string => `setp.eq.u64 q, %${operand}, ${KINDS.indexOf(name)};`;
  return {
    body: `mov.u64 e, %${operand + 1}; ${isKind("double")} @q mov.b64 e, %${operand + 2};
    ${isKind("float")} mov.b32 m, %${operand + 3}; @q cvt.u64.u32 e, m;`,
    inputs: [wide(kind), `"l"((long long)(${value}))`, `"d"((double)(${value}))`, `"f"((float)(${value}))`],
  };
}

const inOneWord = (axes: string, shifts: number[]): string =>
  `mov.u64 e, 0; ${shifts.map((by, at) => `mov.u32 m, %${axes}.${"xyz"[at]}; cvt.u64.u32 d, m; shl.b64 d, d, ${by}; or.b64 e, e, d;`).join(" ")}`;

/**
 * Appends to a ring that the adapter reads meanwhile: a number from 1, the block, the thread, the kinds and the values.
 * The last word is the xor of the others, by which a record that is half written or overwritten is known.
 */
export function logValues(slot: number, values: Packed[]): string {
  const [address, sum] = ["__lanewise_record", "__lanewise_sum"];
  const both = `"+l"(${address}), "+l"(${sum})`;
  const store = (word: number): string => `st.volatile.global.u64 [%0+${WORD * word}], e; xor.b64 %1, %1, e;`;
  const start = `atom.global.add.u64 e, ${field(slot, "count")}, 1; ld.volatile.global.u64 a, ${field(slot, "buffer")};
    and.b64 b, e, ${LOG.records - 1}; mad.lo.u64 %0, b, ${WORD * LOG.words}, a; add.u64 e, e, 1; ${store(0)}
    ${inOneWord("ctaid", [0, 32, 48])} ${store(1)} ${inOneWord("tid", [0, 32, 48])} ${store(2)} mov.u64 e, %2; ${store(3)}`;
  const allKinds = values.map(({ kind }, index) => `(unsigned long long)(${kind}) << ${4 * index}`).join(" | ");
  const stores = values.map((value, index) => {
    const { body, inputs } = pack(value, 2);
    return assembly(`${body} ${store(4 + index)}`, both, inputs);
  });
  const end = assembly(`mov.u64 e, %1; ${store(LOG.words - 1)}`, both, []);
  return `{ unsigned long long ${address} = 0, ${sum} = 0; ${assembly(start, both, [wide(allKinds || "0")])} ${stores.join(" ")} ${end} }`;
}

/** The buffer has the kind, a value for each thread, and then a byte for each, which is `state` once it has been here. */
export function captureValue(slot: number, state: number, value: Packed): string {
  const { body, inputs } = pack(value, 0);
  return assembly(
    `ld.volatile.global.u64 a, ${field(slot, "buffer")}; ld.volatile.global.u64 b, ${field(slot, "count")};
    mov.u64 c, 0; ${indexInGrid("c", "d", "e", "m")} setp.lt.u64 p, c, b; @!p bra $done;
    mad.lo.u64 b, b, 8, a; add.u64 b, b, c; ld.volatile.global.u8 m, [b+8]; setp.eq.u32 p, m, 0; @!p bra $done;
    ${body} mad.lo.u64 c, c, 8, a; st.global.u64 [c+8], e; st.global.u64 [a], %0; st.volatile.global.u8 [b+8], ${state};
    $done:`,
    "",
    inputs,
  );
}
