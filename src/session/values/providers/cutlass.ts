/** CUTLASS's numbers and arrays. */
import { parseTemplate } from "../../../gdb/typeNames";
import type { Reader } from "../reader";
import { builtinType, commonTypedef, FLOATS, integerType } from "../types/builtins";
import { isNumber, type NumberType, type RecordType } from "../types/type";
import { computed, hasKind, reinterpreted, type Value } from "../value";
import { complexView, elementsOf, memberOfKind, parametersOf, partsOf, runFrom } from "./parts";
import type { Provider, View } from "./view";

const FLOAT_TYPES = new Map(
  Object.entries({
    half_t: FLOATS.half,
    bfloat16_t: FLOATS.bf16,
    float_e4m3_t: FLOATS.fp8_e4m3,
    float_e5m2_t: FLOATS.fp8_e5m2,
  }),
);
/** The fraction's bits that a tfloat32_t stores, and its conversion to float ignores. */
const TF32_UNUSED = 0x1fffn;

/** How a number of this name is stored. */
function numberNamed(name: string, reader: Reader): { type: NumberType; width: number } | undefined {
  const { template, parameters } = parseTemplate(name);
  const [, unsigned, short] = /^(u?)int([124])b_t$/.exec(template) ?? [];
  const width = template === "integer_subbyte" ? parseInt(parameters[0] ?? "") : Number(short);
  if (width < 8) return { type: { ...integerType(1, short ? !unsigned : parameters[1] === "true"), name }, width };
  const type = FLOAT_TYPES.get(template) ?? builtinType(name, reader.types.platform) ?? commonTypedef(name);
  return type && isNumber(type) ? { type: { ...type, name }, width: type.size * 8 } : undefined;
}

function packedAt(whole: Value, type: NumberType, width: number, index: number): Value<NumberType> | undefined {
  const part = reinterpreted(whole, type, Math.floor((index * width) / 8));
  if (part?.place?.kind !== "memory" || width >= 8) return part;
  return { ...part, place: { ...part.place, field: { offset: (index * width) % 8, width } } };
}

async function number(value: Value<RecordType>, reader: Reader): Promise<View | undefined> {
  const stored = numberNamed(value.type.tag, reader);
  if (!stored) return undefined;
  const scalar =
    stored.width < 8
      ? packedAt(value, stored.type, stored.width, 0)
      : await reader.bitsAs(await reader.path(value, "storage"), stored.type);
  return scalar && { scalar };
}

async function array(value: Value<RecordType>, reader: Reader): Promise<View | undefined> {
  const [element = "", count = "", isWhole] = parametersOf(value);
  const storage = await memberOfKind(reader, value, "storage", "array");
  if (isWhole === "true") return { elements: elementsOf(reader, storage) };
  // Elements under 32 bits are packed into integers.
  const [stored, length] = [numberNamed(element, reader), parseInt(count)];
  const first = stored && packedAt(storage, stored.type, stored.width, 0);
  if (!first || isWhole !== "false" || !(length * stored.width <= storage.type.size * 8)) return undefined;
  if (stored.width >= 8) return { elements: elementsOf(reader, runFrom(first, length)) };
  return {
    elements: { length, at: (index) => Promise.resolve(packedAt(storage, stored.type, stored.width, index) ?? first) },
  };
}

export const cutlass: Provider[] = [
  { template: /^(half_t|bfloat16_t|float_e4m3_t|float_e5m2_t|integer_subbyte)$/, member: "storage", view: number },
  { template: /^Array$/, member: "storage", view: array },
  {
    template: /^AlignedArray$/,
    member: "storage",
    async view(value, reader) {
      const [base] = await partsOf(reader, value);
      return base && hasKind(base, "record") ? array(base, reader) : undefined;
    },
  },
  {
    template: /^tfloat32_t$/,
    member: "storage",
    async view(value, reader) {
      const bits = await reader.integer(await reader.path(value, "storage"));
      return { scalar: { ...computed(FLOATS.float, 0), bits: bits & ~TF32_UNUSED } };
    },
  },
  {
    template: /^complex$/,
    member: "_real",
    view: async (value, reader) => complexView(await reader.path(value, "_real"), await reader.path(value, "_imag")),
  },
];
