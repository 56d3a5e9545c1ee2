import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { createEnvironment } from "../../scripts/lib/tools.mjs";

// About 600 MB for each. The two lay out a tensor differently.
const prefixes = ["2.6", "2.13"].map((version) => {
  const prefix = resolve(".cache/tools", `libtorch-${version}`);
  if (!existsSync(prefix)) createEnvironment(`libtorch-${version}`, [`libtorch=${version}=cpu_generic*`]);
  return prefix;
});
process.env.LANEWISE_TEST_LIBTORCH = JSON.stringify(prefixes);
