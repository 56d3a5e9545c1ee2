import { MissingMember } from "../../../errors/values";
import { parseTemplate } from "../../../gdb/typeNames";
import type { Reader } from "../reader";
import type { RecordType } from "../types/type";
import { hasKind, type Value } from "../value";
import { closures } from "./closures";
import { cudaStd } from "./cudaStd";
import { cute } from "./cute";
import { cutlass } from "./cutlass";
import { numba } from "./numba";
import { hasMember } from "./parts";
import { stdAdaptors, stdSequences } from "./stdSequences";
import { stdNodes } from "./stdNodes";
import { stdWrappers } from "./stdWrappers";
import { stridedSlices } from "./strided";
import { thrust } from "./thrust";
import { torch } from "./torch";
import { torchTensors } from "./torchTensors";
import type { Provider, View } from "./view";
import { wmma } from "./wmma";

const PROVIDERS = [
  stdSequences,
  stdAdaptors(viewOf),
  stdNodes,
  stdWrappers,
  cudaStd,
  thrust,
  wmma,
  cutlass,
  cute,
  torch,
  torchTensors,
  numba,
  stridedSlices,
  closures,
].flat();
const matches = new WeakMap<RecordType, Provider[]>();

export function providersOf(type: RecordType): Provider[] {
  let found = matches.get(type);
  if (!found) {
    const name = parseTemplate(type.tag).template;
    found = PROVIDERS.filter(({ template, member }) => template.test(name) && (!member || hasMember(type, member)));
    matches.set(type, found);
  }
  return found;
}

/** Nothing for a value that is no library's, or is laid out otherwise than its provider knows. */
export async function viewOf(value: Value, reader: Reader): Promise<View | undefined> {
  if (!hasKind(value, "record")) return undefined;
  for (const provider of providersOf(value.type)) {
    reader.prefetch(value);
    const view = await provider.view(value, reader).catch((error: unknown) => {
      if (!(error instanceof MissingMember)) throw error;
    });
    if (view) return view;
  }
  return undefined;
}
