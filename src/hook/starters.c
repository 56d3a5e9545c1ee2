/*
 * Hands the hook on to the programs that this one starts. Each takes it out of LD_PRELOAD again, so none sees it there.
 * These may run after vfork, so they use only the stack.
 */
#include "hook.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#define PRELOAD "LD_PRELOAD="

/* Every parameter of these is an integer or a pointer. */
typedef long (*starter)(word, word, word, word, word, word);

#define STARTERS(X) X(execve) X(execvpe) X(fexecve) X(posix_spawn) X(posix_spawnp) X(system) X(popen)
#define INDEX(name) INDEX_##name,
#define NAME(name) #name,
enum { STARTERS(INDEX) STARTER_COUNT };

static starter reals[STARTER_COUNT];
static pid_t loaded_in;

static starter real_of(int index) {
  static const char *const names[] = {STARTERS(NAME)};
  /* Without a version, an old glibc gives the posix_spawn of before 2.15. */
  if (!reals[index] && strstr(names[index], "spawn")) reals[index] = (starter)dlvsym(RTLD_NEXT, names[index], "GLIBC_2.15");
  return reals[index] = reals[index] ?: (starter)real_dlsym(RTLD_NEXT, names[index]);
}

void bind_starters(void) {
  loaded_in = getpid();
  for (int index = 0; index < STARTER_COUNT; index++) real_of(index);
  dlerror();
}

/* AddressSanitizer would end a child that has any library loaded before its own. */
EXPORTED const char *__asan_default_options(void) { return "verify_asan_link_order=0"; }

/* False if there is none to hand on: children are not wanted, the session is over, or the user has changed. */
static bool find_hook(char *path, bool replaces_this) {
  bool stays_debugged = replaces_this && !is_child && getpid() == loaded_in;
  if (stays_debugged) strcpy(path, own_path);
  else path_beside(path, CHILD_HOOK);
  return *own_path && !(stays_debugged && lanewise_hook.started) && access(path, R_OK) == 0;
}

static int start_with_hook(int index, int environment_at, word *given) {
  char hook[PATH_BYTES], **variables = (char **)given[environment_at];
  const char *users = NULL;
  size_t count = 0, kept = 0;
  for (; variables && variables[count]; count++)
    if (strncmp(variables[count], PRELOAD, strlen(PRELOAD)) == 0) users = variables[count];
  char *extended[count + 2], preload[(users ? strlen(users) : 0) + sizeof PRELOAD + PATH_BYTES];
  if (find_hook(hook, environment_at == 2) && !(users && strstr(users, "/lanewise-hook"))) {
    strcat(strcat(strcpy(preload, users ?: PRELOAD), users ? ":" : ""), hook);
    for (size_t i = 0; i < count; i++) extended[kept++] = variables[i] == users ? preload : variables[i];
    if (!users) extended[kept++] = preload;
    extended[kept] = NULL;
    given[environment_at] = (word)extended;
  }
  return real_of(index)(given[0], given[1], given[2], given[3], given[4], given[5]);
}

#define START(name, environment_at, ...) start_with_hook(INDEX_##name, environment_at, (word[6]){__VA_ARGS__})
typedef char *const *list;

EXPORTED int execve(const char *path, list args, list env) { return START(execve, 2, (word)path, (word)args, (word)env); }
EXPORTED int execvpe(const char *name, list args, list env) { return START(execvpe, 2, (word)name, (word)args, (word)env); }
EXPORTED int fexecve(int file, list args, list env) { return START(fexecve, 2, file, (word)args, (word)env); }
EXPORTED int execv(const char *path, list args) { return execve(path, args, environ); }
EXPORTED int execvp(const char *name, list args) { return execvpe(name, args, environ); }
EXPORTED int posix_spawn(word a, word b, word c, word d, word e, word f) { return START(posix_spawn, 5, a, b, c, d, e, f); }
EXPORTED int posix_spawnp(word a, word b, word c, word d, word e, word f) { return START(posix_spawnp, 5, a, b, c, d, e, f); }

#define LISTED(name, call, env)                                             \
  EXPORTED int name(const char *path, const char *first, ...) {             \
    va_list rest;                                                           \
    size_t count = 1;                                                       \
    for (va_start(rest, first); va_arg(rest, char *);) count++;             \
    va_end(rest);                                                           \
    char *args[count + 1];                                                  \
    args[0] = (char *)first;                                                \
    va_start(rest, first);                                                  \
    for (size_t i = 1; i <= count; i++) args[i] = va_arg(rest, char *);     \
    list variables = env;                                                   \
    va_end(rest);                                                           \
    return call(path, args, variables);                                     \
  }
LISTED(execl, execve, environ)
LISTED(execlp, execvpe, environ)
LISTED(execle, execve, va_arg(rest, list))

/* glibc starts the shell by a way of its own, so the shell is told to hand the hook on. */
static long run_in_shell(int index, const char *command, const char *mode) {
  char hook[PATH_BYTES], *extended = NULL;
  if (command && find_hook(hook, false) &&
      asprintf(&extended, "export " PRELOAD "\"${LD_PRELOAD+$LD_PRELOAD:}%s\"; %s", hook, command) < 0)
    extended = NULL;
  long result = real_of(index)((word)(extended ?: command), (word)mode, 0, 0, 0, 0);
  free(extended);
  return result;
}

EXPORTED int system(const char *command) { return run_in_shell(INDEX_system, command, NULL); }
EXPORTED FILE *popen(const char *command, const char *mode) { return (FILE *)run_in_shell(INDEX_popen, command, mode); }
