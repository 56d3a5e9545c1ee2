import * as z from "zod";
import { kernelById, residentBlocks } from "../session/grid/residency";
import { index } from "./arguments";
import { operation } from "./operation";

export const blocks = operation({
  name: "blocks",
  schema: z.object({ kernel: index }),
  needs: "stop",
  run: async ({ stop }, { kernel }) => residentBlocks(stop, await kernelById(stop, kernel)),
  respond: (blocks) => ({ blocks }),
});
