import { listGpu } from "../session/grid/listing";
import { nothing } from "./arguments";
import { operation } from "./operation";
import { gpuReport } from "./tables";

export const kernels = operation({
  name: "kernels",
  schema: nothing,
  needs: "stop",
  run: ({ stop }) => listGpu(stop),
  respond: (result) => result,
  command: { form: "gpu", purpose: "devices and kernels", print: gpuReport },
});
