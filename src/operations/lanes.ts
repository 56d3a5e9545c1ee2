import * as z from "zod";
import { warpIndex } from "../protocol/coordinates";
import { listWarpLanes } from "../session/grid/listing";
import { kernelById } from "../session/grid/residency";
import { dim3, index } from "./arguments";
import { operation } from "./operation";
import { lanesTable } from "./tables";

export const lanes = operation({
  name: "lanes",
  schema: z.object({ kernel: index, block: dim3, index }),
  needs: "stop",
  run: ({ stop }, { kernel, block, index }) => listWarpLanes(stop, kernel, block, index),
  respond: (lanes) => ({ lanes }),
  command: {
    form: "lanes",
    purpose: "the lanes of the focused warp",
    async parse(_, { session, stop }) {
      const { kernel, block, thread } = await session.focus.require();
      return { kernel, block, index: warpIndex(thread, await kernelById(stop, kernel)) };
    },
    print: lanesTable,
  },
});
