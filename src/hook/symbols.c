/* The static runtime cannot be reached by symbol, but it asks dlsym for the driver's functions. */
#include "hook.h"

struct driver driver;

typedef void *(*lookup)(void *, const char *);

static lookup next_dlsym(void) {
  static lookup found;
  static const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.17", "GLIBC_2.2.5"};
  for (size_t i = 0; !found && i < COUNT(versions); i++) found = (lookup)dlvsym(RTLD_NEXT, "dlsym", versions[i]);
  return found;
}

void *real_dlsym(void *library, const char *name) { return next_dlsym()(library, name); }

static __attribute__((noinline)) void *look_in_library(void *library, const char *name) {
  Dl_info where;
  void *found = real_dlsym(library, name);
  return found && dladdr(found, &where) && strstr(where.dli_fname, "libcuda.so") ? wrapper_of_export(name, found) : found;
}

EXPORTED void *dlsym(void *library, const char *name) {
  if (library != RTLD_NEXT && library != RTLD_DEFAULT && name[0] == 'c' && name[1] == 'u')
    return look_in_library(library, name);
  /* This must stay a tail call: what RTLD_NEXT and RTLD_DEFAULT mean depends on the return address. */
  return next_dlsym()(library, name);
}

void *driver_symbol(const char *name) {
  static void *library;
  if (!library) library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  return library ? real_dlsym(library, name) : NULL;
}

static void bind_all(void) {
#define BIND(name, parameters) driver.name = (int(*) parameters)driver_symbol(#name);
  DRIVER_FUNCTIONS(BIND)
  /* A function that this driver lacks is no error of the program's. */
  dlerror();
}

/* False for a driver older than CUDA 12, with which the hook does nothing. */
bool bind_driver(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, bind_all);
  return driver.cuCtxGetId;
}
