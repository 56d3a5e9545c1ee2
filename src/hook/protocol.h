/*
 * All that the adapter and the hook share. The adapter reads and writes it through the debugger while the program is
 * halted. Every field is one 64-bit word, and session/hook/layout.ts lists them in the same order.
 */
#include <stdint.h>

typedef uint64_t word;

enum { VERSION = 1, RECORDS = 4096, CALLERS = 11, WINDOWS = 16, TEXT_BYTES = 1024, MAX_RANGES = 1024, WATCHES = 8 };
enum { FURTHER_CALLERS = 21, PLACES = 100 };

/* Why the hook has halted the program with SIGTRAP. It does so again until it has an order. */
enum event {
  NO_EVENT,
  FORKED,
  HELD,     /* The launch `subject` is the first, or is in a window. It has not been made. */
  UNIT,     /* The launch `subject` is of a kernel in `unit`, whose plan is out of date. */
  SWAPPING, /* The launch `subject` is about to run a copy, and `holds_copies` is set. */
  UNFIT,    /* The copy could not be launched, so the original was. It comes once for each kernel. */
  FINISHED, /* After GO_AND_WAIT. `result` is 0 if the copy has run to its end. */
  CHANGED,  /* The watch whose id is `result` has other bytes than at the last look, or this is its first. See `look`. */
  FREED,    /* Its memory is gone. */
  DONE,     /* The last order has its `result`, which is 0 if it failed. */
};

enum order {
  NO_ORDER,
  GO,
  GO_AND_WAIT,   /* Lets the launch finish, and then halts again. */
  IGNORE_ORIGIN, /* GO, and never ask about this library again. */
  DROP,          /* GO, with the unit's own code. */
  LOCATE,        /* `text` names a file of variables' names, each ending in NUL. Gives an address and a size for each. */
  LOAD,          /* `text` names such a file: a cubin, then each kernel's name and its copy's. Gives `lanewise_state`. */
  LOAD_BESIDE,   /* The same, for the kernels that the last LOAD left out. */
  SHARE,         /* Maps the file that `text` names for the GPU, and gives its address there. */
  UNSHARE,       /* Undoes the last SHARE. */
};

enum asks { ABOUT_NONE, ABOUT_OPTIMISED, ABOUT_ALL };

/* Launch N is at N % RECORDS. */
struct record {
  word launch;
  const char *name; /* Mangled. Null for a graph, and empty for a kernel of unknown origin. */
  word kernel_launch;
  word stream;                 /* 1 is the default stream. The low byte of a thread's own is 2. */
  volatile uint32_t *finished; /* The GPU writes the low half of `launch` here after it. Null where it cannot. */
  word failed;
  word grid[3], block[3];
  word context;
  word first_argument; /* Its first word, once a second stream is in use. It tells launches that look alike apart. */
  void *callers[CALLERS];
};

struct place {
  const char *function, *file;
  word line;
};

/* Who made launch N, which is at N % RECORDS. It is apart from the record because few are ever read. */
struct origin {
  word launch, depth;
  word last_of_python; /* The latest launch so far that had a Python frame. */
  struct place *places; /* Python's, innermost first. They lie apart, so that other programs touch no page of them. */
  void *further_callers[FURTHER_CALLERS];
};

/* A child waits at its first launch until a session of its own has set its breakpoints. */
enum stage { UNCLAIMED, WELCOMED, DISMISSED };

enum python { NO_PYTHON, KNOWN_PYTHON, UNKNOWN_PYTHON };

/* What the program loaded in one piece, in one context. */
struct unit {
  struct unit *next;
  const void *image;  /* The fatbin. Null unless it is part of a program or library. */
  const char *origin; /* That program or library. */
  word context, architecture, is_optimised;
  word generation; /* Of its plan. The adapter writes it. */
  word spent;      /* Of `credit`. */
  struct code *code;
  struct copy *running[2], *copies;
  word stamp; /* Changes with `running`, and is like no other unit's. */
};

struct window {
  word first, last, first_of_kernel, last_of_kernel;
};

/* An allocation. The same program gives it the same `serial` in every run. */
struct range {
  word start, end, context, serial;
};

/* Device memory that is compared after each launch and copy. `id` is new whenever the rest is. */
struct watch {
  word id, start, size;
};

enum moment { AT_ANY_TIME, AFTER_LAUNCH, AFTER_COPY };

struct look {
  word moment;
  word settled; /* At the previous look, every launch up to this one had finished. */
  const uint8_t *bytes;
  word is_managed;
};

struct hook {
  /* The hook's. */
  word version, started, launches, event, subject, result;
  struct unit *unit, *units;
  struct record *records;
  struct range *ranges;
  word range_count;
  struct look look;
  /* The adapter's. */
  word is_muted; /* While the debugger calls a function, which a halt would abandon with the hook's lock held. */
  word order, generation, asks;
  word credit; /* A unit built with -G may launch this many threads before the hook asks about it. */
  word holds_copies, window_count;
  struct window windows[WINDOWS];
  word watch_count;
  struct watch watches[WATCHES];
  char text[TEXT_BYTES];
  /* The hook's. */
  struct origin *origins;
  word python;
  /* The adapter's, in a child process. */
  word stage;
};
