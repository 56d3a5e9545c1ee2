import * as z from "zod";
import { attachSchema, launchSchema } from "../protocol/launch";
import type { NsightType } from "../protocol/nsight";
import type { Contributions } from "./contributions";
import { DEBUG_TYPE } from "./ids";
import { BREAKPOINT_LANGUAGES } from "./languages";
import { SNIPPETS } from "./snippets";

const OWN_ATTRIBUTES = [
  ...["env", "console", "runTo", "coreFile", "hostCoreFile"],
  ...["sourceFileMap", "stopOnAttach", "pipeTransport", "wsl", "childProcesses"],
];
const SERVER_ATTRIBUTES = ["target", "autostart", "imageAndSymbols", "executableUploadPath"];

/** The JSON schema of a zod object's properties, as VS Code wants it for completion. */
export function attributesOf(schema: z.ZodObject): object {
  const { properties } = z.toJSONSchema(schema, {
    io: "input",
    target: "draft-7",
    override: ({ jsonSchema }) => {
      if (jsonSchema.description) jsonSchema.markdownDescription = jsonSchema.description;
      delete jsonSchema.description;
    },
  });
  return { properties };
}

/** VS Code merges what two extensions say of one type, so NVIDIA's types do not offer what only Lanewise understands. */
function nsightAttributesOf(schema: z.ZodObject, ...alsoWithout: string[]): object {
  const without = [...OWN_ATTRIBUTES, ...alsoWithout];
  return attributesOf(
    z.object(Object.fromEntries(Object.entries(schema.shape).filter(([name]) => !without.includes(name)))),
  );
}

const NSIGHT_SCHEMAS: Record<NsightType, object> = {
  "cuda-gdb": {
    launch: nsightAttributesOf(launchSchema, ...SERVER_ATTRIBUTES),
    // NVIDIA's attach takes the attributes of a launch too.
    attach: nsightAttributesOf(launchSchema.extend(attachSchema.shape), ...SERVER_ATTRIBUTES),
  },
  "cuda-gdbserver": { launch: nsightAttributesOf(launchSchema) },
  "cuda-qnx-gdbserver": { launch: nsightAttributesOf(launchSchema) },
};

export const debuggerContributions: Contributions = {
  breakpoints: BREAKPOINT_LANGUAGES.map((language) => ({ language })),
  debuggers: [
    {
      type: DEBUG_TYPE,
      label: "CUDA (Lanewise)",
      languages: ["cuda-cpp", "cuda"],
      configurationAttributes: { launch: attributesOf(launchSchema), attach: attributesOf(attachSchema) },
      initialConfigurations: [
        { type: DEBUG_TYPE, request: "launch", name: "CUDA: Build and debug the open file", program: "${file}" },
      ],
      configurationSnippets: SNIPPETS,
    },
    // Only so that launch.json knows these types. With no label, program or snippet, NVIDIA's definition stays the main one.
    ...Object.entries(NSIGHT_SCHEMAS).map(([type, configurationAttributes]) => ({ type, configurationAttributes })),
  ],
};
