/* Halts the program for the adapter, and carries out its orders. */
#include "hook.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static void *last_shared;
static size_t last_shared_size;

/* A signal, since a breakpoint of ours would be in the user's list, where `delete` removes it. */
static enum order ask(enum event event) {
  sigset_t trap, before;
  sigemptyset(&trap);
  sigaddset(&trap, SIGTRAP);
  pthread_sigmask(SIG_UNBLOCK, &trap, &before);
  lanewise_hook.order = NO_ORDER;
  lanewise_hook.event = event;
  while (lanewise_hook.order == NO_ORDER && is_watched()) syscall(SYS_tgkill, getpid(), syscall(SYS_gettid), SIGTRAP);
  lanewise_hook.event = NO_EVENT;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return lanewise_hook.order;
}

static word share(const char *path) {
  int file = open(path, O_RDWR | O_CLOEXEC);
  if (file < 0) return 0;
  last_shared_size = lseek(file, 0, SEEK_END);
  last_shared = mmap(NULL, last_shared_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  return map_for_gpu(last_shared, last_shared_size);
}

static word unshare_last(void) {
  return driver.cuMemHostUnregister(last_shared) == SUCCESS && munmap(last_shared, last_shared_size) == 0;
}

static word carry_out(enum order order, struct launch *launch) {
  const char *text = (const char *)lanewise_hook.text;
  if (order == LOCATE) return locate_variables(launch, text);
  if (order == LOAD || order == LOAD_BESIDE) return load_copy(launch->unit, text, order == LOAD_BESIDE);
  return order == SHARE ? share(text) : unshare_last();
}

/* Needs the lock. */
void consult(enum event event, struct launch *launch) {
  if (lanewise_hook.is_muted) return;
  int programs_errno = errno;
  lanewise_hook.subject = launch ? launch->record->launch : 0;
  lanewise_hook.unit = launch ? launch->unit : NULL;
  enum order order = ask(event);
  for (; launch && order >= LOCATE; order = ask(DONE)) lanewise_hook.result = carry_out(order, launch);
  errno = programs_errno;
  /* The debugger has detached. */
  if (order == NO_ORDER) is_passive = true;
  if (!launch) return;
  launch->waits |= order == GO_AND_WAIT;
  if (event != UNIT) return;
  if (order == IGNORE_ORIGIN) ignore_origin(launch->unit);
  if (order == DROP) drop_copies(launch->unit);
}
