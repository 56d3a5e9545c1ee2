import { fromCondaForge, provideNvcc } from "../../scripts/lib/tools.mjs";

provideNvcc();
process.env.LANEWISE_TEST_LAUNCHERS = JSON.stringify({
  torchrun: fromCondaForge("pytorch", ["pytorch=2.13=cpu_generic*", "numpy"], "torchrun"),
  "Open MPI": fromCondaForge("openmpi", ["openmpi=5"], "mpirun"),
  MPICH: fromCondaForge("mpich", ["mpich"], "mpirun"),
});
