import { parseTemplate } from "../../../gdb/typeNames";
import { FLOATS } from "../types/builtins";
import type { Provider } from "./view";

const NUMBERS = new Map(
  Object.entries({
    Half: FLOATS.half,
    BFloat16: FLOATS.bf16,
    Float8_e4m3fn: FLOATS.fp8_e4m3,
    Float8_e5m2: FLOATS.fp8_e5m2,
  }),
);

export const torch: Provider[] = [
  {
    template: /^(Half|BFloat16|Float8_e4m3fn|Float8_e5m2)$/,
    member: "x",
    async view(value, reader) {
      const [type, bits] = [NUMBERS.get(parseTemplate(value.type.tag).template), await reader.path(value, "x")];
      const scalar =
        type && type.size === value.type.size && bits.type.kind === "integer" && (await reader.bitsAs(bits, type));
      return scalar ? { scalar } : undefined;
    },
  },
];
