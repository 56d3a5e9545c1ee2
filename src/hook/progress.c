/* How far the GPU has got. The host runs ahead of it, so each launch is followed by a mark that the GPU writes. */
#include "hook.h"

#include <sched.h>
#include <sys/mman.h>
#include <time.h>

struct marks {
  struct marks *next;
  word context;
  uint32_t *on_host;
  device_address on_gpu;
  handle side_stream;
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
  size_t size = (RECORDS + 1) * sizeof(uint32_t);
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  *marks = (struct marks){all, context, memory, map_for_gpu(memory, size), NULL};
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

/* It counts polls and not time, which also passes while the user looks at a stop. */
static bool await_mark(volatile uint32_t *const *mark, const word *has_failed, uint32_t value, int seconds) {
  enum { QUICK_POLLS = 300, POLLS_PER_SECOND = 5000 };
  static const struct timespec interval = {.tv_nsec = 1000 * 1000 * 1000 / POLLS_PER_SECOND};
  for (int poll = -QUICK_POLLS; poll < seconds * POLLS_PER_SECOND; poll++) {
    volatile uint32_t *place = *mark;
    if (*has_failed || !place || *place == value) return true;
    if (poll < 0) sched_yield();
    else nanosleep(&interval, NULL);
  }
  return false;
}

/*
 * Gives the last launch up to which all have finished. It gives up on one that takes long, since that may be waiting for
 * this thread, and then waits no more for it or for what is behind it in its stream.
 */
word await_earlier(word launch, int seconds) {
  static word settled, given_up_through;
  word stuck_stream = 0;
  bool has_gap = false;
  for (word earlier = launch > settled + RECORDS ? launch - RECORDS + 1 : settled + 1; earlier < launch; earlier++) {
    const struct record *record = &lanewise_hook.records[earlier % RECORDS];
    bool is_hopeless = earlier <= given_up_through || record->stream == stuck_stream;
    if (!await_mark(&record->finished, &record->failed, earlier, is_hopeless ? 0 : seconds)) {
      if (!is_hopeless) given_up_through = launch - 1;
      stuck_stream = record->stream;
      has_gap = true;
    }
    if (!has_gap) settled = earlier;
  }
  return settled;
}

/* For work other than a launch. Its mark follows the launches' marks. */
void await_stream(handle stream, int seconds) {
  static const word has_failed = false;
  static uint32_t calls;
  handle own = NULL, current = NULL;
  driver.cuCtxGetCurrent(&current);
  if ((uintptr_t)stream > PER_THREAD_STREAM && (driver.cuStreamGetCtx(stream, &own), own != current)) return;
  pthread_mutex_lock(&lock);
  struct marks *marks = current && driver.cuStreamWriteValue32_v2 ? marks_of(current_context()) : NULL;
  uint32_t call = ++calls;
  pthread_mutex_unlock(&lock);
  if (!marks || !marks->on_gpu) return;
  volatile uint32_t *mark = marks->on_host + RECORDS;
  if (driver.cuStreamWriteValue32_v2(stream, marks->on_gpu + RECORDS * sizeof(uint32_t), call, 0) == SUCCESS)
    await_mark(&mark, &has_failed, call, seconds);
}

/* As await_earlier, and for the copies and fills that are queued in the stream, unless they may be behind a stuck launch. */
word await_queue(word launch, handle stream, int seconds) {
  word settled = await_earlier(launch, seconds);
  if (settled + 1 == launch) await_stream(stream, seconds);
  return settled;
}

/* A stream of the current context that waits for none of the program's. Needs the lock. */
handle side_stream(void) {
  word context = current_context();
  struct marks *marks = context ? marks_of(context) : NULL;
  if (marks && !marks->side_stream) driver.cuStreamCreate(&marks->side_stream, NON_BLOCKING);
  return marks ? marks->side_stream : NULL;
}
