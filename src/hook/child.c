/* A child process at its first launch. It waits until it has a session, or until the adapter hangs up or dies. */
#include "hook.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { POLL_MS = 10 };

static void say(int line, const char *text) { send(line, text, strlen(text), MSG_NOSIGNAL); }

/* One line: its id, the hook's path, and the variables that may be its rank. /proc lacks those that it has set itself. */
static void introduce(int line) {
  char text[PATH_BYTES + 32];
  snprintf(text, sizeof text, "child %d %s", getpid(), own_path);
  say(line, text);
  for (char **entry = environ; entry && *entry; entry++) {
    const char *value = *entry + strspn(*entry, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    if (*value != '=' || strlen(++value) > 6 || value[strspn(value, "0123456789")]) continue;
    say(line, " ");
    say(line, *entry);
  }
  say(line, "\n");
}

static void wait_once(void) {
  int programs_errno = errno;
  char path[PATH_BYTES];
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  struct pollfd line = {socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), POLLIN, 0};
  path_beside(path, CHILDREN_SOCKET);
  memcpy(address.sun_path, path, strnlen(path, sizeof address.sun_path - 1));
  if (!is_debugged() && connect(line.fd, (struct sockaddr *)&address, sizeof address) == 0) {
    /* Its debugger is not its ancestor. This is not undone, since MPI libraries may have set the same. */
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
    introduce(line.fd);
    while (lanewise_hook.stage == UNCLAIMED && poll(&line, 1, POLL_MS) <= 0) continue;
  }
  close(line.fd);
  is_passive |= !is_watched();
  errno = programs_errno;
}

void await_session(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, wait_once);
}
