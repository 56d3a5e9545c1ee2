/* What Find First NaN's library and its patch share. Both are compiled on the user's machine, with the user's toolkit. */
#include <stdint.h>

/* A launch's place in the library's ring travels in the bits of the patch's argument that no address uses. */
enum { ADDRESS_BITS = 48, LAUNCH_RING = 1 << 16, MAX_SIGHTINGS = 1 << 14, SEEN_SLOTS = 1 << 16 };

enum format { FLOAT, DOUBLE, HALF, BFLOAT16, FORMATS };
enum kind { IS_NAN = 1, IS_INFINITE = 2 };

/* The first store of one instruction whose bits would be such a value, if they were of this format. */
struct sighting {
  uint64_t pc, address, bits;
  uint32_t format, kind, element, launch_slot, block[3], thread[3];
  volatile uint32_t is_complete;
};

/* In device memory. Only the sightings are in the host's, where an atomic is slow. */
struct search {
  struct sighting *sightings;
  uint32_t wanted_kinds, count;
  unsigned long long seen[SEEN_SLOTS];
};
