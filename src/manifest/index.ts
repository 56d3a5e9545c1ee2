import { buildActivationEvents, buildContributions } from "./build";
import { commandContributions } from "./commands";
import { mergeContributions } from "./contributions";
import { debuggerContributions } from "./debugger";
import { doctorContributions } from "./doctor";
import { faultContributions } from "./faults";
import { DEBUG_TYPE, MCP_PROVIDER } from "./ids";
import { languageContributions } from "./languages";
import { nsightActivationEvents } from "./nsight";
import { viewContributions } from "./views";
import { windowsContributions } from "./windows";

/** What `npm run manifest` writes into package.json. */
export const manifest = {
  icon: "media/icon.png",
  activationEvents: [`onDebugResolve:${DEBUG_TYPE}`, ...nsightActivationEvents, ...buildActivationEvents],
  capabilities: {
    untrustedWorkspaces: { supported: "limited", description: "Debugging runs programs, so it needs trust." },
    virtualWorkspaces: { supported: "limited", description: "Debugging needs files on disk." },
  },
  contributes: mergeContributions([
    debuggerContributions,
    commandContributions(),
    viewContributions,
    languageContributions,
    faultContributions,
    buildContributions,
    doctorContributions,
    windowsContributions,
    { mcpServerDefinitionProviders: [{ id: MCP_PROVIDER, label: "Lanewise" }] },
  ]),
};
