import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { fail, findAll, succeeds } from "../../scripts/lib/project.mjs";
import { createEnvironment, fromCondaForge, provideNvcc } from "../../scripts/lib/tools.mjs";

const DEBIAN = ["/usr/lib/wine"];
const [[wine], [server]] = [findAll(["wine64", "wine"], DEBIAN), findAll(["wineserver"], DEBIAN)];
if (!wine || !server) fail('The Windows tests need Wine. Install it, for example with "apt install wine wine64".');

// Without its preloader, Wine fails one start in some thousands: a randomly placed heap takes an address that Windows
// fixes. Containers may forbid turning that off.
const launch = succeeds("setarch", ["-R", "true"], { stdio: "ignore" }) ? ["setarch", "-R", wine] : [wine];

const compiler = fromCondaForge("mingw", ["gcc_impl_win-64"], "x86_64-w64-mingw32-gcc");
const node = resolve(".cache/tools/windows-node/node.exe");
if (!existsSync(node)) createEnvironment("windows-node", ["nodejs=20"], ["--platform", "win-64"]);
provideNvcc();
process.env.LANEWISE_TEST_WINE = JSON.stringify({ launch, server, compiler, node });
