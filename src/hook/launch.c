/* What happens at every launch. */
#include "hook.h"

#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum { STREAM_LOCKS = 61 };

static struct record records[RECORDS];
static struct origin origins[RECORDS];
static pthread_mutex_t stream_locks[STREAM_LOCKS];

/* For a lock that is held across a call of the driver, which may be waiting for this thread. Null if it was not had. */
pthread_mutex_t *lock_for_a_while(pthread_mutex_t *mutex, int seconds) {
  if (pthread_mutex_trylock(mutex) == 0) return mutex;
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += seconds;
  return pthread_mutex_timedlock(mutex, &deadline) == 0 ? mutex : NULL;
}

static bool is_in_window(const struct record *record) {
  for (word i = 0; i < lanewise_hook.window_count && i < WINDOWS; i++) {
    struct window window = lanewise_hook.windows[i];
    if (record->launch >= window.first && record->launch <= window.last &&
        record->kernel_launch >= window.first_of_kernel && record->kernel_launch <= window.last_of_kernel)
      return true;
  }
  return false;
}

/* A kernel runs in its stream's context, which need not be the current one. Nothing can be done for it then. */
static word context_of(handle stream) {
  handle own = NULL, current = NULL;
  driver.cuCtxGetCurrent(&current);
  if (current && (uintptr_t)stream > PER_THREAD_STREAM && (driver.cuStreamGetCtx(stream, &own), own != current)) return 0;
  return current_context();
}

/* A kernel without parameters may be given any pointer, so the system reads it. */
static word first_argument(const struct launch *launch, word stream) {
  static word only_stream;
  word value = 0, *place = NULL;
  if (!only_stream) only_stream = stream;
  if (only_stream == stream) return 0;
  only_stream = UINT64_MAX;
  pid_t own = getpid();
  process_vm_readv(own, &(struct iovec){&place, sizeof place}, 1, &(struct iovec){launch->parameters, sizeof place}, 1, 0);
  process_vm_readv(own, &(struct iovec){&value, sizeof value}, 1, &(struct iovec){place, sizeof value}, 1, 0);
  return value;
}

static void note_origin(word launch, void **further_callers) {
  static word last_of_python;
  static struct place places[RECORDS][PLACES];
  struct origin *origin = &origins[launch % RECORDS];
  origin->depth = note_python_frames(origin->places = places[launch % RECORDS]);
  origin->last_of_python = last_of_python = origin->depth ? launch : last_of_python;
  memcpy(origin->further_callers, further_callers, sizeof origin->further_callers);
  origin->launch = launch;
}

static void count(struct launch *launch, struct kernel *kernel, struct record *noted) {
  lanewise_hook.records = records;
  lanewise_hook.origins = origins;
  if (!lanewise_hook.started) start();
  noted->launch = lanewise_hook.launches + 1;
  noted->name = kernel ? kernel->name : launch->function ? "" : NULL;
  noted->kernel_launch = kernel ? ++kernel->launches : 0;
  noted->first_argument = first_argument(launch, noted->stream);
  for (int axis = 0; axis < 3; axis++) {
    noted->grid[axis] = launch->config.grid[axis];
    noted->block[axis] = launch->config.block[axis];
  }
  note_origin(noted->launch, launch->further_callers);
  *(launch->record = &records[noted->launch % RECORDS]) = *noted;
  lanewise_hook.launches = noted->launch;
}

/* The copy that is to run, if any. */
static handle choose_copy(struct launch *launch, struct meaning meaning) {
  const struct record *record = launch->record;
  /* No kernel in a graph is swapped, but the adapter gets the chance to say so. */
  static struct code graphs = {.is_optimised = true};
  struct code *code = launch->function ? meaning.code : &graphs;
  if (!code || !record->context || !(launch->unit = unit_of(code, record->context))) return NULL;
  word threads = 1;
  for (int axis = 0; axis < 3; axis++) threads *= record->grid[axis] * record->block[axis];
  bool asks = needs_plan(launch->unit, threads);
  if (asks && !launch->function) consult(UNIT, launch);
  if (!meaning.kernel || (!asks && !copy_of(meaning.kernel, launch->unit))) return NULL;
  launch->original = launch->function;
  if (!meaning.is_function && driver.cuKernelGetFunction(&launch->original, launch->function) != SUCCESS) return NULL;
  if (asks) consult(UNIT, launch);
  return copy_of(meaning.kernel, launch->unit);
}

static void report(enum event event, struct launch *launch, word result) {
  pthread_mutex_lock(&lock);
  lanewise_hook.result = result;
  consult(event, launch);
  pthread_mutex_unlock(&lock);
}

/* Everything before the driver is called. Gives the copy to launch, if any. */
static handle prepare(struct launch *launch, struct record *noted, device_address *mark) {
  /* Another thread's capture of a graph would otherwise forbid some of these calls, and be spoilt by them. */
  int capture_mode = RELAXED_CAPTURE;
  driver.cuThreadExchangeStreamCaptureMode(&capture_mode);
  pthread_mutex_lock(&lock);
  struct meaning meaning = meaning_of(launch->function);
  count(launch, launch->kernel = meaning.kernel, noted);
  *mark = place_finish_mark(launch->record);
  if (is_in_window(launch->record)) {
    pthread_mutex_unlock(&lock);
    await_queue(noted->launch, launch->stream, 1);
    pthread_mutex_lock(&lock);
    consult(HELD, launch);
  }
  handle copy = choose_copy(launch, meaning);
  launch->is_unfit = copy && !prepare_copy(launch, copy);
  if (launch->is_unfit) copy = NULL;
  if (copy && lanewise_hook.holds_copies) consult(SWAPPING, launch);
  pthread_mutex_unlock(&lock);
  driver.cuThreadExchangeStreamCaptureMode(&capture_mode);
  return copy;
}

/* A launch that is being captured only makes a node of a graph, which keeps the original and is counted when it runs. */
bool is_real_work(handle stream) {
  int is_captured = 0;
  handle context = NULL;
  is_passive |= lanewise_hook.stage == DISMISSED;
  if (is_passive || !bind_driver()) return false;
  if ((uintptr_t)stream <= PER_THREAD_STREAM && (driver.cuCtxGetCurrent(&context), !context)) return false;
  return driver.cuStreamIsCapturing(stream, &is_captured) == SUCCESS && !is_captured;
}

handle stream_meant(handle given, bool is_per_thread) {
  return given ?: (handle)(uintptr_t)(is_per_thread ? PER_THREAD_STREAM : LEGACY_STREAM);
}

int run_launch(struct launch *launch, bool is_per_thread) {
  handle stream = stream_meant(launch->config.stream, is_per_thread);
  bool is_real = is_real_work(launch->stream = stream);
  if (is_real && is_child) await_session();
  if (!is_real || is_passive) return launch->submit(launch, launch->function);
  struct record noted = {.stream = (word)stream, .context = context_of(stream)};
  if (noted.stream == PER_THREAD_STREAM) noted.stream |= (word)pthread_self() << 8;
  /* Under Python the further ones are a framework's, and slow to unwind. */
  void *callers[CALLERS + FURTHER_CALLERS] = {0};
  note_callers(launch->function, callers, has_known_python() ? CALLERS : COUNT(callers));
  memcpy(noted.callers, callers, sizeof noted.callers);
  launch->further_callers = callers + CALLERS;

  device_address mark;
  struct turn turn = begin_turn(stream);
  /* Keeps a stream's launches in the order of their numbers. */
  pthread_mutex_t *stream_lock = lock_for_a_while(&stream_locks[noted.stream % STREAM_LOCKS], 2);
  handle copy = prepare(launch, &noted, &mark);
  int status = launch->submit(launch, copy ?: launch->function);
  if (copy && status != SUCCESS) {
    launch->is_unfit = true;
    status = launch->submit(launch, launch->function);
  }
  if (status != SUCCESS) launch->record->failed = 1;
  else if (mark) send_finish_mark(launch, mark);
  if (stream_lock) pthread_mutex_unlock(stream_lock);
  if (launch->is_unfit && status == SUCCESS && !__atomic_exchange_n(&launch->kernel->was_unfit, true, __ATOMIC_RELAXED))
    report(UNFIT, launch, status);
  end_turn(turn, AFTER_LAUNCH, stream);
  if (launch->waits) report(FINISHED, launch, status || launch->is_unfit || driver.cuStreamSynchronize(stream));
  return status;
}
