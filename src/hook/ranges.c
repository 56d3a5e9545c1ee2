/* The GPU's valid memory. A condition that runs there looks an address up before it reads it, so that it cannot fault. */
#include "hook.h"

/* In the order of their addresses. What does not fit is left to the debugger. */
static struct range ranges[MAX_RANGES];
static size_t count;
static word changes = 1;

/* Both need the lock. */
void forget_range(device_address start, size_t size) {
  size_t kept = 0;
  for (size_t i = 0; i < count; i++)
    if (ranges[i].end <= start || ranges[i].start >= start + size) ranges[kept++] = ranges[i];
  lanewise_hook.range_count = count = kept;
  changes++;
}

void note_range(device_address start, size_t size, bool is_allocation) {
  static word allocations;
  word serial = is_allocation ? ++allocations : 0;
  forget_range(start, size);
  if (count == MAX_RANGES) return;
  size_t at = count++;
  for (; at > 0 && ranges[at - 1].start > start; at--) ranges[at] = ranges[at - 1];
  ranges[at] = (struct range){start, start + size, current_context(), serial};
  lanewise_hook.ranges = ranges;
  lanewise_hook.range_count = count;
}

/* The table is a count, and then a start and an end for each range. `sent` remembers which state it has. */
void send_ranges(device_address table, word *sent, const struct launch *launch) {
  static word words[1 + 2 * MAX_RANGES];
  if (*sent == changes) return;
  size_t used = 1;
  for (size_t i = 0; i < count; i++) {
    if (ranges[i].context != launch->record->context) continue;
    words[used++] = ranges[i].start;
    words[used++] = ranges[i].end;
  }
  words[0] = used / 2;
  if (driver.cuMemcpyHtoDAsync_v2(table, words, used * sizeof(word), launch->stream) == SUCCESS) *sent = changes;
}
