/* How far the GPU has got. The host runs ahead of it, so each launch is followed by a mark that the GPU writes. */
#include "hook.h"

#include <sys/mman.h>
#include <time.h>

struct marks {
  struct marks *next;
  word context;
  uint32_t *on_host;
  device_address on_gpu;
};

/* Unlike a context's handle, its id is never reused. 0 without a context. */
word current_context(void) {
  handle context = NULL;
  word id;
  bool is_known = driver.cuCtxGetCurrent(&context) == SUCCESS && context && driver.cuCtxGetId(context, &id) == SUCCESS;
  return is_known ? id + 1 : 0;
}

/* 0 where it cannot be done. */
device_address map_for_gpu(void *memory, size_t size) {
  device_address address = 0;
  if (memory != MAP_FAILED && driver.cuMemHostRegister_v2(memory, size, MAP_FOR_DEVICE) == SUCCESS)
    driver.cuMemHostGetDevicePointer_v2(&address, memory, 0);
  return address;
}

static struct marks *marks_of(word context) {
  static struct marks *all;
  struct marks *marks = all;
  while (marks && marks->context != context) marks = marks->next;
  if (marks || !(marks = malloc(sizeof *marks))) return marks;
  size_t size = RECORDS * sizeof(uint32_t);
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  *marks = (struct marks){all, context, memory, map_for_gpu(memory, size)};
  return all = marks;
}

device_address place_finish_mark(struct record *record) {
  struct marks *marks = record->context && driver.cuStreamWriteValue32_v2 ? marks_of(record->context) : NULL;
  if (!marks || !marks->on_gpu) return 0;
  size_t index = record->launch % RECORDS;
  record->finished = marks->on_host + index;
  return marks->on_gpu + index * sizeof(uint32_t);
}

/* The debugger reports every failed call, so after one it is not tried again. */
void send_finish_mark(const struct launch *launch, device_address mark) {
  static bool has_failed;
  if (!has_failed && driver.cuStreamWriteValue32_v2(launch->stream, mark, launch->record->launch, 0) == SUCCESS) return;
  has_failed = true;
  launch->record->finished = NULL;
}

/*
 * Gives up on a launch that takes long, since it may be waiting for this thread. It counts polls and not time, which
 * also passes while the user looks at a stop.
 */
void await_earlier(word launch) {
  enum { POLLS = 5000 };
  static const struct timespec interval = {.tv_nsec = 200 * 1000};
  static word given_up_through;
  word earlier = launch > RECORDS ? launch - RECORDS + 1 : 1;
  for (earlier = earlier > given_up_through ? earlier : given_up_through + 1; earlier < launch; earlier++) {
    const struct record *record = &lanewise_hook.records[earlier % RECORDS];
    for (int poll = 0; !record->failed && record->finished && *record->finished != (uint32_t)earlier; poll++) {
      if (poll == POLLS) {
        given_up_through = launch - 1;
        return;
      }
      nanosleep(&interval, NULL);
    }
  }
}
