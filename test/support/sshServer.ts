import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { userInfo } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { findTool } from "../../src/host/toolkit";
import { processesWith } from "./leftovers";
import { compile, temporaryFolder, writeScript } from "./programs";

/** The shape of `docker exec -i NAME sh -c`. */
export const SHELL_PIPE = { pipeProgram: "/bin/sh", pipeArgs: ["-c"] };

function requireTool(name) {
  return (
    findTool(name, { PATH: `${process.env.PATH}:/usr/sbin` }) ??
    assert.fail(`These tests need ${name}. Install OpenSSH.`)
  );
}

/** Listens on loopback, and gives each connection to a new process as its stdin and stdout. */
export async function serveOnLoopback(t, command, args) {
  const connections = new Set<any>();
  const server = createServer({ noDelay: true }, (socket) => {
    const child = spawn(command, args, { stdio: ["pipe", "pipe", "ignore"] });
    connections.add({ socket, child });
    socket.on("error", () => {}).on("close", () => child.stdin.end());
    socket.pipe(child.stdin.on("error", () => {}));
    child.stdout.pipe(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const drop = () => connections.forEach(({ socket }) => socket.destroy());
  t.after(() => {
    server.close();
    drop();
    connections.forEach(({ child }) => child.kill("SIGKILL"));
  });
  return { port: (server.address() as any).port, drop };
}

/** A port of ours that has just closed, so that nothing answers on it. */
export async function closedPort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as any;
  await new Promise((closed) => server.close(closed));
  return port;
}

/** A real sshd with throwaway keys. As on a cluster, it prints a banner, and its PATH has no CUDA. */
export async function startSshd(t) {
  const folder = temporaryFolder(t);
  const [key, hostKey, temporary, bin] = ["key", "host-key", "tmp", "bin"].map((name) => join(folder, name));
  for (const path of [key, hostKey])
    execFileSync(requireTool("ssh-keygen"), ["-q", "-t", "ed25519", "-N", "", "-f", path]);
  for (const path of [temporary, bin]) mkdirSync(path);
  // As root, sshd insists on the folder that its service would have made.
  if (process.getuid() === 0) for (const path of ["/run/sshd", "/var/empty"]) mkdirSync(path, { recursive: true });
  const settings = [
    ...[`HostKey ${hostKey}`, `AuthorizedKeysFile ${key}.pub`, "StrictModes no", "PasswordAuthentication no"],
    ...["KbdInteractiveAuthentication no", "PermitUserRC no", "KexAlgorithms curve25519-sha256"],
    `SetEnv TMPDIR=${temporary} HOME=${folder} CUDA_HOME=${dirname(dirname(findTool("cuda-gdb", process.env)))}`,
    `ForceCommand printf 'Welcome +$?#00\\n1^error,msg="banner"\\nno newline'; echo Notice >&2; exec $SSH_ORIGINAL_COMMAND`,
  ];
  writeFileSync(join(folder, "sshd_config"), `${settings.join("\n")}\n`);
  const preload = `LD_PRELOAD=${compile("sshdUser.cpp", ["-shared", "-fPIC"])}`;
  const sshd = [requireTool("sshd"), "-i", "-e", "-f", join(folder, "sshd_config")];
  const { port, drop } = await serveOnLoopback(t, "env", [preload, ...sshd]);
  writeFileSync(join(folder, "known"), `[127.0.0.1]:${port} ${readFileSync(`${hostKey}.pub`, "utf8")}`);
  const options = `-F /dev/null -o UserKnownHostsFile=${folder}/known -o IdentitiesOnly=yes -o IdentityAgent=none`;
  writeScript(join(bin, "ssh"), `exec ${requireTool("ssh")} ${options} "$@"`);
  return {
    home: folder,
    drop,
    /** For the adapter, so that the `ssh` that it finds knows this server and ignores the user's settings. */
    options: { env: { PATH: `${bin}:${process.env.PATH}` } },
    pipeTransport: { pipeProgram: "ssh", pipeArgs: ["-T", "-i", key, "-p", String(port), "127.0.0.1"] },
    autostart: { sshUsername: userInfo().username, sshKeyPath: key, sshPort: port },
    leftovers: () => leftoversOf(temporary),
  };
}

/** Files in a TMPDIR, but for the folder that all runs of cuda-gdb share, and the processes that were given it. */
export function leftoversOf(temporary) {
  return [...readdirSync(temporary).filter((name) => name !== "cuda-dbg"), ...processesWith(`TMPDIR=${temporary}`)];
}

export async function assertNothingLeft({ leftovers }) {
  for (let tries = 0; tries < 150 && leftovers().length > 0; tries++) await sleep(100);
  assert.deepEqual(leftovers(), []);
}
