import { fromCondaForge, provideNvcc } from "../../scripts/lib/tools.mjs";

provideNvcc();
const versions = ["3.10", "3.11", "3.12", "3.13", "3.14", "3.15"];
process.env.LANEWISE_TEST_PYTHONS = JSON.stringify({
  known: versions.map((version) => fromCondaForge(`python-${version}`, [`python=${version}`], `python${version}`)),
  freeThreaded: fromCondaForge("python-3.14t", ["python-freethreading=3.14"], "python3.14"),
});
