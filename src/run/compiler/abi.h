/* What compiled kernels and the runtime agree on.
 *
 * A kernel is one function and a description. The description holds no pointers, so an object file carries the same
 * bytes as the JIT uses. Objects of earlier releases must still run: add fields and enumerants at the end, raise
 * CPU_ABI_VERSION once in a release, and fill them in run/runtime/upgrade.c.
 *
 * A shader never sees an address of the host. Its pointers name a region (a buffer, a variable) and an offset in it,
 * and each access is checked against that region's size. */
#ifndef WHORL_RUN_COMPILER_ABI_H
#define WHORL_RUN_COMPILER_ABI_H

#include "base/common.h"

#include <stdatomic.h>

enum {
    CPU_ABI_VERSION = 2,
    CPU_OFFSET_BITS = 40, /* As an integer, a pointer is its region shifted by this, plus its signed offset. */
    CPU_MAX_LANES = 64,
    CPU_BAD_INDEX_BIT = 50, /* Under --check, an index past the end of its array adds this bit to the offset. */
    CPU_MEMORY_ALIGNMENT = 64,
    /* Stands before and after a worker's memory, so that a vector which has one lane inside may be loaded whole. */
    CPU_MEMORY_MARGIN = 4096,
    CPU_MAX_LEVELS = 17,
};

typedef enum CpuRegionKind {
    /* The caller gives these. They have the values of WhorlParameterKind. */
    CPU_BUFFER,
    CPU_PUSH_CONSTANTS,
    CPU_VALUE,           /* A kernel's argument, by value. */
    CPU_SHARED_ARGUMENT, /* Of which only the size is given. */
    /* The runtime makes these. */
    CPU_NOTHING, /* Region 0, of the null pointer. */
    CPU_DATA,    /* Constants and OpenCL's global variables, which the description holds. */
    CPU_WORKGROUP,
    CPU_PRIVATE,
    CPU_OWN_SUMS, /* Only of a span: a thread's own copy of a buffer with a `sum_size`, which needs no atomics. */
} CpuRegionKind;

typedef struct CpuImageType {
    uint8_t format; /* See images/formats.h. */
    uint8_t dim;    /* SPIR-V's. */
    bool arrayed, multisampled;
} CpuImageType;

/* An image's size in one dispatch. It is all zeros for one that is not bound. */
typedef struct CpuImageShape {
    uint32_t extent[3], layers, levels, samples, texel_count;
    uint32_t starts[CPU_MAX_LEVELS]; /* The number of each level's first texel. */
} CpuImageShape;

typedef struct CpuRegion {
    uint64_t size;  /* The least that the caller may give; of a private region, one invocation's. */
    uint64_t place; /* In the description's bytes for CPU_DATA, and otherwise in a worker's memory. */
    uint32_t kind;
    uint32_t set, binding, element; /* A kernel's argument has its index as `binding`. */
    uint32_t name, block_name;      /* Offsets in the description's bytes. */
    uint32_t id;                    /* Of the variable or the parameter in the module. */
    uint32_t scalar;                /* A WhorlScalar. */
    uint32_t alignment;             /* That its atomics need, or 0. */
    bool required, written, constant, escapes;
    /* For --check. */
    uint32_t
        flags_of; /* If not 0: the region of which this has a byte for each byte, which is not 0 while that is unset. */
    bool has_no_races;

    uint8_t sum_size; /* If the kernel only adds integers to it atomically, and ignores the results: their size. */

    bool holds_shapes;  /* CPU_DATA that the runtime fills, with a CpuImageShape for each of the first regions. */
    bool is_used;       /* Of an image: as `required`, but also for the elements of a run-time array. */
    CpuImageType image; /* With a format, the buffer holds an image's texels. */
} CpuRegion;

/* Whether the invocations of a workgroup share it, and no others. */
static inline bool cpu_is_local(const CpuRegion *region)
{
    return region->kind == CPU_WORKGROUP || region->kind == CPU_SHARED_ARGUMENT;
}

static inline bool cpu_starts_unset(const CpuRegion *region)
{
    return cpu_is_local(region) || region->kind == CPU_PRIVATE;
}

typedef enum CpuScope { CPU_IN_INVOCATION, CPU_IN_SUBGROUP, CPU_IN_WORKGROUP, CPU_IN_DEVICE, CPU_SCOPE_COUNT } CpuScope;
/* The kinds of memory that a fence orders apart. */
typedef enum CpuStorage { CPU_GLOBAL_STORAGE, CPU_LOCAL_STORAGE, CPU_IMAGE_STORAGE, CPU_STORAGE_COUNT } CpuStorage;
enum {
    CPU_ALL_STORAGE = (1 << CPU_STORAGE_COUNT) - 1,
    CPU_OWN_STORAGE = 1 << CPU_STORAGE_COUNT, /* Of an atomic operation: that of its object. */
};

/* What an access, a fence or a barrier promises, in the terms of the Vulkan memory model. */
typedef struct CpuSemantics {
    uint8_t scope;              /* A CpuScope: of an atomic operation, a fence or a barrier's memory. */
    uint8_t coherence;          /* A CpuScope: to which a write is made available, or from which a read sees. */
    uint8_t releases, acquires; /* A bit for each CpuStorage, and CPU_OWN_STORAGE. */
    bool makes_available, makes_visible;
    bool is_private;      /* An access that no synchronization orders. */
    bool may_be_coherent; /* Further than `coherence` says, by a pointer that the compiler could not follow. */
    uint8_t copiers;      /* Of an asynchronous copy's access: the CpuScope that makes it together. Else 0. */
} CpuSemantics;

/* Why a kernel calls the runtime. Beside each stand the values that it passes for each lane. */
typedef enum CpuSiteKind {
    CPU_PRINT,            /* the format, the arguments' components */
    CPU_SEE_READ,         /* see CpuAccessValue; the result is the origin of the bytes */
    CPU_SEE_WRITE,        /* see CpuAccessValue */
    CPU_SEE_BARRIER,      /* Of the workgroup. */
    CPU_SEE_LANE_BARRIER, /* Of the subgroup. */
    CPU_ZERO_DIVISOR,
    CPU_UNSET_USE,    /* an origin */
    CPU_VARIABLE,     /* No call: the place where a variable is read, as an origin. */
    CPU_INITIALIZERS, /* No call: the kernel has code for each CpuPhase. */
    CPU_TRAP,         /* the invocation's index, its workgroup's x, y and z; any text says why */
    CPU_SEE_FENCE,
    CPU_DIVISION_OVERFLOW,
    CPU_UNREACHABLE,
    CPU_TEXEL_OUTSIDE, /* see CpuTexelValue; its text is "reads" or the like */
    CPU_SEE_COPY,      /* an event to share, or 0; the result is the asynchronous copy's event */
    CPU_SEE_WAIT,      /* an event, whose copies end at the barrier that follows */
} CpuSiteKind;

/* A module's initializers and finalizers are run by the first invocation, in calls of their own. */
typedef enum CpuPhase { CPU_PHASE_MAIN, CPU_PHASE_INITIALIZE, CPU_PHASE_FINALIZE } CpuPhase;

/* An origin is 0 for a value that is initialized, and otherwise one more than the site that first read it. The bits
 * above those say which bytes of a copied word are set all the same. */
enum { CPU_ORIGIN_SITE_BITS = 28, CPU_ORIGIN_SITE = (1 << CPU_ORIGIN_SITE_BITS) - 1 };
typedef enum CpuAccessValue { CPU_ACCESS_REGION, CPU_ACCESS_OFFSET, CPU_ACCESS_ORIGIN } CpuAccessValue;

typedef enum CpuTexelValue { CPU_TEXEL_REGION, CPU_TEXEL_LEVEL, CPU_TEXEL_SAMPLE, CPU_TEXEL_COORDINATES } CpuTexelValue;

typedef struct CpuSite {
    uint32_t kind;
    uint32_t size; /* Of an access, in bytes. */
    /* For CPU_PRINT, three bytes an argument: 'i', 'f' or 'p', its bits and its components. For CPU_UNSET_USE, what
     * the value was used as. For a read, the variable's name. */
    uint32_t text;
    uint32_t file, line, column, word;
    bool atomic, copied;
    bool updates;   /* A write of what it computes from the old value. */
    bool exchanges; /* A write that only returns the old value. */
    bool settles;   /* A barrier that orders all accesses to the workgroup's memory. */
    CpuSemantics semantics;
} CpuSite;

/* Followed by its regions, its sites and its bytes. */
typedef struct CpuDescription {
    uint32_t version;
    uint32_t local_size[3];
    uint32_t lanes, chunks;  /* A workgroup runs as `chunks` vectors. */
    uint32_t row_chunks;     /* If not 0, each row of invocations starts a vector, and takes this many. */
    uint32_t packed_groups;  /* How many small workgroups share a vector. */
    uint32_t private_copies; /* Of each private region, in a worker's memory. */
    uint32_t region_count, site_count, name, module_name;
    bool checked, wide_offsets, is_opencl;
    uint64_t memory_size, byte_count;
} CpuDescription;

static inline const CpuRegion *cpu_regions(const CpuDescription *description)
{
    return (const CpuRegion *)(description + 1);
}

static inline const CpuSite *cpu_sites(const CpuDescription *description)
{
    return (const CpuSite *)(cpu_regions(description) + description->region_count);
}

static inline const char *cpu_bytes(const CpuDescription *description, uint64_t offset)
{
    return (const char *)(cpu_sites(description) + description->site_count) + offset;
}

/* A region, in one thread of a dispatch. */
typedef struct CpuSpan {
    char *base;
    uint64_t size;
    uint64_t stride; /* From one invocation's copy of a private region to the next; else 0. */
    uint64_t kind;
} CpuSpan;

typedef struct CpuWorker CpuWorker;

/* `values` holds `lanes` numbers for each value that the site passes, and takes the results in their place. */
typedef void CpuHook(CpuWorker *worker, uint32_t site, uint32_t chunk, uint64_t active_lanes, uint64_t *values);

struct CpuWorker {
    uint32_t groups[3], dimensions;
    atomic_uint stop; /* Loops poll it. */
    uint32_t phase;
    CpuHook *hook;
    void *owner;
    uint64_t zeros[16], waste[16]; /* What a read outside a region finds, and where a write goes. */
    CpuSpan spans[];
};

/* Runs the workgroups from `x` up to `end` in one row. */
typedef void CpuCode(CpuWorker *worker, char *memory, uint32_t x, uint32_t end, uint32_t y, uint32_t z);

#endif
