/* The part of the driver's interface that the hook calls. It is declared here so that the build needs no toolkit. */
#include <stddef.h>
#include <stdint.h>

typedef void *handle;
typedef uint64_t device_address;

enum { SUCCESS = 0, NOT_INITIALIZED = 3 };
enum { LEGACY_STREAM = 1, PER_THREAD_STREAM = 2, MAP_FOR_DEVICE = 2, NON_BLOCKING = 1, RELAXED_CAPTURE = 2 };
enum { BUFFER_ID = 7, IS_MANAGED = 8, RANGE_START = 11 };
enum { MAX_THREADS_PER_BLOCK = 0, ARCHITECTURE_MAJOR = 75, ARCHITECTURE_MINOR = 76 };

struct launch_config {
  unsigned grid[3], block[3], shared_bytes;
  handle stream;
};

/* Those that older drivers lack stay null. */
#define DRIVER_FUNCTIONS(X)                                                      \
  X(cuCtxGetCurrent, (handle *))                                                 \
  X(cuCtxGetDevice, (int *))                                                     \
  X(cuCtxGetId, (handle, uint64_t *))                                            \
  X(cuDeviceGetAttribute, (int *, int, int))                                     \
  X(cuFuncGetAttribute, (int *, int, handle))                                    \
  X(cuFuncGetModule, (handle *, handle))                                         \
  X(cuFuncGetName, (const char **, handle))                                      \
  X(cuFuncSetAttribute, (handle, int, int))                                      \
  X(cuKernelGetFunction, (handle *, handle))                                     \
  X(cuMemHostGetDevicePointer_v2, (device_address *, void *, unsigned))          \
  X(cuMemHostRegister_v2, (void *, size_t, unsigned))                            \
  X(cuMemHostUnregister, (void *))                                               \
  X(cuMemcpyDtoHAsync_v2, (void *, device_address, size_t, handle))              \
  X(cuMemcpyHtoDAsync_v2, (device_address, const void *, size_t, handle))        \
  X(cuModuleGetFunction, (handle *, handle, const char *))                       \
  X(cuModuleGetGlobal_v2, (device_address *, size_t *, handle, const char *))    \
  X(cuModuleLoad, (handle *, const char *))                                      \
  X(cuPointerGetAttributes, (unsigned, const int *, void **, device_address))    \
  X(cuStreamCreate, (handle *, unsigned))                                        \
  X(cuStreamGetCtx, (handle, handle *))                                          \
  X(cuStreamIsCapturing, (handle, int *))                                        \
  X(cuStreamSynchronize, (handle))                                               \
  X(cuStreamWriteValue32_v2, (handle, device_address, uint32_t, unsigned))       \
  X(cuThreadExchangeStreamCaptureMode, (int *))

struct driver {
#define DECLARE(name, parameters) int(*name) parameters;
  DRIVER_FUNCTIONS(DECLARE)
#undef DECLARE
};
