/*
 * The Python frames of the launching thread. It may not hold the GIL, and taking that could deadlock the program, so this
 * only reads: a thread's own frames stand still while it is in C.
 */
#include "hook.h"

enum { TYPE_AT = 8, BASIC_SIZE_AT = 32, TAG_BITS = 3, NONE = -1, SLOTS = 4096, MAX_CHARACTERS = 1024 };

/* Offsets in the thread's state, in a frame and in a code object. */
struct layout {
  const char *version;
  int top, inner_top, previous, code, instruction, file, function;
};

static const struct layout layouts[] = {
    {"3.10.", 24, NONE, 24, 32, 96, 104, 112}, {"3.11.", 56, 8, 48, 32, 56, 112, 128},
    {"3.12.", 56, 0, 8, 0, 56, 112, 128},      {"3.13.", 72, NONE, 8, 0, 56, 112, 128},
    {"3.14.", 72, NONE, 8, 0, 56, 112, 128},   {"3.15.", 72, NONE, 8, 0, 56, 112, 128},
};

/* None of these allocates or counts a reference. */
#define PYTHON_FUNCTIONS(X)                                        \
  X(const char *, Py_GetVersion, (void))                           \
  X(int, Py_IsInitialized, (void))                                 \
  X(void *, PyGILState_GetThisThreadState, (void))                 \
  X(int, PyCode_Addr2Line, (void *, int))                          \
  X(long, PyUnicode_GetLength, (void *))                           \
  X(uint32_t, PyUnicode_ReadChar, (void *, long))                  \
  X(int, PyUnicode_CompareWithASCIIString, (void *, const char *))

#define DECLARE(result, name, parameters) static result(*name) parameters;
PYTHON_FUNCTIONS(DECLARE)

static const struct layout *layout;
static char *code_type;

static char *pointer_at(const void *base, int offset) { return *(char *const *)((const char *)base + offset); }

static void bind_python(void) {
  bool has_all = true;
#define BIND(result, name, parameters) has_all &= (name = real_dlsym(RTLD_DEFAULT, #name)) != NULL;
  PYTHON_FUNCTIONS(BIND)
  code_type = real_dlsym(RTLD_DEFAULT, "PyCode_Type");
  /* A free-threaded build has a longer header in each object, and takes locks where others only read. */
  bool is_usual = has_all && code_type && pointer_at(code_type, TYPE_AT) == real_dlsym(RTLD_DEFAULT, "PyType_Type");
  dlerror();
  for (size_t i = 0; is_usual && i < COUNT(layouts); i++)
    if (strncmp(Py_GetVersion(), layouts[i].version, strlen(layouts[i].version)) == 0) layout = &layouts[i];
  lanewise_hook.python = layout ? KNOWN_PYTHON : Py_GetVersion ? UNKNOWN_PYTHON : NO_PYTHON;
}

bool has_known_python(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, bind_python);
  return layout;
}

/* Python's own encoder needs the GIL. Gives a hash. */
static size_t encode(void *string, char *bytes) {
  size_t hash = 0;
  for (long i = 0, length = PyUnicode_GetLength(string); i < length && i < MAX_CHARACTERS; i++) {
    uint32_t character = PyUnicode_ReadChar(string, i);
    int rest = (character > 0x7f) + (character > 0x7ff) + (character > 0xffff);
    hash = hash * 31 + character;
    *bytes++ = rest ? (0xff80 >> rest) | character >> 6 * rest : character;
    while (rest--) *bytes++ = 0x80 | (character >> 6 * rest & 0x3f);
  }
  *bytes = 0;
  return hash;
}

/* A copy, since the code may be freed before anyone asks. Its address may then be another string's. */
static const char *kept(void *string) {
  static struct text {
    struct text *next;
    char bytes[];
  } *by_content[SLOTS];
  static const char *by_address[SLOTS];
  static char bytes[4 * MAX_CHARACTERS + 1];
  const char **last = &by_address[(uintptr_t)string / 16 % SLOTS];
  if (*last && PyUnicode_CompareWithASCIIString(string, *last) == 0) return *last;
  struct text **slot = &by_content[encode(string, bytes) % SLOTS], *text = *slot;
  while (text && strcmp(text->bytes, bytes) != 0) text = text->next;
  if (!text && (text = malloc(sizeof *text + strlen(bytes) + 1))) {
    text->next = *slot;
    strcpy((*slot = text)->bytes, bytes);
  }
  return *last = text ? text->bytes : "";
}

static int line_of(const char *frame, char *code) {
  /* Python 3.10 has an index, and later ones point into the code object's own tail. */
  if (layout == layouts) return PyCode_Addr2Line(code, 2 * *(const int *)(frame + layout->instruction));
  long offset = pointer_at(frame, layout->instruction) - (code + (size_t)pointer_at(code_type, BASIC_SIZE_AT));
  return PyCode_Addr2Line(code, offset);
}

/* Needs the lock. Gives how many there are. */
word note_python_frames(struct place *places) {
  /* At exit Python frees the state of threads that are still running. */
  void *thread = layout && Py_IsInitialized() ? PyGILState_GetThisThreadState() : NULL;
  char *frame = thread ? pointer_at(thread, layout->top) : NULL;
  if (frame && layout->inner_top != NONE) frame = pointer_at(frame, layout->inner_top);
  word depth = 0;
  for (; frame && depth < PLACES; frame = pointer_at(frame, layout->previous)) {
    char *code = (char *)((uintptr_t)pointer_at(frame, layout->code) & ~(uintptr_t)TAG_BITS);
    int line = code && pointer_at(code, TYPE_AT) == code_type ? line_of(frame, code) : 0;
    const char *file = line > 0 ? kept(pointer_at(code, layout->file)) : NULL;
    /* The others are the interpreter's own, between two calls. */
    if (file && strcmp(file, "<shim>") != 0)
      places[depth++] = (struct place){kept(pointer_at(code, layout->function)), file, line};
  }
  return depth;
}
