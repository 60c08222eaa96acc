/* Each call of libwhorl-llvm, and each that needs a kernel, when the context's allocator has no memory. */
#include "allocation.h"
#include "tiny.h"

#include <whorl/compile.h>
#include <whorl/llvm.h>

static WhorlModule *shader;
static WhorlBuffer *ir;
static WhorlKernel *plain, *checking;
static WhorlPool *pool;

static WhorlStatus compile(WhorlContext *context)
{
    WhorlKernel *kernel = NULL;
    WhorlStatus status = whorl_kernel_compile(context, shader, NULL, &kernel);
    whorl_kernel_free(kernel);
    return status;
}

static WhorlStatus load(WhorlContext *context)
{
    WhorlKernel *kernel = NULL;
    WhorlStatus status = tiny_load(context, &kernel);
    whorl_kernel_free(kernel);
    return status;
}

static WhorlStatus dispatch(WhorlContext *context, const WhorlKernel *kernel)
{
    float data[8] = {3, 1, 8, 5};
    WhorlBinding binding = {.data = data, .size = sizeof data};
    WhorlDispatch two_groups = {sizeof two_groups, {2}, .bindings = &binding, .binding_count = 1, .pool = pool};
    return whorl_dispatch(context, kernel, &two_groups);
}

/* clang-format off */
#define EACH_CALL(CALL)                                                                                                \
    CALL(write_ir, whorl_llvm_write(context, shader, NULL, nowhere))                                                   \
    CALL(read_ir, whorl_llvm_read(context, buffer_input(ir), NULL, made))                                              \
    CALL(compile_kernel, compile(context))                                                                             \
    CALL(write_object, whorl_kernel_write(context, shader, NULL, NULL, nowhere, nowhere))                              \
    CALL(load_kernel, load(context))                                                                                   \
    CALL(dispatch_plain, dispatch(context, plain))                                                                     \
    CALL(dispatch_checking, dispatch(context, checking))
/* clang-format on */

EACH_CALL(DEFINE_ALLOCATION_TEST)

static int make_inputs(void **state)
{
    WhorlContext *context = *state = whorl_context_new(NULL);
    WhorlCompileOptions check = {sizeof check, .check = true};
    shader = read_text(context, sample_shader());
    ir = whorl_buffer_new(context);
    return whorl_llvm_write(context, shader, NULL, whorl_buffer_sink(ir)) ||
           whorl_kernel_compile(context, shader, NULL, &plain) ||
           whorl_kernel_compile(context, shader, &check, &checking) || whorl_pool_new(context, 2, &pool);
}

static int free_inputs(void **state)
{
    whorl_pool_free(pool);
    whorl_kernel_free(checking);
    whorl_kernel_free(plain);
    whorl_buffer_free(ir);
    whorl_module_free(shader);
    return free_context(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {EACH_CALL(LIST_ALLOCATION_TEST)};
    return cmocka_run_group_tests(tests, make_inputs, free_inputs);
}
