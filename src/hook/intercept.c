/* The driver's functions that the hook stands in for, whether the program links them or looks them up. */
#include "hook.h"
#include "memoryCalls.h"

enum { PER_THREAD_FLAG = 2, NEWEST_KNOWN_VERSION = 13999 };

/* The name that is exported, the one that cuGetProcAddress takes, and the first version with these parameters. */
#define WITH_STREAM(X, name, version) X(name, name, version) X(name##_ptsz, name, version)
#define WRAPPED(X)                                \
  X(cuGetProcAddress_v2, cuGetProcAddress, 12000) \
  X(cuGetProcAddress, cuGetProcAddress, 0)        \
  WITH_STREAM(X, cuLaunchKernel, 0)               \
  WITH_STREAM(X, cuLaunchKernelEx, 0)             \
  WITH_STREAM(X, cuLaunchCooperativeKernel, 0)    \
  WITH_STREAM(X, cuGraphLaunch, 0)                \
  X(cuLibraryLoadData, cuLibraryLoadData, 0)      \
  X(cuModuleLoad, cuModuleLoad, 0)                \
  X(cuModuleLoadData, cuModuleLoadData, 0)        \
  X(cuModuleLoadDataEx, cuModuleLoadDataEx, 0)    \
  X(cuModuleLoadFatBinary, cuModuleLoadFatBinary, 0) \
  X(cuLibraryLoadFromFile, cuLibraryLoadFromFile, 0) \
  X(cuLibraryGetKernel, cuLibraryGetKernel, 0)    \
  X(cuLibraryGetModule, cuLibraryGetModule, 0)    \
  X(cuModuleGetFunction, cuModuleGetFunction, 0)  \
  X(cuKernelGetFunction, cuKernelGetFunction, 0)  \
  X(cuMemAlloc_v2, cuMemAlloc, 3020)              \
  X(cuMemAllocPitch_v2, cuMemAllocPitch, 3020)    \
  X(cuMemAllocManaged, cuMemAllocManaged, 0)      \
  WITH_STREAM(X, cuMemAllocAsync, 0)              \
  WITH_STREAM(X, cuMemAllocFromPoolAsync, 0)      \
  X(cuMemSetAccess, cuMemSetAccess, 0)            \
  X(cuMemFree_v2, cuMemFree, 3020)                \
  WITH_STREAM(X, cuMemFreeAsync, 0)               \
  X(cuMemUnmap, cuMemUnmap, 0)                    \
  MEMORY_CALLS(X)

#define INDEX(name, ...) INDEX_##name,
enum { WRAPPED(INDEX) WRAPPED_COUNT };

struct wrapped {
  const char *name, *asked;
  int version;
  void *wrapper;
};

static const struct wrapped table[WRAPPED_COUNT];
static void *reals[WRAPPED_COUNT];

static int no_driver(void) { return NOT_INITIALIZED; }

/* A program that links the driver comes straight here. The next in line may be another preloaded library. */
static void *real_of(int index) {
  if (!reals[index]) reals[index] = real_dlsym(RTLD_NEXT, table[index].name) ?: driver_symbol(table[index].name);
  return reals[index] ?: (void *)no_driver;
}

#define REAL(name) ((__typeof__(&name))real_of(INDEX_##name))

static void *wrap(int index, void *real) {
  if (!reals[index] && real != table[index].wrapper) reals[index] = real;
  return table[index].wrapper;
}

void *wrapper_of_export(const char *name, void *real) {
  for (int i = 0; i < WRAPPED_COUNT; i++)
    if (strcmp(table[i].name, name) == 0) return wrap(i, real);
  return real;
}

static int substitute(int status, const char *asked, void **function, int version, uint64_t flags) {
  for (int i = 0; status == SUCCESS && *function && i < WRAPPED_COUNT; i++) {
    if (strcmp(table[i].asked, asked) != 0 || version < table[i].version) continue;
    if (flags & PER_THREAD_FLAG && i + 1 < WRAPPED_COUNT && strstr(table[i + 1].name, "_pt")) i++;
    /* A later CUDA may give this name other parameters. */
    if (version <= NEWEST_KNOWN_VERSION || *function == driver_symbol(table[i].name)) *function = wrap(i, *function);
    break;
  }
  return status;
}

EXPORTED int cuGetProcAddress(const char *name, void **function, int version, uint64_t flags) {
  return substitute(REAL(cuGetProcAddress)(name, function, version, flags), name, function, version, flags);
}

EXPORTED int cuGetProcAddress_v2(const char *name, void **function, int version, uint64_t flags, int *outcome) {
  return substitute(REAL(cuGetProcAddress_v2)(name, function, version, flags, outcome), name, function, version, flags);
}

#define SHAPE unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz, unsigned shared, handle stream
#define CONFIG {{gx, gy, gz}, {bx, by, bz}, shared, stream}

/* A cooperative launch has no `extra`, and ignores it. */
static int submit_plain(const struct launch *launch, handle function) {
  const struct launch_config *c = &launch->config;
  return ((int (*)(handle, SHAPE, void **, void **))launch->real)(function, c->grid[0], c->grid[1], c->grid[2],
                                                                  c->block[0], c->block[1], c->block[2], c->shared_bytes,
                                                                  c->stream, launch->parameters, launch->extra);
}

static int submit_configured(const struct launch *launch, handle function) {
  return ((int (*)(void *, handle, void **, void **))launch->real)(launch->subject, function, launch->parameters,
                                                                   launch->extra);
}

static int submit_graph(const struct launch *launch, handle function) {
  (void)function;
  return ((int (*)(handle, handle))launch->real)(launch->subject, launch->config.stream);
}

#define LAUNCH(name, is_per_thread, ...) run_launch(&(struct launch){__VA_ARGS__, .real = REAL(name)}, is_per_thread)

/* Calls the driver, and if that succeeds takes note. */
#define NOTING(name, parameters, arguments, note) \
  EXPORTED int name parameters {                  \
    int status = REAL(name) arguments;            \
    if (status == SUCCESS && !is_passive) note;   \
    return status;                                \
  }

static void allocated(device_address start, size_t size) {
  if (!bind_driver()) return;
  pthread_mutex_lock(&lock);
  note_range(start, size, true);
  pthread_mutex_unlock(&lock);
}

/* Before the driver is told, which may give the address to another thread at once. */
static void freeing(device_address start, size_t size) {
  if (is_passive) return;
  end_watches_in(start);
  pthread_mutex_lock(&lock);
  forget_range(start, size);
  pthread_mutex_unlock(&lock);
}

#define STREAM_FUNCTIONS(suffix, is_per_thread)                                                                       \
  EXPORTED int cuLaunchKernel##suffix(handle function, SHAPE, void **parameters, void **extra) {                      \
    return LAUNCH(cuLaunchKernel##suffix, is_per_thread, function, CONFIG, submit_plain, .parameters = parameters,    \
                  .extra = extra);                                                                                    \
  }                                                                                                                   \
  EXPORTED int cuLaunchCooperativeKernel##suffix(handle function, SHAPE, void **parameters) {                         \
    return LAUNCH(cuLaunchCooperativeKernel##suffix, is_per_thread, function, CONFIG, submit_plain,                   \
                  .parameters = parameters);                                                                          \
  }                                                                                                                   \
  EXPORTED int cuLaunchKernelEx##suffix(struct launch_config *config, handle function, void **parameters,             \
                                        void **extra) {                                                               \
    if (!config) return REAL(cuLaunchKernelEx##suffix)(config, function, parameters, extra);                          \
    return LAUNCH(cuLaunchKernelEx##suffix, is_per_thread, function, *config, submit_configured, .subject = config,   \
                  .parameters = parameters, .extra = extra);                                                          \
  }                                                                                                                   \
  EXPORTED int cuGraphLaunch##suffix(handle graph, handle stream) {                                                   \
    return LAUNCH(cuGraphLaunch##suffix, is_per_thread, NULL, {.stream = stream}, submit_graph, .subject = graph);    \
  }                                                                                                                   \
  NOTING(cuMemAllocAsync##suffix, (device_address * start, size_t size, handle stream), (start, size, stream),        \
         allocated(*start, size))                                                                                     \
  NOTING(cuMemAllocFromPoolAsync##suffix, (device_address * start, size_t size, handle pool, handle stream),          \
         (start, size, pool, stream), allocated(*start, size))                                                        \
  EXPORTED int cuMemFreeAsync##suffix(device_address start, handle stream) {                                          \
    freeing(start, 1);                                                                                                \
    return REAL(cuMemFreeAsync##suffix)(start, stream);                                                               \
  }

STREAM_FUNCTIONS(, false)
STREAM_FUNCTIONS(_ptsz, true)

#define LIBRARY_OPTIONS void *a, void *b, unsigned c, void *d, void *e, unsigned f
NOTING(cuLibraryLoadData, (handle * out, const void *image, LIBRARY_OPTIONS), (out, image, a, b, c, d, e, f),
       note_code(*out, image))
NOTING(cuLibraryLoadFromFile, (handle * out, const char *path, LIBRARY_OPTIONS), (out, path, a, b, c, d, e, f),
       note_code(*out, NULL))
NOTING(cuModuleLoad, (handle * out, const char *path), (out, path), note_code(*out, NULL))
NOTING(cuModuleLoadData, (handle * out, const void *image), (out, image), note_code(*out, image))
NOTING(cuModuleLoadFatBinary, (handle * out, const void *image), (out, image), note_code(*out, image))
NOTING(cuModuleLoadDataEx, (handle * out, const void *image, unsigned count, void *options, void *values),
       (out, image, count, options, values), note_code(*out, image))
NOTING(cuLibraryGetKernel, (handle * out, handle library, const char *name), (out, library, name),
       note_kernel(*out, library, name, false))
NOTING(cuModuleGetFunction, (handle * out, handle module, const char *name), (out, module, name),
       note_kernel(*out, module, name, true))
NOTING(cuLibraryGetModule, (handle * out, handle library), (out, library), note_alias(*out, library))
NOTING(cuKernelGetFunction, (handle * out, handle kernel), (out, kernel), note_alias(*out, kernel))

NOTING(cuMemAlloc_v2, (device_address * start, size_t size), (start, size), allocated(*start, size))
NOTING(cuMemAllocManaged, (device_address * start, size_t size, unsigned flags), (start, size, flags),
       allocated(*start, size))
NOTING(cuMemAllocPitch_v2, (device_address * start, size_t *pitch, size_t width, size_t rows, unsigned element),
       (start, pitch, width, rows, element), allocated(*start, *pitch *rows))
/* Mapped memory can be read only once access to it is given. */
NOTING(cuMemSetAccess, (device_address start, size_t size, const int *access, size_t count), (start, size, access, count),
       (count > 0 && access[2] ? allocated : freeing)(start, size))

EXPORTED int cuMemFree_v2(device_address start) {
  freeing(start, 1);
  return REAL(cuMemFree_v2)(start);
}

EXPORTED int cuMemUnmap(device_address start, size_t size) {
  freeing(start, size);
  return REAL(cuMemUnmap)(start, size);
}

#define ANY_PARAMETERS word a, word b, word c, word d, word e, word f, word g, word h, word i

static int run_memory_call(int (*real)(ANY_PARAMETERS), const word *given, int stream_at, bool is_per_thread) {
  handle stream = stream_meant(stream_at >= 0 ? (handle)given[stream_at] : NULL, is_per_thread);
  bool writes = stream_at != WRITES_NOTHING;
  struct turn turn = writes && lanewise_hook.watch_count && is_real_work(stream) ? begin_turn(stream) : (struct turn){0};
  int status = real(given[0], given[1], given[2], given[3], given[4], given[5], given[6], given[7], given[8]);
  if (turn.has_looked) end_turn(turn, status == SUCCESS ? AFTER_COPY : AT_ANY_TIME, stream);
  else if (status == SUCCESS && lanewise_hook.watch_count && (!writes || is_real_work(stream))) look_at_watches();
  return status;
}

/* Every parameter of these is an integer or a pointer, so one list of words stands for them all. */
#define MEMORY_CALL(name, asked, version, stream_at, is_per_thread)                                            \
  EXPORTED int name(ANY_PARAMETERS) {                                                                          \
    return run_memory_call(REAL(name), (word[MOST_ARGUMENTS]){a, b, c, d, e, f, g, h, i}, stream_at, is_per_thread); \
  }
MEMORY_CALLS(MEMORY_CALL)

#define ROW(name, asked, version, ...) {#name, #asked, version, (void *)name},
static const struct wrapped table[WRAPPED_COUNT] = {WRAPPED(ROW)};
