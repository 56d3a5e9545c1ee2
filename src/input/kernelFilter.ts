/** The condition of the NaN and Infinity filters: `softmax, attention_*, !make_mask`. */
import { storeErrors } from "../errors/stores";

/** It takes the names that one kernel goes by, without scopes. With only exclusions, every other kernel passes. */
export function parseKernelFilter(text: string): (...names: string[]) => boolean {
  const rules = (text.replace(/!\s+/g, "!").match(/[^\s,;]+/g) ?? []).map((word) => {
    const [, sign, name] = /^(!?)(?:\w+::)*([\w*]+)$/.exec(word) ?? [];
    if (name === undefined) throw storeErrors.badKernelFilter(word);
    return { excludes: sign === "!", pattern: new RegExp(`^${name.replace(/\*+/g, ".*")}$`) };
  });
  return (...names) => {
    const matching = rules.filter(({ pattern }) => names.some((name) => pattern.test(name)));
    return matching.length > 0 ? !matching.some(({ excludes }) => excludes) : rules.every(({ excludes }) => excludes);
  };
}
