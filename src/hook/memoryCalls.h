/*
 * The driver's functions after which watched memory is compared. The hook passes their arguments on unread, but for
 * the stream. Each row has the exported name, the one that cuGetProcAddress takes, the first version with these
 * parameters, the stream's place among them, and whether the default stream is the thread's own.
 */
enum { IN_DEFAULT_STREAM = -1, WRITES_NOTHING = -2, MOST_ARGUMENTS = 9 };

#define BLOCKING(X, name, asked, version) \
  X(name, asked, version, IN_DEFAULT_STREAM, false) X(name##_ptds, asked, version, IN_DEFAULT_STREAM, true)
#define QUEUED(X, name, asked, version, stream_at) \
  X(name, asked, version, stream_at, false) X(name##_ptsz, asked, version, stream_at, true)
#define COPY(X, name, stream_at) BLOCKING(X, name, name, 0) QUEUED(X, name##Async, name##Async, 0, stream_at)
#define COPY_V2(X, name, stream_at) \
  BLOCKING(X, name##_v2, name, 3020) QUEUED(X, name##Async_v2, name##Async, 3020, stream_at)
#define FILL(X, name, stream_at) BLOCKING(X, name##_v2, name, 3020) QUEUED(X, name##Async, name##Async, 0, stream_at)

#define MEMORY_CALLS(X)                                                          \
  COPY(X, cuMemcpy, 3)                                                           \
  COPY(X, cuMemcpyPeer, 5)                                                       \
  COPY(X, cuMemcpy3DPeer, 1)                                                     \
  COPY_V2(X, cuMemcpyHtoD, 3)                                                    \
  COPY_V2(X, cuMemcpyDtoH, 3)                                                    \
  COPY_V2(X, cuMemcpyDtoD, 3)                                                    \
  COPY_V2(X, cuMemcpy2D, 1)                                                      \
  COPY_V2(X, cuMemcpy3D, 1)                                                      \
  BLOCKING(X, cuMemcpy2DUnaligned_v2, cuMemcpy2DUnaligned, 3020)                 \
  BLOCKING(X, cuMemcpyAtoD_v2, cuMemcpyAtoD, 3020)                               \
  QUEUED(X, cuMemcpyBatchAsync_v2, cuMemcpyBatchAsync, 13000, 7)                 \
  QUEUED(X, cuMemcpyBatchAsync, cuMemcpyBatchAsync, 0, 8)                        \
  QUEUED(X, cuMemcpy3DBatchAsync_v2, cuMemcpy3DBatchAsync, 13000, 3)             \
  QUEUED(X, cuMemcpy3DBatchAsync, cuMemcpy3DBatchAsync, 0, 4)                    \
  FILL(X, cuMemsetD8, 3)                                                         \
  FILL(X, cuMemsetD16, 3)                                                        \
  FILL(X, cuMemsetD32, 3)                                                        \
  FILL(X, cuMemsetD2D8, 5)                                                       \
  FILL(X, cuMemsetD2D16, 5)                                                      \
  FILL(X, cuMemsetD2D32, 5)                                                      \
  QUEUED(X, cuStreamSynchronize, cuStreamSynchronize, 0, WRITES_NOTHING)         \
  X(cuCtxSynchronize_v2, cuCtxSynchronize, 13000, WRITES_NOTHING, false)         \
  X(cuCtxSynchronize, cuCtxSynchronize, 0, WRITES_NOTHING, false)                \
  X(cuEventSynchronize, cuEventSynchronize, 0, WRITES_NOTHING, false)
