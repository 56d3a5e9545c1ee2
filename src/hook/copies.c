/* Loads the copies that the adapter has built, and makes one stand in for its original. */
#include "hook.h"

struct copy {
  struct copy *next;
  handle module;
  device_address state, ranges;
  word ranges_sent;
  /* The order's file: the cubin's path, and then pairs of names. */
  char *list;
  size_t size;
};

struct ignored {
  struct ignored *next;
  const void *base;
};

static struct ignored *ignored;

static const char *after(const char *text) { return text + strlen(text) + 1; }

struct unit *unit_of(struct code *code, word context) {
  struct unit *unit = code->last_unit;
  if (unit && unit->context == context) return unit;
  for (unit = lanewise_hook.units; unit; unit = unit->next)
    if (unit->code == code && unit->context == context) return code->last_unit = unit;
  int device = 0, major = 0, minor = 0;
  driver.cuCtxGetDevice(&device);
  driver.cuDeviceGetAttribute(&major, ARCHITECTURE_MAJOR, device);
  driver.cuDeviceGetAttribute(&minor, ARCHITECTURE_MINOR, device);
  if (!(unit = malloc(sizeof *unit))) return NULL;
  *unit = (struct unit){lanewise_hook.units, code->image, code->origin, context, 10 * major + minor, code->is_optimised,
                        .code = code};
  return lanewise_hook.units = code->last_unit = unit;
}

void ignore_origin(const struct unit *unit) {
  struct ignored *entry = malloc(sizeof *entry);
  if (!entry) return;
  *entry = (struct ignored){ignored, unit->code->base};
  ignored = entry;
}

bool needs_plan(struct unit *unit, word threads) {
  enum { LEAST_COST = 256 };
  if (unit->generation == lanewise_hook.generation) return false;
  if (unit->running[0]) return true;
  if (lanewise_hook.asks < (unit->is_optimised ? ABOUT_OPTIMISED : ABOUT_ALL)) return false;
  for (const struct ignored *entry = ignored; entry; entry = entry->next)
    if (entry->base == unit->code->base) return false;
  unit->spent += threads > LEAST_COST ? threads : LEAST_COST;
  return unit->is_optimised || unit->spent > lanewise_hook.credit;
}

word locate_variables(const struct launch *launch, const char *list) {
  static word *found;
  size_t size, count = 0;
  handle module;
  char *names = read_file(list, &size);
  free(found);
  found = names && driver.cuFuncGetModule(&module, launch->original) == SUCCESS ? calloc(size + 1, sizeof(word)) : NULL;
  for (const char *name = names; found && name < names + size; name = after(name), count += 2) {
    if (driver.cuModuleGetGlobal_v2(&found[count], &found[count + 1], module, name) == SUCCESS)
      note_range(found[count], found[count + 1], false);
  }
  free(names);
  return (word)found;
}

/* Its functions are loaded at once, so that the debugger has bound its breakpoints by the time that the adapter looks. */
static bool load_module(struct copy *copy) {
  size_t size;
  handle function;
  if (driver.cuModuleLoad(&copy->module, copy->list) != SUCCESS) return false;
  for (const char *name = after(copy->list); name < copy->list + copy->size; name = after(after(name)))
    if (driver.cuModuleGetFunction(&function, copy->module, after(name)) != SUCCESS) return false;
  return driver.cuModuleGetGlobal_v2(&copy->state, &size, copy->module, "lanewise_state") == SUCCESS &&
         driver.cuModuleGetGlobal_v2(&copy->ranges, &size, copy->module, "lanewise_ranges") == SUCCESS;
}

static void set_running(struct unit *unit, struct copy *first, struct copy *beside) {
  static word stamps;
  unit->running[0] = first;
  unit->running[1] = beside;
  unit->stamp = ++stamps;
}

void drop_copies(struct unit *unit) { set_running(unit, NULL, NULL); }

/* A copy is never unloaded, since launches of it may be queued. */
word load_copy(struct unit *unit, const char *list, bool is_beside) {
  struct copy wanted = {.next = unit->copies}, *copy = unit->copies;
  set_running(unit, is_beside ? unit->running[0] : NULL, NULL);
  if (!(wanted.list = read_file(list, &wanted.size))) return 0;
  while (copy && (copy->size != wanted.size || memcmp(copy->list, wanted.list, wanted.size) != 0)) copy = copy->next;
  if (!copy && load_module(&wanted) && (copy = malloc(sizeof *copy))) *(unit->copies = copy) = wanted;
  else free(wanted.list);
  set_running(unit, is_beside ? unit->running[0] : copy, is_beside ? copy : NULL);
  return copy ? copy->state : 0;
}

handle copy_of(struct kernel *kernel, struct unit *unit) {
  if (kernel->stamp == unit->stamp) return kernel->function;
  kernel->stamp = unit->stamp;
  kernel->function = NULL;
  for (size_t i = 0; i < COUNT(unit->running) && unit->running[i] && !kernel->function; i++) {
    struct copy *copy = kernel->copy = unit->running[i];
    for (const char *name = after(copy->list); name < copy->list + copy->size; name = after(after(name)))
      if (strcmp(name, kernel->name) == 0) driver.cuModuleGetFunction(&kernel->function, copy->module, after(name));
  }
  return kernel->function;
}

static int attribute_of(handle function, int attribute) {
  int value = -1;
  driver.cuFuncGetAttribute(&value, attribute, function);
  return value;
}

/* False if the launch would not go the same way with the copy. One that is too large must fail as it does without. */
bool prepare_copy(const struct launch *launch, handle copy) {
  /* Dynamic shared memory and its carve-out; from sm_90 on, a cluster's size, portability and scheduling. */
  static const int settable[] = {8, 9, 14, 15, 11, 12, 13};
  const unsigned *block = launch->config.block;
  const char *name = launch->kernel->name, *real_name = name;
  /* The handle may have been reused for a function that the hook did not see being looked up. */
  if (driver.cuFuncGetName) driver.cuFuncGetName(&real_name, launch->original);
  if (strcmp(real_name, name) != 0) return false;
  int64_t threads = (int64_t)block[0] * block[1] * block[2];
  if (threads > attribute_of(launch->original, MAX_THREADS_PER_BLOCK)) return false;
  if (threads > attribute_of(copy, MAX_THREADS_PER_BLOCK)) return false;
  for (size_t i = 0; i < (launch->unit->architecture >= 90 ? COUNT(settable) : 2); i++) {
    int wanted = attribute_of(launch->original, settable[i]);
    if (wanted != attribute_of(copy, settable[i]) && driver.cuFuncSetAttribute(copy, settable[i], wanted) != SUCCESS)
      return false;
  }
  send_ranges(launch->kernel->copy->ranges, &launch->kernel->copy->ranges_sent, launch);
  return true;
}
