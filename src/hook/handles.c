/* What the driver's handles stand for. Asking the driver about one of the wrong kind would show up as an API error. */
#include "hook.h"

#include <elf.h>

enum { BUCKETS = 4093, WRAPPER_MAGIC = 0x466243b1, DEBUG_FLAG = 2 };
static const uint32_t FATBIN_MAGIC = 0xba55ed50;

struct entry {
  struct entry *next;
  handle key;
  struct meaning meaning;
};

static struct entry *buckets[BUCKETS];

static struct entry **place_of(handle key) {
  struct entry **place = &buckets[(uintptr_t)key % BUCKETS];
  while (*place && (*place)->key != key) place = &(*place)->next;
  return place;
}

struct meaning meaning_of(handle any) {
  struct entry *entry = *place_of(any);
  return entry ? entry->meaning : (struct meaning){0};
}

/* The driver reuses the handles of what has been unloaded. */
static void define(handle key, struct meaning meaning) {
  struct entry **place = place_of(key);
  if (!*place) *place = calloc(1, sizeof **place);
  if (*place) **place = (struct entry){(*place)->next, key, meaning};
}

static uint32_t word_at(const void *bytes, size_t offset) {
  uint32_t value;
  memcpy(&value, (const char *)bytes + offset, sizeof value);
  return value;
}

static bool is_debug_build(const void *image) {
  enum { FLAGS_OF_FIRST_IMAGE = 16 + 40 };
  static const char section[] = ".debug_info";
  if (word_at(image, 0) == FATBIN_MAGIC) return word_at(image, 8) && word_at(image, FLAGS_OF_FIRST_IMAGE) & DEBUG_FLAG;
  if (memcmp(image, ELFMAG, SELFMAG) != 0) return strstr(image, section);
  return memmem(image, word_at(image, offsetof(Elf64_Ehdr, e_shoff)), section, sizeof section);
}

/* `image` is null for code from a file. */
void note_code(handle loaded, const void *image) {
  Dl_info where;
  struct code *code = calloc(1, sizeof *code);
  if (image && word_at(image, 0) == WRAPPER_MAGIC) image = ((const void *const *)image)[1];
  if (code) code->is_optimised = !image || !is_debug_build(image);
  /* An image anywhere else may be freed once it is loaded. */
  if (code && image && word_at(image, 0) == FATBIN_MAGIC && dladdr(image, &where)) {
    code->image = image;
    code->base = where.dli_fbase;
    code->origin = strdup(where.dli_fname);
  }
  watch_forks();
  pthread_mutex_lock(&lock);
  define(loaded, (struct meaning){.code = code});
  pthread_mutex_unlock(&lock);
}

static struct kernel *kernel_named(struct code *code, const char *name) {
  struct kernel *kernel = code->kernels;
  while (kernel && strcmp(kernel->name, name) != 0) kernel = kernel->next;
  if (kernel || !(kernel = calloc(1, sizeof *kernel + strlen(name) + 1))) return kernel;
  kernel->next = code->kernels;
  kernel->code = code;
  strcpy(kernel->name, name);
  return code->kernels = kernel;
}

void note_kernel(handle found, handle owner, const char *name, bool is_function) {
  static struct code of_unknown_origin;
  pthread_mutex_lock(&lock);
  struct code *code = meaning_of(owner).code ?: &of_unknown_origin;
  define(found, (struct meaning){code, kernel_named(code, name), is_function});
  pthread_mutex_unlock(&lock);
}

/* A library's module, or a kernel's function. */
void note_alias(handle alias, handle known) {
  pthread_mutex_lock(&lock);
  struct meaning meaning = meaning_of(known);
  meaning.is_function = true;
  define(alias, meaning);
  pthread_mutex_unlock(&lock);
}
