/** The Sanitizer API does not tell a store's type. The instructions that computed the value do, and else the kernel's name may. */
import { FORMAT_BITS, infinityBits, type FloatFormat } from "../../protocol/stores";
import type { Instruction } from "./listing";
import type { Sighting } from "./records";

type Origin = FloatFormat | "integer" | "moved";
/** Each origin, and whether its bits can arrive unmasked. Integers are also made by masking a float's. */
type Origins = Map<Origin, boolean>;

/** The first that matches. A constant is often made with HFMA2, whatever its type. */
const ORIGINS: [RegExp, Origin | "copy"][] = [
  [/^(HFMA2\S* \w+,-RZ,RZ|CS2R|LD|ULD|ATOM|TEX|TLD|SULD)/, "moved"],
  [/^(MOV|IMAD\.MOV|F?SEL|PRMT|SHFL|LOP3|IMAD\.U32)/, "copy"],
  [/^(D(ADD|MUL|FMA|MMA|MNMX)|(F2F|I2F|FRND)\.F64|MUFU\.\w+64H)/, "double"],
  [/^(HADD2|HG?MMA\.\w+)\.F32/, "float"],
  [/^(H\w+2|MUFU)\S*\.BF16|^(F2FP?|I2FP?)\.BF16/, "bf16"],
  [/^(H(ADD|MUL|FMA|MNMX)2|HG?MMA|(F2FP?|I2FP?)\.F16|F2FP\.PACK|MUFU\S*\.F16)/, "half"],
  [/^(F(ADD|MUL|FMA|MNMX|RND|SET\b|SWZADD)|MUFU|F2F\.F32|I2F)/, "float"],
];
const WRITES_NO_REGISTER =
  /^(ST|RED|BRA|BRX|JMP|RET|EXIT|BAR|BSSY|BSYNC|WARPSYNC|NANOSLEEP|LDGSTS|CCTL|R2P|R2UR|BMOV\S* B)/;
/** Those that a called function may leave its result in. */
const [FIRST_RESULT, LAST_RESULT] = [4, 15];

const NAMED_TYPES: [FloatFormat | "integer", RegExp][] = [
  ["half", /half|Half|f16|fp16/],
  ["bf16", /[bB][fF]loat16|bf16/],
  ["float", /(?<![bB_])float\d?\b|f32|sgemm/],
  ["double", /double|f64|dgemm/],
  ["integer", /\b(int|long|short)\d?( const)?[*>]/],
];

const registerIn = (operand = ""): number | undefined => {
  const number = /^[-~|]*R(\d+)/.exec(operand)?.[1];
  return number === undefined ? undefined : Number(number);
};

function writes({ opcode, operands }: Instruction, register: number): boolean {
  if (opcode.startsWith("CALL.ABS")) return register >= FIRST_RESULT && register <= LAST_RESULT;
  const first = registerIn(operands[/^(SHFL|ATOM|LOP3)/.test(opcode) && /^P/.test(operands[0] ?? "") ? 1 : 0]);
  if (first === undefined || WRITES_NO_REGISTER.test(`${opcode} ${operands[0]}`)) return false;
  const columns = Number(/^HGMMA\.\d+x(\d+)/.exec(opcode)?.[1]);
  const isPair = /\.64\b|\.WIDE|^CS2R$|^D|^(F2F|I2F|FRND)\.F64|^F2I\.[US]64/.test(opcode);
  const count = columns
    ? columns / (opcode.includes(".F32") ? 2 : 4)
    : /\.128\b|^HMMA\S*\.F32|^DMMA/.test(opcode)
      ? 4
      : isPair || opcode.startsWith("HMMA")
        ? 2
        : 1;
  return register >= first && register < first + count;
}

/** What may have given a register its value by the time of an instruction, through copies and selections. */
function originsOf(user: Instruction, register: number): Origins {
  const [origins, visited]: [Origins, Set<string>] = [new Map<Origin, boolean>(), new Set<string>()];
  const open = user.predecessors.map((instruction) => ({ instruction, wanted: register, isUnmasked: true }));
  for (let next = open.pop(); next; next = open.pop()) {
    const { instruction, wanted, isUnmasked } = next;
    if (visited.size === visited.add(`${instruction.offset} ${wanted} ${isUnmasked}`).size) continue;
    const { opcode, operands, isGuarded, predecessors } = instruction;
    const follow = (each: number, keepsBits: boolean): number =>
      open.push(
        ...predecessors.map((before) => ({ instruction: before, wanted: each, isUnmasked: isUnmasked && keepsBits })),
      );
    const isWriter = writes(instruction, wanted);
    if (!isWriter || isGuarded) follow(wanted, true);
    if (!isWriter) continue;
    const origin = opcode.startsWith("CALL")
      ? "moved"
      : (ORIGINS.find(([form]) => form.test(`${opcode} ${operands.join()}`))?.[1] ?? "integer");
    const written = operands.findIndex((operand) => registerIn(operand) !== undefined);
    const sources = operands
      .slice(written + 1, opcode.startsWith("SHFL") ? written + 2 : undefined)
      .flatMap((operand) => registerIn(operand) ?? []);
    if (origin === "copy") for (const source of sources) follow(source, !opcode.startsWith("LOP3"));
    else origins.set(origin, isUnmasked || (origins.get(origin) ?? false));
  }
  return origins;
}

/** Hardware and libraries make only a few of a format's NaNs, and -1 is none of them. */
function isUsual({ bits, format }: Sighting): boolean {
  const [sign, infinity] = [1n << BigInt(FORMAT_BITS[format] - 1), infinityBits(format)];
  const quiet = infinity | ((infinity & -infinity) >> 1n);
  return bits === sign - 1n || [quiet, infinity].includes(bits & ~sign);
}

export interface StoredType {
  isCertain: boolean;
  /** The register with the value's exponent. */
  register?: number;
}

/** Nothing if the bits are not of the sighting's format. `name` is the kernel's, demangled. */
export function judgeStore(sighting: Sighting, store: Instruction | undefined, name: string): StoredType | undefined {
  const { format, element } = sighting;
  const first = registerIn(store?.operands.at(-1));
  const register =
    first === undefined ? undefined : first + Math.floor((((element + 1) * FORMAT_BITS[format]) / 8 - 1) / 4);
  const origins = store && register !== undefined ? originsOf(store, register) : undefined;
  const computed = [...(origins?.keys() ?? [])].filter((origin) => origin !== "moved");
  // A division or a root also works on the exponent as an integer.
  const others = computed.filter((origin) => origin !== format && (origin !== "integer" || !origins?.get(format)));
  if (computed.includes(format) && others.length === 0) return { isCertain: true, register };
  if (computed.some((origin) => origin !== "integer" && origin !== format) && !computed.includes(format))
    return undefined;
  const named = NAMED_TYPES.flatMap(([type, pattern]) => (pattern.test(name) ? type : []));
  const isWhole = FORMAT_BITS[format] >= 32 || /\.U16/.test(store?.opcode ?? "");
  const fitsName = named.includes(format) || (named.length === 0 && isWhole);
  // bfloat16 is often rounded by integer arithmetic.
  const mayBeFloat =
    computed.length === 0 ? fitsName : computed.includes(format) || (format === "bf16" && named.includes(format));
  return mayBeFloat && isUsual(sighting) ? { isCertain: false, register } : undefined;
}
