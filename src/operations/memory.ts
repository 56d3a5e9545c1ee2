import * as z from "zod";
import { expressionText } from "../protocol/limits";
import { readMemory } from "../session/memory/bytes";
import { inspect } from "../session/values/inspector";
import { index } from "./arguments";
import { operation } from "./operation";
import { hexDump } from "./tables";

export const memory = operation({
  name: "memory",
  schema: z.object({ pointer: expressionText, count: index }),
  needs: "stop",
  async run(call, { pointer, count }) {
    const context = await call.context();
    const place = await inspect(context, (language) => language.placeOf(pointer));
    const read = await readMemory({ ...place, stop: context.stop, through: context.owner }, count);
    return { ...read, address: place.address };
  },
  command: {
    form: "memory POINTER [BYTES]",
    purpose: "bytes in hex, from the pointer's own address space",
    pattern: /^(.+?)(?:(?<=[\w)\]])\s+(\d{1,4}))?$/,
    parse: ([pointer = "", count = "64"]) => ({ pointer, count: Number(count) }),
    print: ({ address, bytes, refusal }) => [hexDump(address, bytes), refusal].filter(Boolean).join("\n"),
  },
});
