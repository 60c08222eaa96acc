/* Runs a kernel on OpenCL.
 *
 * Drivers take much that they do not announce, so a module is not refused for its capabilities: the driver is asked to
 * build it, and only if that fails is the module compared with what the device lists. */
#include "run/device/device.h"

#include "spirv/grammar/environment.h"

#define CL_TARGET_OPENCL_VERSION 220
#include <CL/cl.h>
#include <time.h>

/* clang-format off */
#define OPENCL_FUNCTIONS(F)                                                                                            \
    F(GetPlatformIDs) F(GetDeviceIDs) F(GetDeviceInfo) F(CreateContext) F(ReleaseContext)                              \
    F(CreateCommandQueueWithProperties) F(ReleaseCommandQueue) F(Flush) F(Finish)                                      \
    F(CreateProgramWithIL) F(SetProgramSpecializationConstant) F(BuildProgram) F(GetProgramBuildInfo)                  \
    F(ReleaseProgram) F(CreateKernel) F(GetKernelSubGroupInfo) F(GetKernelWorkGroupInfo) F(SetKernelArg)               \
    F(ReleaseKernel) F(CreateBuffer) F(ReleaseMemObject) F(EnqueueWriteBuffer) F(EnqueueReadBuffer)                    \
    F(CreateImage) F(EnqueueWriteImage) F(EnqueueReadImage) F(CreateSamplerWithProperties) F(ReleaseSampler)           \
    F(EnqueueNDRangeKernel) F(GetEventInfo) F(ReleaseEvent)
/* clang-format on */

typedef struct OpenclFunctions {
#define DECLARE(name) __typeof__(cl##name) *name;
    OPENCL_FUNCTIONS(DECLARE)
#undef DECLARE
} OpenclFunctions;

typedef struct Opencl {
    OpenclFunctions cl;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernel;
    cl_mem *buffers;          /* One for each slot. */
    cl_sampler *samplers;     /* The same. */
    VEC(const char *) doubts; /* What the module needs and the device does not announce. */
    VEC(const char *) initializers;
} Opencl;

enum { POLL_NANOSECONDS = 50000 };

static void require(Job *job, cl_int error, const char *function)
{
    if (error == CL_OUT_OF_HOST_MEMORY || error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_INVALID_BUFFER_SIZE)
        fail_with(job, WHORL_NO_MEMORY, NOWHERE, "the driver ran out of memory in %s", function);
    if (error != CL_SUCCESS)
        fail_unsupported(job, NOWHERE, "the driver failed in %s, with OpenCL's error %d", function, (int)error);
}

#define CALL(job, o, name, ...) require(job, (o)->cl.name(__VA_ARGS__), "cl" #name)

/* "" if the device is too old for the query. */
static const char *device_text(Arena *arena, const Opencl *o, cl_device_info query)
{
    size_t size = 0;
    if (o->cl.GetDeviceInfo(o->device, query, 0, NULL, &size) != CL_SUCCESS)
        return "";
    char *text = arena_zeroed(arena, size + 1);
    o->cl.GetDeviceInfo(o->device, query, size, text, NULL);
    return text;
}

static void find_device(Job *job, Opencl *o)
{
    cl_uint platform_count = 0;
    if (o->cl.GetPlatformIDs(0, NULL, &platform_count) != CL_SUCCESS)
        platform_count = 0;
    cl_platform_id *platforms = NEW_ARRAY(job->arena, cl_platform_id, platform_count);
    if (platform_count)
        CALL(job, o, GetPlatformIDs, platform_count, platforms, NULL);
    for (cl_uint i = 0, count; i < platform_count; i++) {
        if (o->cl.GetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 0, NULL, &count) != CL_SUCCESS || !count)
            continue;
        cl_device_id *devices = NEW_ARRAY(job->arena, cl_device_id, count);
        CALL(job, o, GetDeviceIDs, platforms[i], CL_DEVICE_TYPE_ALL, count, devices, NULL);
        for (cl_uint j = 0; j < count; j++) {
            o->device = devices[j];
            if (strstr(device_text(job->arena, o, CL_DEVICE_IL_VERSION), "SPIR-V"))
                return;
        }
    }
    if (o->device)
        fail_unsupported(job, NOWHERE, "no OpenCL device takes SPIR-V; the last was %s",
                         device_text(job->arena, o, CL_DEVICE_NAME));
    fail_unsupported(
        job, NOWHERE,
        "no OpenCL driver was found: install one that takes SPIR-V, such as PoCL, or name it in OCL_ICD_VENDORS");
}

static void list_doubts(Job *job, WhorlDevice *device, const Module *module)
{
    Opencl *o = device->state;
    Arena *arena = device->arena;
    const char *versions = device_text(job->arena, o, CL_DEVICE_IL_VERSION),
               *extensions = device_text(job->arena, o, CL_DEVICE_EXTENSIONS);
    uint32_t minor = version_minor(module->version);
    if (!device_lists(versions, arena_format(job->arena, "SPIR-V_1.%u", minor)))
        vec_push(arena, &o->doubts,
                 arena_format(arena, "the module is SPIR-V 1.%u, and the device lists %s", minor, versions));
    EACH_GLOBAL(inst, module) {
        const Entry *entry = inst_declared_entry(inst);
        const Enabler *enabler = entry ? environment_enabler(WHORL_ENV_OPENCL_3_0, entry, 0) : NULL;
        if (enabler && enabler->type == WHORL_BY_EXTENSION && !device_lists(extensions, &grammar_text[enabler->name]))
            vec_push(arena, &o->doubts,
                     arena_format(arena, "%s needs %s, which the device does not list", entry_name(entry),
                                  &grammar_text[enabler->name]));
    }
}

/* The only way to ask OpenCL for a subgroup size is to state it in the module. */
static void state_subgroup_size(WhorlDevice *device, const CpuSource *source)
{
    const Module *module = source->module;
    Id function = source->entry->function;
    const uint32_t capability[] = {inst_header(OpCapability, 2), CapabilitySubgroupDispatch};
    const uint32_t mode[] = {inst_header(OpExecutionMode, 4), function, ExecutionModeSubgroupSize,
                             device->subgroup_size};
    if (!device->subgroup_size || find_mode(source->annotations, function, ExecutionModeSubgroupSize))
        return;
    Inst modes = inst_next(vec_last(&source->annotations->entry_points).inst);
    device->code.count = HEADER_WORDS;
    device->code.items[HEADER_VERSION] = MAX(module->version, WHORL_SPIRV_VERSION(1, 1));
    vec_append(device->arena, &device->code, capability, COUNT_OF(capability));
    vec_append(device->arena, &device->code, module_begin(module), (size_t)(modes - module_begin(module)));
    vec_append(device->arena, &device->code, mode, COUNT_OF(mode));
    vec_append(device->arena, &device->code, modes, (size_t)(module_end(module) - modes));
}

/* Not every driver runs a module's initializers. So they lose their mode, and are enqueued as plain kernels. */
static void take_over_initializers(WhorlDevice *device, const CpuSource *source)
{
    Opencl *o = device->state;
    VEC_EACH(const EntryPoint, entry, &source->annotations->entry_points)
        if (entry != source->entry && find_mode(source->annotations, entry->function, ExecutionModeInitializer))
            vec_push(device->arena, &o->initializers, arena_copy_str(device->arena, entry->name).data);
    uint32_t *words = device->code.items, kept = HEADER_WORDS;
    for (uint32_t at = kept, size; at < device->code.count; at += size) {
        size = inst_size(words + at);
        if (inst_opcode(words + at) == OpExecutionMode && words[at + ExecutionMode_Mode] == ExecutionModeInitializer)
            continue;
        memmove(words + kept, words + at, size * sizeof *words);
        kept += size;
    }
    device->code.count = kept;
}

static void open_opencl(Job *job, WhorlDevice *device, const CpuSource *source)
{
    Opencl *o = NEW(device->arena, Opencl);
    o->buffers = NEW_ARRAY(device->arena, cl_mem, device->slots.count);
    o->samplers = NEW_ARRAY(device->arena, cl_sampler, device->slots.count);
#define NAME(name) "cl" #name "\0"
    device_load(job, "libOpenCL.so.1", "ocl-icd-libopencl1", OPENCL_FUNCTIONS(NAME), &o->cl);
#undef NAME
    device->state = o;
    find_device(job, o);
    device->report.name = device_text(device->arena, o, CL_DEVICE_NAME);
    cl_uint bits,
        wanted = source->annotations->memory_model[MemoryModel_AddressingModel] == AddressingModelPhysical32 ? 32 : 64;
    CALL(job, o, GetDeviceInfo, o->device, CL_DEVICE_ADDRESS_BITS, sizeof bits, &bits, NULL);
    if (bits != wanted)
        device_lacks(job, device, "the module has pointers of %u bits, but %s has %u", wanted, device->report.name,
                     bits);
    list_doubts(job, device, source->module);
    state_subgroup_size(device, source);
    take_over_initializers(device, source);
    cl_int error;
    o->context = o->cl.CreateContext(NULL, 1, &o->device, NULL, NULL, &error);
    require(job, error, "clCreateContext");
    o->queue = o->cl.CreateCommandQueueWithProperties(o->context, o->device, NULL, &error);
    require(job, error, "clCreateCommandQueueWithProperties");
}

static _Noreturn void explain_refusal(Job *job, const WhorlDevice *device, cl_int error)
{
    const Opencl *o = device->state;
    Text why = text_in(job->arena);
    VEC_EACH(const char *, doubt, &o->doubts)
        put_format(&why, "; %s", *doubt);
    size_t size = 0;
    if (o->program &&
        o->cl.GetProgramBuildInfo(o->program, o->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) == CL_SUCCESS) {
        char *log = arena_zeroed(job->arena, size + 1);
        o->cl.GetProgramBuildInfo(o->program, o->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
        for (char *rest, *line = strtok_r(log, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
            put_format(&why, "; %s", line);
    }
    device_lacks(job, device, "%s cannot build it (OpenCL's error %d)%s", device->report.name, (int)error,
                 text_str(&why).data);
}

static void check_sizes(Job *job, const WhorlDevice *device)
{
    const Opencl *o = device->state;
    size_t local[] = {device->local_size[0], device->local_size[1], device->local_size[2]},
           count = local[0] * local[1] * local[2], most, lanes = 0;
    CALL(job, o, GetKernelWorkGroupInfo, o->kernel, o->device, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL);
    if (count > most)
        device_lacks(job, device, "%s needs %zu invocations in a workgroup, but %s allows %zu", device->entry, count,
                     device->report.name, most);
    if (!device->subgroup_size)
        return;
    o->cl.GetKernelSubGroupInfo(o->kernel, o->device, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizeof local, local,
                                sizeof lanes, &lanes, NULL);
    if (lanes != device->subgroup_size && lanes != MIN(count, device->subgroup_size))
        device_lacks(job, device, "%s cannot give %s subgroups of %u invocations", device->report.name, device->entry,
                     device->subgroup_size);
}

static void enqueue_initializers(Job *job, const Opencl *o)
{
    VEC_EACH(const char *, name, &o->initializers) {
        const size_t one = 1;
        cl_int error;
        cl_kernel kernel = o->cl.CreateKernel(o->program, *name, &error);
        require(job, error, "clCreateKernel");
        error = o->cl.EnqueueNDRangeKernel(o->queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL);
        o->cl.ReleaseKernel(kernel);
        require(job, error, "clEnqueueNDRangeKernel");
    }
}

static void compile(Job *job, WhorlDevice *device)
{
    Opencl *o = device->state;
    cl_int error;
    o->program =
        o->cl.CreateProgramWithIL(o->context, device->code.items, device->code.count * sizeof(uint32_t), &error);
    if (error != CL_SUCCESS)
        explain_refusal(job, device, error);
    VEC_EACH(const DeviceSpec, spec, &device->specs)
        CALL(job, o, SetProgramSpecializationConstant, o->program, spec->spec_id, spec->size, &spec->bits);
    error = o->cl.BuildProgram(o->program, 1, &o->device, "", NULL, NULL);
    if (error == CL_SUCCESS)
        o->kernel = o->cl.CreateKernel(o->program, device->entry, &error);
    if (error != CL_SUCCESS)
        explain_refusal(job, device, error);
    check_sizes(job, device);
    enqueue_initializers(job, o);
}

static cl_mem_object_type object_type_of(CpuImageType type)
{
    switch (type.dim) {
    case DimBuffer: return CL_MEM_OBJECT_IMAGE1D_BUFFER;
    case Dim1D: return type.arrayed ? CL_MEM_OBJECT_IMAGE1D_ARRAY : CL_MEM_OBJECT_IMAGE1D;
    case Dim3D: return CL_MEM_OBJECT_IMAGE3D;
    default: return type.arrayed ? CL_MEM_OBJECT_IMAGE2D_ARRAY : CL_MEM_OBJECT_IMAGE2D;
    }
}

/* An image keeps the buffer that it is made of. */
static cl_mem create_image(Job *job, const WhorlDevice *device, const DeviceSlot *slot)
{
    const Opencl *o = device->state;
    const CpuImageShape *shape = &slot->shape;
    uint32_t order, data_type;
    cl_int error = CL_IMAGE_FORMAT_NOT_SUPPORTED;
    cl_mem image = NULL;
    if (format_in_opencl(slot->image.format, &order, &data_type) && shape->levels == 1 && !slot->image.multisampled) {
        cl_mem_flags flags = slot->parameter.written ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
        cl_image_desc about = {object_type_of(slot->image), shape->extent[0], shape->extent[1], shape->extent[2],
                               shape->layers};
        if (slot->image.dim == DimBuffer)
            about.buffer = o->cl.CreateBuffer(o->context, flags, slot->size, NULL, NULL);
        image = o->cl.CreateImage(o->context, flags, &(cl_image_format){CL_R + order, CL_SNORM_INT8 + data_type},
                                  &about, NULL, &error);
        if (about.buffer)
            o->cl.ReleaseMemObject(about.buffer);
    }
    if (error != CL_SUCCESS)
        device_lacks(job, device, "%s cannot take %s as %s of %s (OpenCL's error %d)", device->report.name,
                     describe_slot(job->arena, device, slot), describe_shape(job->arena, slot->image, shape),
                     slot->parameter.format, (int)error);
    return image;
}

static cl_sampler create_sampler(Job *job, const Opencl *o, WhorlSampler sampler)
{
    static const cl_addressing_mode modes[] = {[WHORL_ADDRESS_CLAMP] = CL_ADDRESS_CLAMP_TO_EDGE,
                                               [WHORL_ADDRESS_REPEAT] = CL_ADDRESS_REPEAT,
                                               [WHORL_ADDRESS_MIRROR] = CL_ADDRESS_MIRRORED_REPEAT,
                                               [WHORL_ADDRESS_BORDER] = CL_ADDRESS_CLAMP};
    cl_sampler_properties properties[] = {CL_SAMPLER_NORMALIZED_COORDS,
                                          !sampler.unnormalized,
                                          CL_SAMPLER_ADDRESSING_MODE,
                                          modes[sampler.address],
                                          CL_SAMPLER_FILTER_MODE,
                                          sampler.linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST,
                                          0};
    cl_int error;
    cl_sampler made = o->cl.CreateSamplerWithProperties(o->context, properties, &error);
    require(job, error, "clCreateSamplerWithProperties");
    return made;
}

static void copy_image(Job *job, const Opencl *o, const DeviceSlot *slot, cl_mem image, bool to_device)
{
    size_t origin[3] = {0}, region[] = {slot->shape.extent[0], slot->shape.extent[1], slot->shape.extent[2]};
    if (slot->image.arrayed)
        region[MIN(image_axes(slot->image), 2)] = slot->shape.layers;
    if (to_device)
        CALL(job, o, EnqueueWriteImage, o->queue, image, CL_TRUE, origin, region, 0, 0, slot->data, 0, NULL, NULL);
    else if (slot->parameter.written)
        CALL(job, o, EnqueueReadImage, o->queue, image, CL_TRUE, origin, region, 0, 0, slot->data, 0, NULL, NULL);
}

/* Neither a buffer nor local memory may be empty. */
static void allocate(Job *job, WhorlDevice *device)
{
    Opencl *o = device->state;
    cl_ulong local_memory = device->workgroup_memory, most;
    for (uint32_t i = 0; i < device->slots.count; i++) {
        const DeviceSlot *slot = &device->slots.items[i];
        if (slot->parameter.kind == WHORL_PARAMETER_SHARED) {
            local_memory = MIN(local_memory + MIN(slot->size, LAYOUT_HUGE), LAYOUT_HUGE);
            CALL(job, o, SetKernelArg, o->kernel, i, MAX(slot->size, 1), NULL);
        } else if (slot->parameter.kind == WHORL_PARAMETER_SAMPLER) {
            o->samplers[i] = create_sampler(job, o, slot->sampler);
            CALL(job, o, SetKernelArg, o->kernel, i, sizeof(cl_sampler), (const void *)&o->samplers[i]);
        } else if (slot_has_image(slot)) {
            o->buffers[i] = create_image(job, device, slot);
            CALL(job, o, SetKernelArg, o->kernel, i, sizeof(cl_mem), (const void *)&o->buffers[i]);
        } else if (slot_has_buffer(slot)) {
            cl_int error;
            o->buffers[i] = o->cl.CreateBuffer(o->context, CL_MEM_READ_WRITE, MAX(slot->size, 1), NULL, &error);
            require(job, error, "clCreateBuffer");
            CALL(job, o, SetKernelArg, o->kernel, i, sizeof(cl_mem), (const void *)&o->buffers[i]);
        }
    }
    CALL(job, o, GetDeviceInfo, o->device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof most, &most, NULL);
    if (local_memory > most)
        device_lacks(job, device, "%s needs %llu bytes of local memory, but %s allows %llu", device->entry,
                     (unsigned long long)local_memory, device->report.name, (unsigned long long)most);
}

static void copy_arguments(Job *job, WhorlDevice *device, bool to_device)
{
    const Opencl *o = device->state;
    for (uint32_t i = 0; i < device->slots.count; i++) {
        const DeviceSlot *slot = &device->slots.items[i];
        if (slot->parameter.kind == WHORL_PARAMETER_VALUE && slot->size && to_device)
            CALL(job, o, SetKernelArg, o->kernel, i, slot->padded_size,
                 memcpy(arena_zeroed(job->arena, slot->padded_size), slot->data, slot->parameter.least_size));
        else if (slot_has_image(slot))
            copy_image(job, o, slot, o->buffers[i], to_device);
        else if (slot_has_buffer(slot) && slot->size && to_device)
            CALL(job, o, EnqueueWriteBuffer, o->queue, o->buffers[i], CL_TRUE, 0, slot->size, slot->data, 0, NULL,
                 NULL);
        else if (slot_has_buffer(slot) && slot->size && slot->parameter.written)
            CALL(job, o, EnqueueReadBuffer, o->queue, o->buffers[i], CL_TRUE, 0, slot->size, slot->data, 0, NULL, NULL);
    }
}

/* Returns the event's last status. OpenCL has no wait that ends by itself. */
static cl_int wait_for(const Opencl *o, cl_event event, uint64_t timeout_ms)
{
    double end = device_milliseconds() + (double)timeout_ms;
    cl_int status, error = timeout_ms ? o->cl.Flush(o->queue) : o->cl.Finish(o->queue);
    while (error == CL_SUCCESS) {
        error = o->cl.GetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
        if (error != CL_SUCCESS)
            break;
        if (status <= CL_COMPLETE || (timeout_ms && device_milliseconds() > end))
            return status;
        nanosleep(&(struct timespec){0, POLL_NANOSECONDS}, NULL);
    }
    return error;
}

static bool run(Job *job, WhorlDevice *device, const WhorlDispatch *dispatch)
{
    const Opencl *o = device->state;
    size_t local[3], global[3];
    cl_uint dimensions = dispatch->dimensions;
    for (cl_uint axis = 0; axis < 3; axis++) {
        local[axis] = device->local_size[axis];
        global[axis] = local[axis] * dispatch->groups[axis];
        dimensions = local[axis] > 1 ? MAX(dimensions, axis + 1) : dimensions;
        if (!global[axis])
            return true;
    }
    cl_event event;
    CALL(job, o, EnqueueNDRangeKernel, o->queue, o->kernel, dimensions, NULL, global, local, 0, NULL, &event);
    cl_int status = wait_for(o, event, dispatch->timeout_ms);
    o->cl.ReleaseEvent(event);
    if (status < CL_COMPLETE)
        fail_with(job, WHORL_FAULT, NOWHERE, "%s failed on %s, with OpenCL's error %d", device->entry,
                  device->report.name, (int)status);
    return status == CL_COMPLETE;
}

static void close_opencl(WhorlDevice *device)
{
    const Opencl *o = device->state;
    if (o->kernel)
        o->cl.ReleaseKernel(o->kernel);
    for (uint32_t i = 0; i < device->slots.count; i++) {
        if (o->buffers[i])
            o->cl.ReleaseMemObject(o->buffers[i]);
        if (o->samplers[i])
            o->cl.ReleaseSampler(o->samplers[i]);
    }
    if (o->program)
        o->cl.ReleaseProgram(o->program);
    if (o->queue)
        o->cl.ReleaseCommandQueue(o->queue);
    if (o->context)
        o->cl.ReleaseContext(o->context);
}

const Driver opencl_driver = {open_opencl, compile, allocate, copy_arguments, run, close_opencl};
