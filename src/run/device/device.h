/* What <whorl/device.h> shares with the code for each API. */
#ifndef WHORL_RUN_DEVICE_DEVICE_H
#define WHORL_RUN_DEVICE_DEVICE_H

#include "run/runtime/images.h"
#include "run/runtime/source.h"

#include <whorl/device.h>
#include <whorl/reflect.h>

/* A parameter, and what is bound to it. */
typedef struct DeviceSlot {
    WhorlParameter parameter;
    uint64_t padded_size;           /* Of an OpenCL value. */
    WhorlDescriptorType descriptor; /* In Vulkan. */
    bool is_used;                   /* As `required`, but also for the elements of a run-time array. */
    bool is_bound;
    void *data;
    size_t size;

    CpuImageType image;
    const WhorlImage *described; /* Or NULL. */
    CpuImageShape shape;         /* Once it is bound. */
    WhorlSampler sampler;
} DeviceSlot;

typedef struct DeviceSpec {
    uint32_t spec_id, size;
    uint64_t bits;
} DeviceSpec;

/* `open` puts its state in the device's arena, where nothing can be allocated later. `close` follows any `open` that
 * has set `state`, however far the other steps came. */
typedef struct Driver {
    void (*open)(Job *job, WhorlDevice *device, const CpuSource *source);
    void (*compile)(Job *job, WhorlDevice *device);
    void (*allocate)(Job *job, WhorlDevice *device);
    void (*copy)(Job *job, WhorlDevice *device, bool to_device);
    /* Returns false if the time ran out. */
    bool (*run)(Job *job, WhorlDevice *device, const WhorlDispatch *dispatch);
    void (*close)(WhorlDevice *device);
} Driver;

typedef enum DeviceStage { DEVICE_OPEN, DEVICE_BOUND, DEVICE_FAILED, DEVICE_BUSY } DeviceStage;

struct WhorlDevice {
    Arena *arena; /* Owns the device. */
    const Driver *driver;
    void *state;
    DeviceStage stage;
    WhorlDeviceReport report;

    /* The rules that a shader must keep for it, which Vulkan's `open` sets. */
    WhorlEnv env;
    uint32_t relaxations; /* Of WhorlValidateFlag. */

    Source source;
    const char *entry;
    Words code;
    bool is_kernel;
    bool has_addresses; /* The shader has physical pointers. */
    uint32_t local_size[3];
    uint32_t subgroup_size;    /* 0 for the driver's choice. */
    uint64_t workgroup_memory; /* The least that its variables can take. */
    VEC(DeviceSlot) slots;     /* The elements of an array of descriptors stand in a row. */
    VEC(DeviceSpec) specs;
};

#define device_lacks(job, device, ...) fail_unsupported(job, place_of_file(&(device)->source), __VA_ARGS__)

static inline bool slot_has_buffer(const DeviceSlot *slot)
{
    return slot->is_bound && slot->parameter.kind == WHORL_PARAMETER_BUFFER;
}

static inline bool slot_has_image(const DeviceSlot *slot)
{
    return slot->is_bound && slot->is_used && slot->parameter.kind == WHORL_PARAMETER_IMAGE;
}

static inline uint32_t slot_texel_size(const DeviceSlot *slot)
{
    return texel_formats[slot->image.format].about.size;
}

/* device.c */
/* Fills a struct of function pointers, whose names stand in `names` in the same order, each ended by a zero byte. */
void device_load(Job *job, const char *library, const char *package, const char *names, void *functions);
/* Whether a list of words, with spaces between them, holds this one. */
bool device_lists(const char *list, const char *word);
double device_milliseconds(void);

/* parameters.c */
void device_reflect(Job *job, WhorlDevice *device, const CpuSource *source, const WhorlCompileOptions *options);
/* "buffer 0.1 (weights)", "argument 2". */
const char *describe_slot(Arena *arena, const WhorlDevice *device, const DeviceSlot *slot);
void device_match_bindings(Job *job, WhorlDevice *device, const WhorlBinding *bindings, size_t count);

extern const Driver vulkan_driver, opencl_driver;

#endif
