import { test } from "node:test";
import { checkParkedBranches } from "../support/branchChecks";
import { DebugSession } from "../support/debugSession";

test("each variable has its own value on both sides of a branch, though nvcc gives it another's register", async (t) => {
  await checkParkedBranches(await DebugSession.openDump(t, "branches"));
});
