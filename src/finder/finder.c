/*
 * Patches every module through the Compute Sanitizer API, and writes what the patch sights to a file, a line for each.
 * It judges nothing: diagnose/firstNan reads the lines, and infers each store's type.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <sanitizer.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../hook/protocol.h"
#include "shared.h"

struct context {
  struct context *next;
  CUcontext handle;
  struct search *search;
  struct sighting *sightings;
  uint32_t reported;
};

struct module {
  struct module *next;
  CUmodule handle;
  bool is_saved;
  size_t size;
  char cubin[];
};

struct launch {
  uint64_t number;
  const char *kernel;
  struct module *module;
};

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static struct context *contexts;
static struct module *modules;
static struct launch launches[LAUNCH_RING];
static uint64_t launch_count;
static const volatile struct hook *hook;
static const char *folder;
static int records;
static pid_t owner;

static bool succeeded(const char *call, SanitizerResult result) {
  const char *why = "";
  if (result == SANITIZER_SUCCESS) return true;
  sanitizerGetResultString(result, &why);
  dprintf(records, "failure %s %s\n", call, why);
  return false;
}

#define TRY(call, ...) succeeded(#call, call(__VA_ARGS__))

/* The function that has the instruction. It is not the kernel where that calls others. */
static const char *function_at(const struct launch *launch, uint64_t pc, uint64_t *start) {
  const struct module *module = launch->module;
  uint64_t size;
  if (sanitizerGetFunctionPcAndSize(module->handle, launch->kernel, start, &size) == SANITIZER_SUCCESS && pc - *start < size)
    return launch->kernel;
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)module->cubin;
  const Elf64_Shdr *sections = (const Elf64_Shdr *)(module->cubin + header->e_shoff);
  for (int i = 0; i < header->e_shnum; i++) {
    const char *name = module->cubin + sections[header->e_shstrndx].sh_offset + sections[i].sh_name;
    if (strncmp(name, ".text.", 6) != 0) continue;
    if (sanitizerGetFunctionPcAndSize(module->handle, name + 6, start, &size) == SANITIZER_SUCCESS && pc - *start < size)
      return name + 6;
  }
  return NULL;
}

static void save(struct module *module, const char *name) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE *file = module->is_saved ? NULL : fopen(path, "wbe");
  if (!file) return;
  module->is_saved = fwrite(module->cubin, 1, module->size, file) == module->size;
  fclose(file);
}

static void report(const struct sighting *s) {
  const struct launch *launch = &launches[s->launch_slot];
  char cubin[64] = "-";
  uint64_t start = 0;
  const char *function = launch->module ? function_at(launch, s->pc, &start) : NULL;
  if (function) {
    snprintf(cubin, sizeof cubin, "%d-%p.cubin", owner, (void *)launch->module);
    save(launch->module, cubin);
  }
  dprintf(records, "sighting %" PRIu64 " %s %s %s %" PRIu64 " %" PRIu64 " %" PRIu64 " %u %u %u %u %u %u %u %u %u\n",
          launch->number, launch->kernel, cubin, function ?: "-", s->pc - start, s->address, s->bits, s->format, s->kind,
          s->element, s->block[0], s->block[1], s->block[2], s->thread[0], s->thread[1], s->thread[2]);
}

static void report_new(void) {
  if (getpid() != owner) return;
  pthread_mutex_lock(&lock);
  for (struct context *each = contexts; each; each = each->next) {
    while (each->reported < MAX_SIGHTINGS && each->sightings[each->reported].is_complete) {
      __sync_synchronize();
      report(&each->sightings[each->reported++]);
      if (each->reported == MAX_SIGHTINGS) dprintf(records, "full\n");
    }
  }
  pthread_mutex_unlock(&lock);
}

static void *keep_reporting(void *unused) {
  for (;; usleep(2000)) report_new();
  return unused;
}

static void report_last(void) {
  report_new();
  if (getpid() != owner) return;
  pthread_mutex_lock(&lock);
  contexts = NULL;
  pthread_mutex_unlock(&lock);
}

static struct context *context_of(CUcontext handle) {
  struct context *context = contexts;
  while (context && context->handle != handle) context = context->next;
  if (context || !(context = calloc(1, sizeof *context))) return context;
  char patch[PATH_MAX];
  snprintf(patch, sizeof patch, "%s/patch.fatbin", folder);
  size_t size = MAX_SIGHTINGS * sizeof(struct sighting);
  if (!TRY(sanitizerAddPatchesFromFile, patch, handle) ||
      !TRY(sanitizerAllocHost, handle, (void **)&context->sightings, size))
    return NULL;
  memset(context->sightings, 0, size);
  context->handle = handle;
  context->next = contexts;
  return contexts = context;
}

static void on_module_loaded(const Sanitizer_ResourceModuleData *data) {
  struct module *module = context_of(data->context) ? malloc(sizeof *module + data->cubinSize) : NULL;
  if (!module) return;
  *module = (struct module){modules, data->module, false, data->cubinSize};
  memcpy(module->cubin, data->pCubin, data->cubinSize);
  modules = module;
  if (TRY(sanitizerPatchInstructions, SANITIZER_INSTRUCTION_GLOBAL_MEMORY_ACCESS, data->module, "lanewise_on_access"))
    TRY(sanitizerPatchModule, data->module);
}

static void on_context_ending(CUcontext handle) {
  report_new();
  for (struct context **place = &contexts; *place; place = &(*place)->next) {
    if ((*place)->handle != handle) continue;
    *place = (*place)->next;
    return;
  }
}

static struct search *search_of(const Sanitizer_LaunchData *data) {
  static struct search blank;
  struct context *context = context_of(data->context);
  if (!context || context->search) return context ? context->search : NULL;
  blank.sightings = context->sightings;
  blank.wanted_kinds = atoi(getenv("LANEWISE_FINDER_KINDS"));
  if (TRY(sanitizerAlloc, data->context, (void **)&context->search, sizeof blank) &&
      TRY(sanitizerMemcpyHostToDeviceAsync, context->search, &blank, sizeof blank, data->hStream))
    TRY(sanitizerStreamSynchronize, data->hStream);
  return context->search;
}

static void on_launch(const Sanitizer_LaunchData *data) {
  struct search *search = search_of(data);
  struct module *module = modules;
  while (module && module->handle != data->module) module = module->next;
  /* By now the runtime and the API have their own handlers, which then run after this one. */
  if (launch_count == 0) atexit(report_last);
  uint64_t slot = launch_count++ % LAUNCH_RING;
  free((char *)launches[slot].kernel);
  launches[slot] = (struct launch){hook ? hook->launches : 0, strdup(data->functionName), module};
  if (search)
    TRY(sanitizerSetLaunchCallbackData, data->hLaunch, data->function, data->hStream, (char *)search + (slot << ADDRESS_BITS));
}

static void on_event(void *unused, Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id, const void *data) {
  const Sanitizer_GraphNodeLaunchData *node = data;
  (void)unused;
  pthread_mutex_lock(&lock);
  if (domain == SANITIZER_CB_DOMAIN_LAUNCH) on_launch(data);
  else if (domain == SANITIZER_CB_DOMAIN_SYNCHRONIZE) report_new();
  else if (domain == SANITIZER_CB_DOMAIN_GRAPHS) {
    if (node->nodeType == CU_GRAPH_NODE_TYPE_KERNEL && !node->isGraphUpload) on_launch(&node->launchData);
  } else if (id == SANITIZER_CBID_RESOURCE_MODULE_LOADED) on_module_loaded(data);
  else if (id == SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING) report_new();
  else on_context_ending(((const Sanitizer_ResourceContextData *)data)->context);
  pthread_mutex_unlock(&lock);
}

/* The driver calls this, since CUDA_INJECTION64_PATH names the library. */
int InitializeInjection(void) {
  static const uint32_t events[][2] = {
      {SANITIZER_CB_DOMAIN_LAUNCH, SANITIZER_CBID_LAUNCH_BEGIN},
      {SANITIZER_CB_DOMAIN_SYNCHRONIZE, SANITIZER_CBID_SYNCHRONIZE_STREAM_SYNCHRONIZED},
      {SANITIZER_CB_DOMAIN_SYNCHRONIZE, SANITIZER_CBID_SYNCHRONIZE_CONTEXT_SYNCHRONIZED},
      {SANITIZER_CB_DOMAIN_GRAPHS, SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN},
      {SANITIZER_CB_DOMAIN_RESOURCE, SANITIZER_CBID_RESOURCE_MODULE_LOADED},
      {SANITIZER_CB_DOMAIN_RESOURCE, SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING},
      {SANITIZER_CB_DOMAIN_RESOURCE, SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING},
  };
  char path[PATH_MAX];
  Sanitizer_SubscriberHandle subscriber;
  pthread_t reporter;
  folder = strdup(getenv("LANEWISE_FINDER_FOLDER"));
  snprintf(path, sizeof path, "%s/records", folder);
  records = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
  owner = getpid();
  hook = dlsym(RTLD_DEFAULT, "lanewise_hook");
  dprintf(records, "started\n");
  if (!TRY(sanitizerSubscribe, &subscriber, on_event, NULL)) return 1;
  for (size_t i = 0; i < sizeof events / sizeof *events; i++)
    TRY(sanitizerEnableCallback, 1, subscriber, events[i][0], events[i][1]);
  pthread_create(&reporter, NULL, keep_reporting, NULL);
  return 1;
}
