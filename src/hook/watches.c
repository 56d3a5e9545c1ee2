/*
 * Compares watched device memory before and after each launch and copy, so that no change is missed whatever made it.
 * While anything is watched, these take turns and are waited for, which tells which of them it was.
 */
#include "hook.h"

enum { PATIENCE_SECONDS = 5 };

struct seen {
  word id, buffer, allocation, is_managed;
  bool has_bytes, is_gone;
  uint8_t *bytes, *spare;
};

static struct seen seen[WATCHES];
static pthread_mutex_t turns = PTHREAD_MUTEX_INITIALIZER;

int __cxa_atexit(void (*function)(void *), void *argument, void *library);

static bool is_watching(void) { return lanewise_hook.watch_count && !is_passive && !lanewise_hook.is_muted; }

static void report_gone(word index) {
  seen[index].is_gone = true;
  lanewise_hook.result = seen[index].id;
  consult(FREED, NULL);
}

/* Unlike the call for one attribute, this one does not fail on memory that has gone, which the debugger would report. */
static struct seen *identify(word index, struct watch watch) {
  static const int wanted[] = {BUFFER_ID, RANGE_START, IS_MANAGED};
  struct seen *own = &seen[index];
  word buffer = 0, allocation = 0, is_managed = 0;
  if (own->id == watch.id && own->is_gone) return NULL;
  driver.cuPointerGetAttributes(COUNT(wanted), wanted, (void *[]){&buffer, &allocation, &is_managed}, watch.start);
  if (own->id != watch.id) {
    free(own->bytes);
    free(own->spare);
    *own = (struct seen){watch.id, buffer, allocation, is_managed, .bytes = malloc(watch.size), .spare = malloc(watch.size)};
  }
  if (buffer && buffer == own->buffer && own->bytes && own->spare) return own;
  report_gone(index);
  return NULL;
}

static void compare(word index, handle stream) {
  struct watch watch = lanewise_hook.watches[index];
  struct seen *own = identify(index, watch);
  if (!own) return;
  uint8_t *now = own->spare;
  if (driver.cuMemcpyDtoHAsync_v2(now, watch.start, watch.size, stream) || driver.cuStreamSynchronize(stream)) {
    report_gone(index);
    return;
  }
  /* The adapter may have moved the watch during the copy. */
  if (lanewise_hook.watches[index].id != watch.id || (own->has_bytes && memcmp(now, own->bytes, watch.size) == 0)) return;
  own->spare = own->bytes;
  own->bytes = now;
  own->has_bytes = true;
  lanewise_hook.look.bytes = now;
  lanewise_hook.look.is_managed = own->is_managed;
  lanewise_hook.result = watch.id;
  consult(CHANGED, NULL);
}

/* `queue` is a stream to wait for too, if any. */
static void look(enum moment moment, handle queue) {
  int capture_mode = RELAXED_CAPTURE;
  driver.cuThreadExchangeStreamCaptureMode(&capture_mode);
  word next = lanewise_hook.launches + 1;
  word settled = queue ? await_queue(next, queue, PATIENCE_SECONDS) : await_earlier(next, PATIENCE_SECONDS);
  pthread_mutex_lock(&lock);
  handle stream = side_stream();
  lanewise_hook.look.moment = moment;
  for (word index = 0; stream && index < lanewise_hook.watch_count && index < WATCHES; index++) compare(index, stream);
  if (stream) lanewise_hook.look.settled = settled;
  pthread_mutex_unlock(&lock);
  driver.cuThreadExchangeStreamCaptureMode(&capture_mode);
}

static bool has_new_watch(void) {
  for (word index = 0; index < lanewise_hook.watch_count && index < WATCHES; index++)
    if (seen[index].id != lanewise_hook.watches[index].id) return true;
  return false;
}

/* A copy from before a watch was set may still be queued in `stream`, and must not be taken for this turn's work. */
struct turn begin_turn(handle stream) {
  if (!is_watching()) return (struct turn){0};
  struct turn turn = {true, lock_for_a_while(&turns, 2 * PATIENCE_SECONDS)};
  look(AT_ANY_TIME, has_new_watch() ? stream : NULL);
  return turn;
}

/* The watch may have been set since the turn began, at a stop in the middle of the call. */
void end_turn(struct turn turn, enum moment moment, handle stream) {
  if (is_watching() && moment == AFTER_COPY) await_stream(stream, PATIENCE_SECONDS);
  if (is_watching()) look(moment, NULL);
  if (turn.mutex) pthread_mutex_unlock(turn.mutex);
}

void look_at_watches(void) {
  if (!is_watching() || !bind_driver()) return;
  struct turn turn = begin_turn(NULL);
  if (turn.mutex) pthread_mutex_unlock(turn.mutex);
}

/* For an allocation that is about to be freed. A pool keeps its memory, and with it the buffer's id. */
void end_watches_in(device_address allocation) {
  look_at_watches();
  pthread_mutex_lock(&lock);
  for (word index = 0; is_watching() && index < lanewise_hook.watch_count && index < WATCHES; index++) {
    const struct seen *own = &seen[index];
    if (own->id == lanewise_hook.watches[index].id && !own->is_gone && own->allocation == allocation) report_gone(index);
  }
  pthread_mutex_unlock(&lock);
}

static void look_last(void *unused) {
  (void)unused;
  look_at_watches();
}

/* Call it once the runtime has started, so that this comes before the runtime's own end. */
void look_at_exit(void) { __cxa_atexit(look_last, NULL, NULL); }
