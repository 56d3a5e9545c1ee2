import { elementsOf, memberOfKind } from "./parts";
import type { Provider } from "./view";

/** One thread's share of the matrix. Which rows and columns those are, CUDA does not say. */
export const wmma: Provider[] = [
  {
    template: /^fragment$/,
    member: "x",
    async view(value, reader) {
      const isWmma = value.type.bases[0]?.type.name.includes("__frag_base<");
      return isWmma ? { elements: elementsOf(reader, await memberOfKind(reader, value, "x", "array")) } : undefined;
    },
  },
];
