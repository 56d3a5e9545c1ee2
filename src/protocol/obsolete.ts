/** Said of these task properties both by their schema and by a build that meets them. */
export const OBSOLETE = {
  emulation:
    "Device emulation is obsolete: kernels are debugged on the GPU itself. " +
    'Remove it and set "deviceDebug": true. Without a GPU, open a GPU dump.',
  machine: "32-bit builds are obsolete: CUDA 12 and later build 64-bit code only. Remove the setting.",
};
