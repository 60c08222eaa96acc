/* <whorl/device.h>: the steps that Vulkan and OpenCL have in common, and their order. */
#include "run/device/device.h"

#include "spirv/grammar/environment.h"
#include "spirv/validate/check.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <time.h>

typedef struct Api {
    const char *name, *headers;
    uint32_t model;
    const Driver *driver; /* NULL if its headers were missing. */
} Api;

static const Api apis[] = {
    [WHORL_DEVICE_VULKAN] = {"Vulkan", "libvulkan-dev", ExecutionModelGLCompute,
#ifdef WHORL_HAS_VULKAN
                             &vulkan_driver
#endif
    },
    [WHORL_DEVICE_OPENCL] = {"OpenCL", "opencl-c-headers", ExecutionModelKernel,
#ifdef WHORL_HAS_OPENCL
                             &opencl_driver
#endif
    },
};

/* The loader is never closed: drivers leave threads and exit handlers behind. */
void device_load(Job *job, const char *library, const char *package, const char *names, void *functions)
{
    void *loader = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    if (!loader)
        fail_unsupported(job, NOWHERE, "cannot open the loader, which is Debian's %s: %s", package, dlerror());
    for (char *next = functions; *names; names += strlen(names) + 1, next += sizeof(void *)) {
        void *function = dlsym(loader, names);
        if (!function)
            fail_unsupported(job, NOWHERE, "%s is too old: it has no %s", library, names);
        memcpy(next, (const void *)&function, sizeof function);
    }
}

bool device_lists(const char *list, const char *word)
{
    for (size_t size; *list; list += size + (list[size] == ' ')) {
        size = strcspn(list, " ");
        if (str_is((Str){list, size}, word))
            return true;
    }
    return false;
}

double device_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void close_driver(WhorlDevice *device)
{
    if (device->state && device->stage != DEVICE_BUSY)
        device->driver->close(device);
}

static void close_unless_kept(void *data)
{
    WhorlDevice *device = data;
    if (device->arena->job)
        close_driver(device);
}

static const Driver *driver_for(Job *job, WhorlDeviceApi number, const CpuSource *source)
{
    if ((size_t)number >= COUNT_OF(apis))
        fail_with(job, WHORL_MISUSE, NOWHERE, "%d is no WhorlDeviceApi", (int)number);
    const Api *api = &apis[number];
    if (source->entry->model != api->model)
        fail_with(job, WHORL_MISUSE, place_of_file(&source->module->map.source), "%s cannot run %.*s, which is %s",
                  api->name, STR_ARG(source->entry->name),
                  api->model == ExecutionModelKernel ? "a Vulkan shader" : "an OpenCL kernel");
    if (!api->driver)
        fail_unsupported(job, NOWHERE,
                         "whorl was built without %s's headers: install them (Debian's %s) and build it again",
                         api->name, api->headers);
    return api->driver;
}

/* OpenCL's specification does not list vendors' extensions, so a kernel that has one is left to the driver. */
static WhorlEnv opencl_env_for(const Module *module)
{
    EACH_GLOBAL(inst, module) {
        const Entry *extension = inst_opcode(inst) == OpExtension ? inst_declared_entry(inst) : NULL;
        if (extension && !environment_allows(WHORL_ENV_OPENCL_3_0, extension))
            return WHORL_ENV_DEFAULT;
    }
    return WHORL_ENV_OPENCL_3_0;
}

/* A driver may crash on what its API forbids, so it sees the module only after this. The caller's own environment,
 * under which the module has been validated already, wins. */
static void validate_for_device(Job *job, const WhorlDevice *device, const Module *module,
                                const WhorlValidateOptions *given)
{
    WhorlValidateOptions options;
    read_options(job, &options, sizeof options, given);
    if (options.env)
        return;
    options.size = sizeof options;
    options.env = device->is_kernel ? opencl_env_for(module) : device->env;
    options.flags |= device->relaxations;
    check_module(job, module, &options);
    job_stop_if_failed(job);
}

static WhorlDevice *open_device(Job *job, WhorlDeviceApi api, const Module *module, const WhorlCompileOptions *options)
{
    if (options->check)
        fail_with(job, WHORL_MISUSE, NOWHERE, "faults can be checked for only on the CPU");
    CpuSource source = kernel_source(job, module, options);
    Arena *arena = arena_new(job);
    WhorlDevice *device = NEW(arena, WhorlDevice);
    *device =
        (WhorlDevice){arena,
                      driver_for(job, api, &source),
                      .source = {module->map.source.name ? arena_format(arena, "%s", module->map.source.name) : NULL},
                      .entry = arena_copy_str(arena, source.entry->name).data,
                      .is_kernel = source.entry->model == ExecutionModelKernel,
                      .subgroup_size = kernel_subgroup_size(job, &source, options->subgroup_size)};
    vec_append(arena, &device->code, module->words, module->word_count);
    kernel_local_size(job, &source, options, device->local_size);
    device_reflect(job, device, &source, options);
    job_defer(job, close_unless_kept, device);
    device->driver->open(job, device, &source);
    validate_for_device(job, device, module, options->validation);
    return device;
}

WhorlStatus whorl_device_open(WhorlContext *context, WhorlDeviceApi api, const WhorlModule *module,
                              const WhorlCompileOptions *given, WhorlDevice **device)
{
    WhorlStatus status = validate_for_cpu(context, module, given);
    if (status != WHORL_OK)
        return status;
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        WhorlCompileOptions options;
        read_options(&job, &options, sizeof options, given);
        WhorlDevice *opened = open_device(&job, api, module, &options);
        arena_keep(opened->arena);
        *device = opened;
    }
    return job_end(&job);
}

void whorl_device_free(WhorlDevice *device)
{
    if (!device)
        return;
    close_driver(device);
    arena_free(device->arena);
}

const WhorlParameter *whorl_device_parameter(const WhorlDevice *device, size_t index)
{
    return index < device->slots.count ? &device->slots.items[index].parameter : NULL;
}

const WhorlDeviceReport *whorl_device_report(const WhorlDevice *device)
{
    return &device->report;
}

WhorlStatus whorl_device_bind(WhorlContext *context, WhorlDevice *device, const WhorlBinding *bindings, size_t count)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        if (device->stage != DEVICE_OPEN)
            fail_with(&job, WHORL_MISUSE, NOWHERE, "a device can be bound only once");
        device->stage = DEVICE_FAILED;
        device_match_bindings(&job, device, bindings, count);
        double start = device_milliseconds();
        device->driver->compile(&job, device);
        device->report.compile_ms = device_milliseconds() - start;
        device->driver->allocate(&job, device);
        device->stage = DEVICE_BOUND;
    }
    return job_end(&job);
}

static void dispatch_on(Job *job, WhorlDevice *device, WhorlDispatch dispatch)
{
    if (device->stage != DEVICE_BOUND)
        fail_with(job, WHORL_MISUSE, NOWHERE,
                  device->stage == DEVICE_BUSY ? "the device is still running" : "the device is not bound");
    dispatch.dimensions = MAX(dispatch.dimensions, 1);
    if (dispatch.dimensions > COUNT_OF(dispatch.groups))
        fail_with(job, WHORL_MISUSE, NOWHERE, "a dispatch has at most 3 dimensions, not %u", dispatch.dimensions);
    for (uint32_t axis = dispatch.dimensions; axis < COUNT_OF(dispatch.groups); axis++)
        dispatch.groups[axis] = 1;
    device->driver->copy(job, device, true);
    double start = device_milliseconds();
    if (!device->driver->run(job, device, &dispatch)) {
        device->stage = DEVICE_BUSY;
        fail_with(job, WHORL_FAULT, NOWHERE, "timeout: %s was still running on %s after %" PRIu64 " ms", device->entry,
                  device->report.name, dispatch.timeout_ms);
    }
    device->report.dispatch_ms = device_milliseconds() - start;
    device->driver->copy(job, device, false);
}

WhorlStatus whorl_device_dispatch(WhorlContext *context, WhorlDevice *device, const WhorlDispatch *given)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        WhorlDispatch dispatch;
        read_options(&job, &dispatch, sizeof dispatch, given);
        dispatch_on(&job, device, dispatch);
    }
    return job_end(&job);
}
