// Debian's packages, unpacked into a folder of the project. That takes no root and changes nothing on the machine.
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findAll, isExecutable, succeeds } from "./project.mjs";

/** With whatever they depend on that is not installed. */
function unpack(packages, root) {
  const [lists, archives] = [join(root, "apt/lists"), join(root, "apt/archives")];
  for (const folder of [lists, archives]) mkdirSync(join(folder, "partial"), { recursive: true });
  const settings = [
    `Dir::State::Lists=${lists}`,
    `Dir::Cache=${join(root, "apt")}`,
    "Debug::NoLocking=1",
    "APT::Sandbox::User=root",
  ];
  const apt = (...args) => succeeds("apt-get", ["-qq", ...settings.map((setting) => `-o${setting}`), ...args]);
  console.log(`Fetching ${packages.join(", ")} from the system's package sources into ${root}`);
  if (!apt("update") || !apt("install", "--download-only", "--no-install-recommends", ...packages)) return false;
  const files = readdirSync(archives).filter((name) => name.endsWith(".deb"));
  const isWhole = files.every((name) => succeeds("dpkg-deb", ["-x", join(archives, name), root]));
  rmSync(join(root, "apt"), { recursive: true });
  return isWhole;
}

/** A script that starts the browser, or nothing where apt does not have it. */
export function chromiumFromDebian(root) {
  const script = join(root, "chromium");
  if (isExecutable(script)) return script;
  if (findAll(["apt-get"]).length === 0 || !unpack(["chromium-headless-shell", "fonts-dejavu-core"], root))
    return undefined;
  const fonts = `<dir prefix="relative">usr/share/fonts</dir><dir>/usr/share/fonts</dir><cachedir prefix="xdg">fontconfig</cachedir>`;
  writeFileSync(
    join(root, "fonts.conf"),
    `<fontconfig>${fonts}<include ignore_missing="yes">/etc/fonts/conf.d</include></fontconfig>\n`,
  );
  const body = `root=$(dirname "$0")
for folder in "$root"/lib/*-linux-gnu "$root"/usr/lib/*-linux-gnu "$root"/usr/lib/*-linux-gnu/pulseaudio; do
  LD_LIBRARY_PATH=$folder\${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
done
export LD_LIBRARY_PATH FONTCONFIG_FILE="$root/fonts.conf"
exec "$root/usr/lib/chromium/chromium-headless-shell" "$@"`;
  writeFileSync(script, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return script;
}
