/* The hook's place in the process: its start, forks, and whether a debugger is there to answer. */
#include "hook.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

EXPORTED volatile struct hook lanewise_hook = {.version = VERSION, .generation = 1};
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
bool is_passive;

static char wish_path[PATH_MAX];

/* pthread_atfork is in a static part of glibc, which the hook does not link. */
int __register_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void), void *library);

/* The bytes end in an extra NUL. */
char *read_file(const char *path, size_t *size) {
  enum { STEP = 4096 };
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return NULL;
  char *bytes = NULL;
  ssize_t got = 0;
  *size = 0;
  do {
    *size += got;
    char *larger = realloc(bytes, *size + STEP + 1);
    if (!larger) free(bytes);
    bytes = larger;
  } while (bytes && (got = read(file, bytes + *size, STEP)) > 0);
  close(file);
  if (bytes) bytes[*size] = 0;
  return bytes;
}

bool is_debugged(void) {
  size_t size;
  char *status = read_file("/proc/self/status", &size);
  bool is_traced = status && !strstr(status, "TracerPid:\t0\n");
  free(status);
  return is_traced;
}

/* Until the first launch the adapter cannot count on a halt, so it leaves one letter in a file beside the hook. */
void start(void) {
  size_t size;
  lanewise_hook.started = 1;
  look_at_exit();
  char *wish = read_file(wish_path, &size);
  if (wish && *wish == 'o' && lanewise_hook.asks == ABOUT_NONE) lanewise_hook.asks = ABOUT_OPTIMISED;
  if (wish && *wish == 'h') {
    lanewise_hook.windows[0] = (struct window){0, UINT64_MAX, 0, UINT64_MAX};
    lanewise_hook.window_count = 1;
  }
  free(wish);
}

/* The debugger takes its breakpoints out of the child, and with them out of the GPU. Any halt puts them back. */
static void halt_after_fork(void) {
  if (is_passive || !is_debugged()) return;
  pthread_mutex_lock(&lock);
  consult(FORKED, NULL);
  pthread_mutex_unlock(&lock);
}

static void register_fork_halt(void) { __register_atfork(NULL, halt_after_fork, NULL, NULL); }

void watch_forks(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, register_fork_halt);
}

static void turn_passive(void) { is_passive = true; }

/* The program and its children see the LD_PRELOAD that the user gave. The hook is last in it. */
static void leave_environment(const char *own_path) {
  char *preloaded = getenv("LD_PRELOAD");
  size_t length = preloaded ? strlen(preloaded) : 0, own = strlen(own_path);
  if (length < own || strcmp(preloaded + length - own, own_path) != 0) return;
  if (length > own) {
    preloaded[length - own - 1] = 0;
    return;
  }
  /* Not unsetenv, since a program such as bash has its own. */
  char **entry = environ;
  while (*entry && strncmp(*entry, "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0) entry++;
  for (; *entry; entry++) entry[0] = entry[1];
}

static __attribute__((constructor)) void on_load(void) {
  static const char suffix[] = ".wish";
  Dl_info own;
  __register_atfork(NULL, NULL, turn_passive, NULL);
  if (!dladdr(wish_path, &own) || strlen(own.dli_fname) + sizeof suffix > sizeof wish_path) return;
  strcat(strcpy(wish_path, own.dli_fname), suffix);
  leave_environment(own.dli_fname);
}
