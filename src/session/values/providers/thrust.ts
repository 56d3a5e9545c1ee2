import type { Reader } from "../reader";
import type { PointerType } from "../types/type";
import { hasKind, type Value } from "../value";
import { asScalar, complexView, countedFrom, integerAt, leavesOf, plainName } from "./parts";
import type { Provider } from "./view";

/** Its pointers and iterators are layers of bases around a plain pointer. */
async function rawPointer(reader: Reader, value: Value): Promise<Value<PointerType> | undefined> {
  const [pointer, other] = await leavesOf(reader, value);
  return pointer && !other && hasKind(pointer, "pointer") ? pointer : undefined;
}

export const thrust: Provider[] = [
  {
    template: /^((device|host|universal)_vector|vector_base)$/,
    member: "m_storage",
    async view(value, reader) {
      const start = await rawPointer(reader, await reader.path(value, "m_storage.m_begin"));
      const name = plainName(value).replace("detail::vector_base", "vector");
      return start && countedFrom(reader, value, start, await integerAt(reader, value, "m_size"), name);
    },
  },
  {
    template: /^(device_ptr|pointer|normal_iterator)$/,
    member: "m_iterator",
    async view(value, reader) {
      const scalar = await rawPointer(reader, value);
      return scalar && { scalar };
    },
  },
  {
    template: /^(device_reference|tagged_reference)$/,
    member: "ptr",
    async view(value, reader) {
      const pointer = await rawPointer(reader, value);
      const target = pointer && (await reader.target(pointer));
      const scalar = target && asScalar(target);
      return target && (scalar ? { scalar } : { content: { value: target } });
    },
  },
  {
    template: /^complex$/,
    member: "data",
    view: async (value, reader) => complexView(await reader.path(value, "data.x"), await reader.path(value, "data.y")),
  },
];
