/* Compiling and dispatching through the library. */
#include "support.h"

#include <pthread.h>
#include <stdlib.h>
#include <whorl/compile.h>

enum { COUNT = 1000, THREADS = 4, ROUNDS = 20 };

static WhorlKernel *compile_sample(WhorlContext *context, float limit)
{
    WhorlModule *module = read_text(context, sample_shader());
    WhorlSpecBits spec = {0};
    memcpy(&spec.bits, &limit, sizeof limit);
    WhorlCompileOptions options = {.size = sizeof options, .specs = &spec, .spec_count = 1};
    WhorlKernel *kernel = NULL;
    assert_ok(context, whorl_kernel_compile(context, module, &options, &kernel));
    whorl_module_free(module);
    return kernel;
}

static WhorlStatus dispatch(WhorlContext *context, const WhorlKernel *kernel, float *data, WhorlDispatch options)
{
    WhorlBinding binding = {.data = data, .size = COUNT * sizeof *data};
    options.size = sizeof options;
    options.groups[0] = COUNT / 4;
    options.bindings = &binding;
    options.binding_count = data != NULL;
    return whorl_dispatch(context, kernel, &options);
}

typedef struct Shared {
    const WhorlKernel *kernel;
    WhorlPool *pool;
} Shared;

/* Returns NULL if all went right. */
static void *dispatch_often(void *argument)
{
    const Shared *shared = argument;
    WhorlContext *context = whorl_context_new(NULL);
    bool right = true;
    for (int round = 0; round < ROUNDS; round++) {
        float data[COUNT];
        for (int i = 0; i < COUNT; i++)
            data[i] = (float)(3 << (i + round) % 20);
        WhorlDispatch options = {.pool = round % 2 ? shared->pool : NULL, .timeout_ms = round % 3 ? 0 : 600000};
        right &= dispatch(context, shared->kernel, data, options) == WHORL_OK;
        for (int i = 0; i < COUNT; i++)
            right &= data[i] == 1.5f;
    }
    whorl_context_free(context);
    return right ? NULL : argument;
}

static void threads_share_a_kernel_and_a_pool(void **state)
{
    WhorlKernel *kernel = compile_sample(*state, 2);
    Shared shared = {kernel};
    assert_ok(*state, whorl_pool_new(*state, 3, &shared.pool));
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, dispatch_often, &shared), 0);
    for (int i = 0; i < THREADS; i++) {
        void *failure;
        pthread_join(threads[i], &failure);
        assert_null(failure);
    }
    whorl_pool_free(shared.pool);
    whorl_kernel_free(kernel);
}

static void a_pool_has_a_limit(void **state)
{
    WhorlPool *pool = NULL;
    assert_int_equal(whorl_pool_new(*state, WHORL_MAX_THREADS + 1, &pool), WHORL_TOO_LARGE);
    assert_null(pool);
}

static void parameters_are_listed_and_required(void **state)
{
    WhorlKernel *kernel = compile_sample(*state, 1);
    const WhorlParameter *data = whorl_kernel_parameter(kernel, 0);
    assert_string_equal(data->name, "data");
    assert_true(data->kind == WHORL_PARAMETER_BUFFER && data->scalar == WHORL_F32 && data->required && data->written);
    assert_null(whorl_kernel_parameter(kernel, 1));
    assert_int_equal(dispatch(*state, kernel, NULL, (WhorlDispatch){0}), WHORL_MISUSE);
    assert_contains(first_message(*state), "buffer 0.0 (data) is not bound");
    whorl_kernel_free(kernel);
}

static bool cancel(void *user, uint64_t done, uint64_t total)
{
    *(uint64_t *)user = total - done;
    return false;
}

/* Halving never gets below a negative limit. */
static void an_endless_dispatch_can_be_ended(void **state)
{
    WhorlKernel *kernel = compile_sample(*state, -1);
    float data[COUNT] = {0};
    uint64_t left = 0;
    assert_int_equal(dispatch(*state, kernel, data, (WhorlDispatch){.timeout_ms = 1}), WHORL_FAULT);
    assert_contains(first_message(*state), "timeout");
    assert_int_equal(dispatch(*state, kernel, data, (WhorlDispatch){.progress = cancel, .progress_user = &left}),
                     WHORL_FAULT);
    assert_contains(first_message(*state), "cancelled");
    assert_int_equal(left, COUNT / 4);
    whorl_kernel_free(kernel);
}

static void buffers_that_overlap_cannot_be_checked(void **state)
{
    WhorlModule *module = read_text(*state, "OpCapability Addresses\nOpCapability Kernel\n"
                                            "OpMemoryModel Physical64 OpenCL\nOpEntryPoint Kernel %add \"add\"\n"
                                            "OpExecutionMode %add LocalSize 1 1 1\n"
                                            "%void = OpTypeVoid\n%u32 = OpTypeInt 32 0\n"
                                            "%words = OpTypePointer CrossWorkgroup %u32\n"
                                            "%type = OpTypeFunction %void %words %words %words\n"
                                            "%add = OpFunction %void None %type\n%a = OpFunctionParameter %words\n"
                                            "%b = OpFunctionParameter %words\n%sum = OpFunctionParameter %words\n"
                                            "%1 = OpLabel\n%2 = OpLoad %u32 %a\n%3 = OpLoad %u32 %b\n"
                                            "%4 = OpIAdd %u32 %2 %3\nOpStore %sum %4\nOpReturn\nOpFunctionEnd\n");
    WhorlCompileOptions options = {.size = sizeof options, .check = true};
    WhorlKernel *kernel = NULL;
    assert_ok(*state, whorl_kernel_compile(*state, module, &options, &kernel));
    uint32_t words[] = {21, 0};
    WhorlBinding bindings[3];
    for (uint32_t i = 0; i < 3; i++)
        bindings[i] = (WhorlBinding){whorl_kernel_parameter(kernel, i)->set, i, .data = &words[i / 2], sizeof *words};
    WhorlDispatch run = {sizeof run, {1}, .bindings = bindings, .binding_count = 3};
    assert_ok(*state, whorl_dispatch(*state, kernel, &run));
    assert_int_equal(words[1], 42);
    bindings[0].size = sizeof words;
    assert_int_equal(whorl_dispatch(*state, kernel, &run), WHORL_UNSUPPORTED);
    assert_contains(first_message(*state), "share memory that the kernel may write");
    whorl_kernel_free(kernel);
    whorl_module_free(module);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_share_a_kernel_and_a_pool),      cmocka_unit_test(a_pool_has_a_limit),
        cmocka_unit_test(parameters_are_listed_and_required),     cmocka_unit_test(an_endless_dispatch_can_be_ended),
        cmocka_unit_test(buffers_that_overlap_cannot_be_checked),
    };
    return cmocka_run_group_tests(tests, make_context, free_context);
}
