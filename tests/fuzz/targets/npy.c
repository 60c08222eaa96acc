/* NumPy's files. What is read lies inside the input, can be printed, and comes back the same from being written.
 * Each file is also read for a buffer of each kind of number. */
#include "fuzz.h"

#include <whorl/run.h>

static void write_and_read(WhorlContext *context, const WhorlArray *array)
{
    WhorlBuffer *file = whorl_buffer_new(context);
    WhorlArray again;
    promise(context, whorl_npy_write(context, array, whorl_buffer_sink(file)) == WHORL_OK,
            "what was read can be written");
    promise(context, whorl_npy_read(context, input_of(file), &again) == WHORL_OK, "what was written can be read");
    promise(context,
            again.scalar == array->scalar && again.size == array->size &&
                memcmp(again.data, array->data, array->size) == 0,
            "the numbers stay");
    /* A lone number is written as an array of one. */
    promise(context,
            again.rank == (array->rank ? array->rank : 1) &&
                memcmp(again.shape, array->shape, array->rank * sizeof *array->shape) == 0,
            "the shape stays");
    whorl_buffer_free(file);
}

/* A kernel whose arguments, from the id FIRST_BUFFER on, point to each kind of number and to a mix. */
enum { FIRST_BUFFER = 1, BUFFERS = 8 };
static const char kernel[] =
    "; whorl-format 1 bound 100\n"
    "OpCapability Addresses  OpCapability Kernel  OpCapability Int8  OpCapability Int16  OpCapability Int64\n"
    "OpCapability Float16  OpCapability Float64  OpMemoryModel Physical64 OpenCL  OpEntryPoint Kernel %40 \"main\"\n"
    "%11 = OpTypeInt 8 0  %12 = OpTypeInt 16 0  %13 = OpTypeInt 32 0  %14 = OpTypeInt 64 0\n"
    "%15 = OpTypeFloat 16  %16 = OpTypeFloat 32  %17 = OpTypeFloat 64  %18 = OpTypeStruct %13 %16\n"
    "%21 = OpTypePointer CrossWorkgroup %11  %22 = OpTypePointer CrossWorkgroup %12\n"
    "%23 = OpTypePointer CrossWorkgroup %13  %24 = OpTypePointer CrossWorkgroup %14\n"
    "%25 = OpTypePointer CrossWorkgroup %15  %26 = OpTypePointer CrossWorkgroup %16\n"
    "%27 = OpTypePointer CrossWorkgroup %17  %28 = OpTypePointer CrossWorkgroup %18\n"
    "%30 = OpTypeVoid  %31 = OpTypeFunction %30 %21 %22 %23 %24 %25 %26 %27 %28  %40 = OpFunction %30 None %31\n"
    "%1 = OpFunctionParameter %21  %2 = OpFunctionParameter %22  %3 = OpFunctionParameter %23\n"
    "%4 = OpFunctionParameter %24  %5 = OpFunctionParameter %25  %6 = OpFunctionParameter %26\n"
    "%7 = OpFunctionParameter %27  %8 = OpFunctionParameter %28  %41 = OpLabel  OpReturn  OpFunctionEnd\n";

/* A shader's integers have a sign. */
enum { SHADER_BUFFER = 1 };
static const char shader[] =
    "; whorl-format 1 bound 100\n"
    "OpCapability Shader  OpCapability Linkage  OpExtension \"SPV_KHR_storage_buffer_storage_class\"\n"
    "OpMemoryModel Logical GLSL450\n"
    "OpDecorate %3 ArrayStride 4  OpDecorate %4 Block  OpMemberDecorate %4 0 Offset 0\n"
    "%2 = OpTypeInt 32 1  %3 = OpTypeRuntimeArray %2  %4 = OpTypeStruct %3  %5 = OpTypePointer StorageBuffer %4\n"
    "%1 = OpVariable %5 StorageBuffer\n";

static void read_for(WhorlContext *context, WhorlInput input, const WhorlModule *module, uint32_t id)
{
    WhorlBuffer *storage = whorl_buffer_new(context);
    WhorlArray array;
    if (outcome(context, whorl_npy_read_for(context, input, module, id, storage, &array))) {
        write_and_read(context, &array);
        promise(context, whorl_npy_write_back(context, &array, input, NO_OUTPUT) == WHORL_OK,
                "what was read can be written back");
    }
    whorl_buffer_free(storage);
}

static void read_for_buffers(WhorlContext *context, WhorlInput input)
{
    static WhorlModule *of_kernel, *of_shader;
    if (!of_kernel) {
        of_kernel = read_fixed(context, kernel);
        of_shader = read_fixed(context, shader);
    }
    read_for(context, input, NULL, 0);
    read_for(context, input, of_shader, SHADER_BUFFER);
    for (uint32_t id = FIRST_BUFFER; id < FIRST_BUFFER + BUFFERS; id++)
        read_for(context, input, of_kernel, id);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    WhorlContext *context = whorl_context_new(NULL);
    WhorlArray array;
    if (outcome(context, whorl_npy_read(context, (WhorlInput){data, size, "input"}, &array))) {
        promise(context, array.size <= size && array.data == data + size - array.size, "the data ends the file");
        promise(context, whorl_print_numbers(context, &array, NO_OUTPUT) == WHORL_OK, "what was read can be printed");
        write_and_read(context, &array);
    }
    read_for_buffers(context, (WhorlInput){data, size, "input"});
    whorl_context_free(context);
    return 0;
}
