/* NumPy's files. What is read lies inside the input, can be printed, and comes back the same from being written. */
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    WhorlContext *context = whorl_context_new(NULL);
    WhorlArray array;
    if (outcome(context, whorl_npy_read(context, (WhorlInput){data, size, "input"}, &array))) {
        promise(context, array.size <= size && array.data == data + size - array.size, "the data ends the file");
        promise(context, whorl_print_numbers(context, &array, NO_OUTPUT) == WHORL_OK, "what was read can be printed");
        write_and_read(context, &array);
    }
    whorl_context_free(context);
    return 0;
}
