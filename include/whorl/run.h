/* Running a compiled compute shader or OpenCL kernel on the CPU. None of this needs LLVM.
 *
 * A kernel comes from whorl_kernel_compile in <whorl/compile.h>, or from an object file that `whorl compile` wrote.
 * Whatever it computes, it touches only the memory that is bound to it: a read outside gives zero or other bytes of the
 * same buffer, and a write outside is dropped or lands in the same buffer. A pointer that it makes up from an integer
 * can reach any of its buffers. */
#ifndef WHORL_RUN_H
#define WHORL_RUN_H

#include <whorl/base.h>
#include <whorl/limits.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It never changes, so threads may dispatch it at once, each with a context of its own. It may outlive its context. */
typedef struct WhorlKernel WhorlKernel;

WHORL_API void whorl_kernel_free(WhorlKernel *kernel);

/* Takes the two symbols of an object file that `whorl compile` wrote; its header has a function that calls this.
 * Fails if that came from a later release with another runtime. The host must have the CPU that it was compiled for. */
WHORL_API WhorlStatus whorl_kernel_load(WhorlContext *context, const void *description, void (*code)(void),
                                        WhorlKernel **kernel);

typedef enum WhorlScalar {
    WHORL_MIXED = 0, /* No one kind of number. */
    WHORL_I8 = 1,
    WHORL_I16 = 2,
    WHORL_I32 = 3,
    WHORL_I64 = 4,
    WHORL_U8 = 5,
    WHORL_U16 = 6,
    WHORL_U32 = 7,
    WHORL_U64 = 8,
    WHORL_F16 = 9,
    WHORL_F32 = 10,
    WHORL_F64 = 11,
} WhorlScalar;

typedef enum WhorlParameterKind {
    WHORL_PARAMETER_BUFFER = 0,
    WHORL_PARAMETER_PUSH_CONSTANTS = 1,
    WHORL_PARAMETER_VALUE = 2,   /* An OpenCL argument that is passed by value. */
    WHORL_PARAMETER_SHARED = 3,  /* An OpenCL `local` argument: its binding has a size and no data. */
    WHORL_PARAMETER_IMAGE = 4,   /* Or a texel buffer: see <whorl/image.h>. Its binding holds the texels. */
    WHORL_PARAMETER_SAMPLER = 5, /* Only a device lists these, and they take no binding. */
} WhorlParameterKind;

/* Sets that are no descriptor sets. An OpenCL kernel's arguments are the bindings of set 0. */
#define WHORL_SET_PUSH_CONSTANTS 0xffffffffu /* With binding 0. */
#define WHORL_SET_ADDRESSED 0xfffffffeu      /* Buffers that a shader reaches by `address` alone, numbered from 0. */

/* Only the library makes these, and later releases may add fields at the end. */
typedef struct WhorlParameter {
    WhorlParameterKind kind;
    uint32_t set, binding, element; /* `element` counts in an array of descriptors. */
    const char *name, *block_name;  /* "" if the module has none. */
    uint32_t id;                    /* Of its variable or function parameter in the module, or 0. */
    WhorlScalar scalar;             /* OpenCL's integers count as signed. */
    uint64_t least_size;
    uint64_t address;   /* What stands for the buffer's start in a physical pointer. */
    bool required;      /* The entry point uses it. */
    bool written;       /* The kernel may write to it. */
    const char *format; /* Of an image's texels; else NULL. */
} WhorlParameter;

/* NULL past the last. It lives as long as the kernel. */
WHORL_API const WhorlParameter *whorl_kernel_parameter(const WhorlKernel *kernel, size_t index);

/* The kernel uses the memory in place. It must be aligned for the kernel's atomic operations. */
typedef struct WhorlBinding {
    uint32_t set, binding, element;
    void *data;
    size_t size;
} WhorlBinding;

/* Threads that wait for work. Dispatches that share a pool take turns. */
typedef struct WhorlPool WhorlPool;

/* `count` includes the thread that dispatches; 0 stands for one for each core. */
WHORL_API WhorlStatus whorl_pool_new(WhorlContext *context, unsigned count, WhorlPool **pool);
/* No dispatch may be using it. */
WHORL_API void whorl_pool_free(WhorlPool *pool);

typedef struct WhorlDispatch {
    size_t size;
    uint32_t groups[3];           /* Those past `dimensions` count as 1. */
    uint32_t dimensions;          /* 1 to 3; 0 stands for 1. */
    const WhorlBinding *bindings; /* Those that the kernel does not have are ignored. */
    size_t binding_count;
    WhorlPool *pool;     /* With none, or for a kernel that checks, the calling thread does all the work. */
    uint64_t timeout_ms; /* 0 for no limit. */
    WhorlSink print;     /* Takes what printf writes, from one thread at a time. With none, that is dropped. */
    /* Called ten times a second, on a thread of its own, with the workgroups done. Returning false cancels. */
    bool (*progress)(void *user, uint64_t done, uint64_t total);
    void *progress_user;
    const struct WhorlImage *images; /* The size of each image that is bound: see <whorl/image.h>. */
    size_t image_count;
} WhorlDispatch;

/* Runs the workgroups, and returns when all are done.
 *
 * A binding that is missing, short or misaligned gives WHORL_MISUSE before anything runs. A timeout, a cancellation, a
 * trap, or a fault that a checking kernel finds gives WHORL_FAULT, and leaves the buffers partly written. A checking
 * kernel gives WHORL_UNSUPPORTED for buffers that overlap, if it may write to one of them. */
WHORL_API WhorlStatus whorl_dispatch(WhorlContext *context, const WhorlKernel *kernel, const WhorlDispatch *dispatch);

/* Buffers as people and NumPy write them. */

/* "f32" and the like; NULL for WHORL_MIXED and past the last. */
WHORL_API const char *whorl_scalar_name(WhorlScalar scalar);

/* Little-endian numbers, with the last index running fastest. */
typedef struct WhorlArray {
    WhorlScalar scalar;
    uint32_t rank; /* To write, 0 stands for one dimension of whatever length the bytes make. */
    uint64_t shape[WHORL_MAX_ARRAY_RANK];
    const void *data;
    size_t size;
} WhorlArray;

/* Reads a .npy file that is little-endian and in C order, in its own type. The array points into the input. */
WHORL_API WhorlStatus whorl_npy_read(WhorlContext *context, WhorlInput input, WhorlArray *array);
/* Reads a .npy file of either order and byte order for the buffer `id` of a valid module: a WhorlParameter's id.
 *
 * NumPy's default int64 and float64 are converted by value for a buffer of narrower numbers, and so are integers of
 * the other sign. A value that does not fit is an error. Integers and halves that are narrower than the buffer's
 * numbers are packed data, and stay as they are. Any other type is an error. The array points into the input or
 * `storage`. With no module, the numbers keep their type. */
WHORL_API WhorlStatus whorl_npy_read_for(WhorlContext *context, WhorlInput input, const WhorlModule *module,
                                         uint32_t id, WhorlBuffer *storage, WhorlArray *array);
/* An array of WHORL_MIXED is written as bytes. */
WHORL_API WhorlStatus whorl_npy_write(WhorlContext *context, const WhorlArray *array, WhorlSink sink);
/* The same for an array that was read from `original`. It keeps what a WhorlArray cannot say: a shape of no dimensions,
 * and Booleans if each byte is still 0 or 1. */
WHORL_API WhorlStatus whorl_npy_write_back(WhorlContext *context, const WhorlArray *array, WhorlInput original,
                                           WhorlSink sink);

/* Writes the bytes of a list such as "1,-2.5,3e4", each number as that scalar. A number that is too large for it is an
 * error. */
WHORL_API WhorlStatus whorl_parse_numbers(WhorlContext *context, WhorlScalar scalar, const char *list, WhorlSink sink);
/* Writes the array's numbers on one line, with "?" for a last one that lacks some of its bytes. */
WHORL_API WhorlStatus whorl_print_numbers(WhorlContext *context, const WhorlArray *array, WhorlSink sink);

/* Writes a buffer by the type that the module gives the variable or parameter `id`, with the names of its members. */
WHORL_API WhorlStatus whorl_print_buffer(WhorlContext *context, const WhorlModule *module, uint32_t id,
                                         const WhorlSpecBits *specs, size_t spec_count, WhorlInput bytes,
                                         WhorlSink sink);

#ifdef __cplusplus
}
#endif

#endif
