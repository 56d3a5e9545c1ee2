/* A launch's return addresses. Unwinding costs more than all else that the hook does, and most launches come by a known way. */
#include "hook.h"

#include <unwind.h>

enum { OWN_FRAMES = 3, MOST_FRAMES = OWN_FRAMES + CALLERS + FURTHER_CALLERS, WAYS = 509 };

struct way {
  void *bottom;
  int count, limit;
  bool has_slots;
  /* Each return address, and where the stack holds it. */
  void *addresses[MOST_FRAMES], **slots[MOST_FRAMES];
};

static __typeof__(_Unwind_Backtrace) *unwind;
static __typeof__(_Unwind_GetIP) *address_in;
static __typeof__(_Unwind_GetCFA) *stack_top_in;

static void bind_unwinder(void) {
  void *library = dlopen("libgcc_s.so.1", RTLD_NOW);
  if (library && (address_in = real_dlsym(library, "_Unwind_GetIP")) && (stack_top_in = real_dlsym(library, "_Unwind_GetCFA")))
    unwind = real_dlsym(library, "_Unwind_Backtrace");
  dlerror();
}

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *frame, void *noted) {
  struct way *way = noted;
  void *address = (void *)address_in(frame), **slot = (void **)stack_top_in(frame) - 1;
  if (!address) return _URC_END_OF_STACK;
  /* That is where a call puts it on x64. The first is the unwinder's own. */
  if (way->count > 0) way->has_slots = way->has_slots && *slot == address;
  way->addresses[way->count] = address;
  way->slots[way->count] = slot;
  return ++way->count == way->limit ? _URC_END_OF_STACK : _URC_NO_REASON;
}

/* From the inside out, since a slot is known to be a frame's only if the frames inside it are the same. */
static bool is_taken_again(const struct way *way) {
  for (int i = 1; i < way->count; i++)
    if (*way->slots[i] != way->addresses[i]) return false;
  return true;
}

__attribute__((noinline)) void note_callers(handle function, void **callers, int count) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
  static struct way known[WAYS];
  pthread_once(&once, bind_unwinder);
  if (!unwind) return;
  struct way unshared;
  unshared.bottom = NULL;
  bool is_guarded = pthread_mutex_trylock(&guard) == 0;
  struct way *way = is_guarded ? &known[((uintptr_t)&unshared + (uintptr_t)function) % WAYS] : &unshared;
  if (way->bottom != &unshared || !way->has_slots || !is_taken_again(way)) {
    *way = (struct way){.bottom = &unshared, .limit = OWN_FRAMES + count, .has_slots = true};
    unwind(note_frame, way);
  }
  if (way->count > OWN_FRAMES) memcpy(callers, way->addresses + OWN_FRAMES, (way->count - OWN_FRAMES) * sizeof *callers);
  if (is_guarded) pthread_mutex_unlock(&guard);
}
