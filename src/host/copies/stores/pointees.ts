/** What a function's pointer parameters point to, going by its C++ signature. */
import type { FloatFormat } from "../../../protocol/stores";

export type Pointee = FloatFormat | "integer";

const POINTEES: [Pointee, RegExp][] = [
  ["half", /^(__half2?|__half2?_raw|_Float16|half|c10::Half|cutlass::half_t)$/],
  ["bf16", /^(__nv_bfloat162?(_raw)?|__bf16|c10::BFloat16|cutlass::bfloat16_t)$/],
  ["float", /^(float[1-4]?|[\w:]*complex<float>)$/],
  ["double", /^(double[1-4]?(_\d+a)?|[\w:]*complex<double>)$/],
  // Bytes stand for any data, and so do the wide vectors that copies are made with.
  ["integer", /^(unsigned )?(short|int|long|long long)$/],
];

function pointeeNamed(type: string): Pointee | undefined {
  return POINTEES.find(([, pattern]) => pattern.test(type))?.[0];
}

function withoutNesting(text: string): string {
  const flat = text.replace(/<(?!(?:float|double)>)[^<>]*>|\{[^{}]*\}/g, "");
  return flat === text ? text : withoutNesting(flat);
}

/** `count` is that of the PTX function, which has `this` first, and may have a hidden one for its result. */
export function pointeesOf(signature: string, count: number): (Pointee | undefined)[] {
  const [, name = "", list] = /^(.*)\(([^()]*)\)[^()]*$/.exec(withoutNesting(signature)) ?? [];
  const declared = (list ? list.split(",") : []).map((parameter) => {
    const type = /^([^*&]*)[*&]\s*$/.exec(parameter.replace(/\b(const|volatile|restrict)\b/g, ""))?.[1];
    return type === undefined ? undefined : pointeeNamed(type.trim());
  });
  const hidden = count - declared.length;
  if (list === undefined || hidden < 0) return [];
  const owner = hidden === 1 ? pointeeNamed(name.replace(/::[^:]*$/, "").replace(/^.* /, "")) : undefined;
  return [...Array<Pointee | undefined>(hidden).fill(owner), ...declared];
}
