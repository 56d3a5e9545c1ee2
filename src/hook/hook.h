/* The launch hook: it counts, holds and swaps launches when the adapter says so, and decides nothing itself. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"
#include "protocol.h"

#define EXPORTED __attribute__((visibility("default")))
/* The adapter keeps the path of the hook's folder short. */
enum { PATH_BYTES = 256 };
#define CHILD_HOOK "lanewise-hook-child.so"
#define CHILDREN_SOCKET "children"
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* A library or module. */
struct code {
  const void *image, *base;
  const char *origin;
  bool is_optimised;
  struct kernel *kernels;
  struct unit *last_unit;
};

struct kernel {
  struct kernel *next;
  struct code *code;
  word launches;
  bool was_unfit;
  /* Its copy and its function there, as long as its unit has this stamp. */
  word stamp;
  struct copy *copy;
  handle function;
  char name[];
};

/* What a handle stands for. A launch takes both a library's kernel and a module's function. */
struct meaning {
  struct code *code;
  struct kernel *kernel;
  bool is_function;
};

/* One call of the driver. `submit` makes it, with the function that it is given. */
struct launch {
  handle function; /* Null for a graph. */
  struct launch_config config;
  int (*submit)(const struct launch *, handle function);
  void *real, *subject, **parameters, **extra;
  /* Filled in by the hook. */
  handle stream, original;
  struct kernel *kernel;
  struct record *record;
  struct unit *unit;
  void **further_callers;
  bool waits, is_unfit;
};

extern volatile struct hook lanewise_hook;
extern struct driver driver;
/* Set in a process that no session is watching. */
extern bool is_passive;
/* The debugger did not start this process. */
extern bool is_child;
/* The hook's own file, as the loader knows it. */
extern char own_path[];
/* Guards everything in the hook. It is not held while the driver launches. */
extern pthread_mutex_t lock;

/* symbols.c */
void *real_dlsym(void *library, const char *name);
void *driver_symbol(const char *name);
bool bind_driver(void);
/* intercept.c */
void *wrapper_of_export(const char *name, void *real);
/* process.c */
void start(void);
bool is_debugged(void);
bool is_watched(void);
void path_beside(char *path, const char *name);
char *read_file(const char *path, size_t *size);
void watch_forks(void);
/* starters.c */
void bind_starters(void);
/* child.c */
void await_session(void);
/* handles.c */
void note_code(handle loaded, const void *image);
void note_kernel(handle found, handle owner, const char *name, bool is_function);
void note_alias(handle alias, handle known);
struct meaning meaning_of(handle any);
/* launch.c */
int run_launch(struct launch *launch, bool is_per_thread);
handle stream_meant(handle given, bool is_per_thread);
bool is_real_work(handle stream);
pthread_mutex_t *lock_for_a_while(pthread_mutex_t *mutex, int seconds);
/* callers.c */
void note_callers(handle function, void **callers, int count);
/* python.c */
bool has_known_python(void);
word note_python_frames(struct place *places);
/* progress.c */
word current_context(void);
device_address map_for_gpu(void *memory, size_t size);
device_address place_finish_mark(struct record *record);
void send_finish_mark(const struct launch *launch, device_address mark);
word await_earlier(word launch, int seconds);
word await_queue(word launch, handle stream, int seconds);
void await_stream(handle stream, int seconds);
handle side_stream(void);
/* orders.c */
void consult(enum event event, struct launch *launch);
/* copies.c */
struct unit *unit_of(struct code *code, word context);
void ignore_origin(const struct unit *unit);
bool needs_plan(struct unit *unit, word threads);
word locate_variables(const struct launch *launch, const char *list);
word load_copy(struct unit *unit, const char *list, bool is_beside);
void drop_copies(struct unit *unit);
handle copy_of(struct kernel *kernel, struct unit *unit);
bool prepare_copy(const struct launch *launch, handle copy);
/* ranges.c */
void note_range(device_address start, size_t size, bool is_allocation);
void forget_range(device_address start, size_t size);
void send_ranges(device_address table, word *sent, const struct launch *launch);
/* watches.c */
struct turn {
  bool has_looked;
  pthread_mutex_t *mutex;
};
struct turn begin_turn(handle stream);
void end_turn(struct turn turn, enum moment moment, handle stream);
void look_at_watches(void);
void end_watches_in(device_address allocation);
void look_at_exit(void);
