// Runs before each access to global memory. It cannot know a store's type, so it tries every format.
#include <sanitizer_patching.h>

#include "shared.h"

static __device__ __forceinline__ uint32_t kind_of(uint64_t bits, int width, int mantissa) {
  uint64_t magnitude = bits & ((1ull << (width - 1)) - 1), infinity = ((1ull << (width - 1 - mantissa)) - 1) << mantissa;
  return magnitude > infinity ? IS_NAN : magnitude == infinity ? IS_INFINITE : 0;
}

static __device__ __forceinline__ bool is_first(search *state, unsigned long long key) {
  for (uint32_t slot = key * 0x9e3779b97f4a7c15ull >> 48;; slot = (slot + 1) % SEEN_SLOTS) {
    unsigned long long held = state->seen[slot];
    // Past this the table would fill up. The library says that the search was cut short.
    if (!held && state->count > MAX_SIGHTINGS) return false;
    if (!held) held = atomicCAS(&state->seen[slot], 0, key);
    if (!held || held == key) return !held;
  }
}

template <class Bits, int MANTISSA>
static __device__ __forceinline__ void look(format as, uint64_t argument, uint64_t pc, void *address, uint32_t size,
                                            const void *data) {
  search *state = (search *)(argument & ((1ull << ADDRESS_BITS) - 1));
  for (uint32_t element = 0; element < size / sizeof(Bits); element++) {
    Bits bits = ((const Bits *)data)[element];
    uint32_t kind = kind_of(bits, 8 * sizeof(Bits), MANTISSA);
    if (!kind || !(kind & state->wanted_kinds) || !is_first(state, (pc * FORMATS + as) * 4 + kind)) continue;
    uint32_t index = atomicAdd(&state->count, 1);
    if (index >= MAX_SIGHTINGS) return;
    sighting *noted = &state->sightings[index];
    noted->pc = pc, noted->address = (uint64_t)address + element * sizeof(Bits), noted->bits = bits;
    noted->format = as, noted->kind = kind, noted->element = element, noted->launch_slot = argument >> ADDRESS_BITS;
    noted->block[0] = blockIdx.x, noted->block[1] = blockIdx.y, noted->block[2] = blockIdx.z;
    noted->thread[0] = threadIdx.x, noted->thread[1] = threadIdx.y, noted->thread[2] = threadIdx.z;
    __threadfence_system();
    noted->is_complete = 1;
  }
}

extern "C" __device__ __noinline__ SanitizerPatchResult lanewise_on_access(void *userdata, uint64_t pc, void *address,
                                                                           uint32_t size, uint32_t flags,
                                                                           const void *data) {
  uint64_t argument = (uint64_t)userdata;
  if (!argument || !data || flags & SANITIZER_MEMORY_DEVICE_FLAG_READ) return SANITIZER_PATCH_SUCCESS;
  look<uint32_t, 23>(FLOAT, argument, pc, address, size, data);
  look<uint64_t, 52>(DOUBLE, argument, pc, address, size, data);
  look<uint16_t, 10>(HALF, argument, pc, address, size, data);
  look<uint16_t, 7>(BFLOAT16, argument, pc, address, size, data);
  return SANITIZER_PATCH_SUCCESS;
}
