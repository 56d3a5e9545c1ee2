import type { DebugProtocol } from "@vscode/debugprotocol";
import { pause, resume, step } from "../../operations/motions";
import { perform } from "../../operations/perform";
import type { StepKind } from "../../session/execution/motions";
import type { Handler, Handlers } from "../handler";

function stepHandler(kind: StepKind): Handler {
  return {
    needs: step.needs,
    async run({ session, threadIds }, { threadId, granularity, singleThread }: DebugProtocol.NextArguments, request) {
      const thread = await threadIds.ownerOf(session, threadId);
      const manner = { byInstruction: granularity === "instruction", stepping: singleThread ? "frozen" : undefined };
      await perform(step, request, { kind, thread, ...manner });
    },
  };
}

export const executionHandlers: Handlers = {
  next: stepHandler("over"),
  stepIn: stepHandler("in"),
  stepOut: stepHandler("out"),
  continue: { run: (_, __, request) => perform(resume, request, {}).then(() => ({ allThreadsContinued: true })) },
  pause: { run: async ({ lifecycle }, _, request) => (await lifecycle.settled()) && perform(pause, request, {}) },
};
