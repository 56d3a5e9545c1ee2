/** The condition of the NaN and Infinity filters: `softmax, attention_*, !make_mask`. */
import { storeErrors } from "../../errors/stores";

/** It takes a kernel's own name, without scopes. With only exclusions, every other kernel passes. */
export function parseKernelFilter(text: string): (kernel: string) => boolean {
  const rules = (text.replace(/!\s+/g, "!").match(/[^\s,;]+/g) ?? []).map((word) => {
    const [, sign, name] = /^(!?)(?:\w+::)*([\w*]+)$/.exec(word) ?? [];
    if (name === undefined) throw storeErrors.badKernelFilter(word);
    return { excludes: sign === "!", pattern: new RegExp(`^${name.replace(/\*+/g, ".*")}$`) };
  });
  return (kernel) => {
    const matching = rules.filter(({ pattern }) => pattern.test(kernel));
    return matching.length > 0 ? !matching.some(({ excludes }) => excludes) : rules.every(({ excludes }) => excludes);
  };
}
