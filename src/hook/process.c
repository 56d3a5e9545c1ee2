/* The hook's place in the process: its start, forks, and whether a debugger is there to answer. */
#include "hook.h"

#include <fcntl.h>
#include <unistd.h>

EXPORTED volatile struct hook lanewise_hook = {.version = VERSION, .generation = 1};
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
bool is_passive, is_child;
char own_path[PATH_BYTES];

static bool has_code;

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

void path_beside(char *path, const char *name) {
  char *slash = strrchr(strcpy(path, own_path), '/');
  strcpy(slash ? slash + 1 : path, name);
}

static int tracer(void) {
  static const char label[] = "TracerPid:";
  size_t size;
  char *status = read_file("/proc/self/status", &size), *line = status ? strstr(status, label) : NULL;
  int pid = line ? atoi(line + strlen(label)) : 0;
  free(status);
  return pid;
}

bool is_debugged(void) { return tracer() != 0; }

/* It notes the first debugger that it sees. One that attaches after that has left would take the hook's halts for the program's. */
bool is_watched(void) {
  static int first;
  int now = tracer();
  if (is_child && lanewise_hook.stage != WELCOMED) return false;
  return now && now == (first = first ?: now);
}

/* Until the first launch the adapter cannot count on a halt, so it leaves one letter in a file beside the hook. */
void start(void) {
  size_t size;
  lanewise_hook.started = 1;
  is_watched();
  look_at_exit();
  char path[PATH_BYTES];
  path_beside(path, "lanewise-hook.so.wish");
  /* A child's session has had no chance to leave one. */
  char *wish = is_child ? strdup("h") : read_file(path, &size);
  if (wish && *wish == 'o' && lanewise_hook.asks == ABOUT_NONE) lanewise_hook.asks = ABOUT_OPTIMISED;
  if (wish && *wish == 'h') {
    lanewise_hook.windows[0] = (struct window){0, UINT64_MAX, 0, UINT64_MAX};
    lanewise_hook.window_count = 1;
  }
  free(wish);
}

/* The debugger takes its breakpoints out of the child, and with them out of the GPU. Any halt puts them back. */
static void halt_after_fork(void) {
  if (is_passive || !is_watched()) return;
  pthread_mutex_lock(&lock);
  consult(FORKED, NULL);
  pthread_mutex_unlock(&lock);
}

static void register_fork_halt(void) { __register_atfork(NULL, halt_after_fork, NULL, NULL); }

void watch_forks(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  has_code = true;
  pthread_once(&once, register_fork_halt);
}

/* CUDA does not work in the fork of a process that has used it. */
static void become_child(void) {
  is_child = true;
  is_passive |= has_code || driver.cuCtxGetId;
}

/* The program sees the LD_PRELOAD that the user gave. What Lanewise adds comes last, and begins with the hook. */
static void leave_environment(void) {
  char *preloaded = getenv("LD_PRELOAD"), *added = preloaded ? strstr(preloaded, own_path) : NULL;
  if (added && added > preloaded) added[-1] = 0;
  if (!added || added > preloaded) return;
  /* Not unsetenv, since a program such as bash has its own. */
  char **entry = environ;
  while (*entry && strncmp(*entry, "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0) entry++;
  for (; *entry; entry++) entry[0] = entry[1];
}

static __attribute__((constructor)) void on_load(void) {
  Dl_info own;
  __register_atfork(NULL, NULL, become_child, NULL);
  if (!dladdr(own_path, &own) || strlen(own.dli_fname) + sizeof CHILD_HOOK > PATH_BYTES) return;
  is_child = strstr(strcpy(own_path, own.dli_fname), CHILD_HOOK);
  leave_environment();
  bind_starters();
}
