import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import * as z from "zod";
import { gridErrors } from "../errors/grid";
import { parseShape } from "../input/shape";
import { messageOf } from "../errors/userError";
import { ELEMENT_TYPES } from "../protocol/elements";
import { expressionText } from "../protocol/limits";
import type { ArrayResult } from "../protocol/messages";
import { encodeNpy } from "../protocol/npy";
import { readArray } from "../session/memory/array";
import { operation } from "./operation";
import { arrayReport } from "./tables";

/** A number, or an expression to evaluate in the frame. */
const extent = z.union([z.number(), expressionText]);

export const arraySchema = z.object({
  expression: expressionText,
  shape: z.array(extent).min(1).optional(),
  pitch: extent.optional(),
  slicePitch: extent.optional(),
  elementType: z.enum(ELEMENT_TYPES).optional(),
});

export const array = operation({
  name: "array",
  schema: arraySchema,
  needs: "stop",
  async run(call, request) {
    if ((request.shape?.length ?? 0) > 3) throw gridErrors.tooManyExtents();
    return readArray(await call.context(), request);
  },
  respond: ({ bytes, ...described }): ArrayResult => ({ ...described, data: bytes.toString("base64") }),
  command: {
    form: "array EXPRESSION [shape N, N] [pitch BYTES] [as TYPE] [save FILE.npy]",
    purpose: "statistics and the first elements",
    pattern: /^(.+?)(?: shape (.+?))?(?: pitch (.+?))?(?: as (\w+))?(?: save (.+))?$/,
    parse([expression = "", shape, pitch, type]) {
      const elementType = ELEMENT_TYPES.find((known) => known === type);
      if (type && !elementType) throw gridErrors.needsElementType(type);
      return { expression, shape: shape === undefined ? undefined : parseShape(shape), pitch, elementType };
    },
    async print({ bytes, ...described }, { session }, [, , , , file]) {
      if (!file) return arrayReport(described, bytes);
      const path = resolve(session.plan.cwd, file);
      const npy = encodeNpy(bytes, described.elementType, described.shape);
      await writeFile(path, npy, { flag: "wx" }).catch((error: unknown) => {
        throw gridErrors.cannotSave(path, messageOf(error));
      });
      return `Saved ${path}`;
    },
  },
});
