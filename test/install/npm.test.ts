import assert from "node:assert/strict";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { temporaryFolder } from "../support/programs";
import { assertWorks, freshRepository, runIn } from "./support";

const INSTALL = ["install", "--no-audit", "--no-fund"];

test("npm pack in a fresh clone gives a package that works with no dependencies", async (t) => {
  const [repository, prefix] = [freshRepository(t), temporaryFolder(t)];
  const [{ filename, files }] = JSON.parse(runIn(repository, "npm", "pack", "--json", "--pack-destination", prefix));
  rmSync(repository, { recursive: true });
  const paths = files.map(({ path }) => path);
  assert.ok(paths.includes("dist/ThirdPartyNotices.txt") && paths.includes("LICENSE"));
  assert.ok(paths.includes("dist/hook/linux-x64.so") && paths.includes("dist/hook/linux-arm64.so"));
  assert.deepEqual(
    paths.filter((path) => /^(src|test|scripts)\/|\.map$/.test(path)),
    [],
  );
  runIn(prefix, "npm", ...INSTALL, "--offline", "--global", "--prefix", prefix, join(prefix, filename));
  await assertWorks(t, join(prefix, "bin/lanewise"));
});

test("an install from a git URL into a project", async (t) => {
  const project = temporaryFolder(t);
  writeFileSync(join(project, "package.json"), "{}");
  runIn(project, "npm", ...INSTALL, `git+file://${freshRepository(t)}`);
  assert.deepEqual(readdirSync(join(project, "node_modules")), [".bin", ".package-lock.json", "lanewise"]);
  await assertWorks(t, join(project, "node_modules/.bin/lanewise"));
});

test("a global install from a git URL", async (t) => {
  const prefix = temporaryFolder(t);
  runIn(prefix, "npm", ...INSTALL, "--global", "--prefix", prefix, `git+file://${freshRepository(t)}`);
  await assertWorks(t, join(prefix, "bin/lanewise"));
});
