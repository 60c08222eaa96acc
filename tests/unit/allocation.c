/* Fails each allocation of each call in turn. The call must give an error, and leak nothing.
 * Under a sanitizer every piece of an arena is an allocation of its own, so far more places are tried there. */
#include "support.h"

#include <stdlib.h>
#include <whorl/assembly.h>
#include <whorl/build.h>
#include <whorl/emit.h>
#include <whorl/inspect.h>
#include <whorl/passes.h>
#include <whorl/reflect.h>
#include <whorl/run.h>
#include <whorl/validate.h>

typedef struct Countdown {
    long left; /* Allocations until the one that fails. */
    long blocks;
} Countdown;

static void *resize(void *user, void *block, size_t size)
{
    Countdown *countdown = user;
    if (size == 0) {
        countdown->blocks--;
        free(block);
        return NULL;
    }
    if (countdown->left-- == 0)
        return NULL;
    countdown->blocks += !block;
    return realloc(block, size);
}

static const WhorlSink nowhere = {discard, NULL};
static WhorlModule *shader, *unstructured;
static WhorlBuffer *binary, *mlir;

static const char unstructured_text[] = "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450\n"
                                        "%void = OpTypeVoid %bool = OpTypeBool %fn = OpTypeFunction %void %bool\n"
                                        "%f = OpFunction %void None %fn %c = OpFunctionParameter %bool\n"
                                        "%0a = OpLabel OpBranchConditional %c %a %b\n"
                                        "%a = OpLabel OpBranchConditional %c %b %end\n"
                                        "%b = OpLabel OpBranch %a\n"
                                        "%end = OpLabel OpReturn OpFunctionEnd";
static const char standard_ops[] = "func.func @f(%a: i32) -> i32 { %b = arith.addi %a, %a : i32\n return %b : i32 }";

static WhorlStatus convert(WhorlContext *context, WhorlInput input, WhorlForm form)
{
    return whorl_convert(context, input, form, NULL, nowhere);
}

/* For a call that is meant to find an error. */
static WhorlStatus refused(WhorlContext *context, WhorlStatus status)
{
    return status == WHORL_INVALID ? whorl_render_diagnostics(context, WHORL_DIAGNOSTICS_PLAIN, nowhere) : status;
}

static WhorlStatus inspect(WhorlContext *context)
{
    WhorlIndex *index = NULL;
    size_t count;
    WhorlStatus status = whorl_index_new(context, shader, &index);
    if (status == WHORL_OK)
        status = whorl_requirements_of(context, index, whorl_first_inst(shader), NULL, 0, &count);
    whorl_index_free(index);
    return status;
}

static WhorlStatus reflect(WhorlContext *context)
{
    WhorlReflection *reflection = NULL;
    WhorlStatus status = whorl_reflect(context, shader, &reflection);
    whorl_reflection_free(reflection);
    return status;
}

static WhorlStatus edit(WhorlContext *context, WhorlModule **made)
{
    WhorlBuilder *b = whorl_builder_from_module(context, shader);
    if (!b)
        return WHORL_NO_MEMORY;
    WhorlId nothing = whorl_op_type_void(b), truth = whorl_op_constant_true(b, whorl_op_type_bool(b));
    WhorlId function = whorl_op_function(b, nothing, 0, whorl_op_type_function(b, nothing, NULL, 0));
    whorl_block(b, whorl_new_id(b));
    whorl_loop(b);
    whorl_if(b, truth);
    whorl_break(b);
    whorl_end_if(b);
    whorl_end_loop(b);
    whorl_op_return(b);
    whorl_op_function_end(b);
    whorl_set_name(b, function, WHORL_NO_MEMBER, "added");
    whorl_replace_uses(b, truth, whorl_op_constant_false(b, whorl_op_type_bool(b)));
    WhorlStatus status = whorl_builder_finish(b, NULL, made);
    whorl_builder_free(b);
    return status;
}

static WhorlStatus make_pool(WhorlContext *context)
{
    WhorlPool *pool = NULL;
    WhorlStatus status = whorl_pool_new(context, 2, &pool);
    whorl_pool_free(pool);
    return status;
}

static const float numbers[] = {1, 2.5f};
static const WhorlArray array = {.scalar = WHORL_F32, .data = numbers, .size = sizeof numbers};

/* clang-format off */
#define EACH_CALL(CALL)                                                                                                \
    CALL(read_binary, whorl_read(context, buffer_input(binary), NULL, made))                                           \
    CALL(read_hex, whorl_read(context, text_input("07230203 10000 0 1 0"), NULL, made))                                \
    CALL(read_assembly, whorl_read(context, text_input(sample_shader()), NULL, made))                                  \
    CALL(read_mlir, whorl_read(context, buffer_input(mlir), NULL, made))                                               \
    CALL(write_assembly, whorl_write(context, shader, WHORL_FORM_ASSEMBLY, nowhere))                                   \
    CALL(write_mlir, whorl_write(context, shader, WHORL_FORM_MLIR, nowhere))                                           \
    CALL(rewrite_mlir, convert(context, buffer_input(mlir), WHORL_FORM_MLIR))                                          \
    CALL(legalize, convert(context, text_input(standard_ops), WHORL_FORM_BINARY))                                      \
    CALL(to_llvm_dialect, convert(context, text_input("spirv.func @f() \"None\" { spirv.Return }"),                    \
                                  WHORL_FORM_LLVM_DIALECT))                                                            \
    CALL(bad_assembly, refused(context, convert(context, text_input("OpNope OpCapability X"), WHORL_FORM_BINARY)))     \
    CALL(bad_mlir, refused(context, convert(context, text_input("spirv.module Logical {"), WHORL_FORM_MLIR)))          \
    CALL(assemble, whorl_assemble(context, text_input(sample_shader()), NULL, nowhere))                                \
    CALL(disassemble, whorl_disassemble(context, buffer_input(binary),                                                 \
        &(WhorlDisassembleOptions){sizeof(WhorlDisassembleOptions), .nested_indent = true, .comments = true}, nowhere))\
    CALL(validate, whorl_validate(context, shader,                                                                     \
        &(WhorlValidateOptions){sizeof(WhorlValidateOptions), WHORL_ENV_VULKAN_1_1}))                                  \
    CALL(invalid, refused(context, whorl_validate(context, unstructured, NULL)))                                       \
    CALL(infer, whorl_infer_requirements(context, shader, NULL, made))                                                 \
    CALL(strip, whorl_strip_debug(context, shader, made))                                                              \
    CALL(compact, whorl_compact_ids(context, shader, made))                                                            \
    CALL(specialize, whorl_specialize(context, shader, &(WhorlSpecValue){0, "2"}, 1, made))                            \
    CALL(keep_entry, whorl_keep_entry_point(context, shader, "main", made))                                            \
    CALL(structurize, whorl_structurize(context, unstructured, made))                                                  \
    CALL(link_one, whorl_link(context, (const WhorlModule *const[]){shader}, 1, NULL, made))                           \
    CALL(info, whorl_write_info(context, shader, true, nowhere))                                                       \
    CALL(flow_graph, whorl_write_flow_graph(context, shader, NULL, nowhere))                                           \
    CALL(call_graph, whorl_write_call_graph(context, shader, nowhere))                                                 \
    CALL(index_and_requirements, inspect(context))                                                                     \
    CALL(reflection, reflect(context))                                                                                 \
    CALL(building, edit(context, made))                                                                                \
    CALL(pool, make_pool(context))                                                                                     \
    CALL(write_npy, whorl_npy_write(context, &array, nowhere))                                                         \
    CALL(parse_numbers, whorl_parse_numbers(context, WHORL_F32, "1,2.5", nowhere))                                     \
    CALL(print_numbers, whorl_print_numbers(context, &array, nowhere))
/* clang-format on */

typedef WhorlStatus Call(WhorlContext *context, WhorlModule **made);

static void fail_each_allocation(Call *call)
{
    for (long spared = 0;; spared++) {
        Countdown countdown = {.left = spared};
        WhorlContext *context = whorl_context_new(&(WhorlAllocator){resize, &countdown});
        WhorlModule *made = NULL;
        WhorlStatus status = context ? call(context, &made) : WHORL_NO_MEMORY;
        bool has_failed = countdown.left < 0;
        if (status != (has_failed ? WHORL_NO_MEMORY : WHORL_OK) || (has_failed && made))
            fail_msg("status %d after %ld allocations: %s", status, spared, context ? first_message(context) : "");
        whorl_module_free(made);
        whorl_context_free(context);
        assert_int_equal(countdown.blocks, 0);
        if (!has_failed) {
            assert_true(spared > 0);
            return;
        }
    }
}

#define DEFINE_TEST(name, expression)                                                                                  \
    static WhorlStatus call_##name(WhorlContext *context, WhorlModule **made)                                          \
    {                                                                                                                  \
        (void)made;                                                                                                    \
        return expression;                                                                                             \
    }                                                                                                                  \
    static void name(void **state)                                                                                     \
    {                                                                                                                  \
        (void)state;                                                                                                   \
        fail_each_allocation(call_##name);                                                                             \
    }
EACH_CALL(DEFINE_TEST)

static int make_inputs(void **state)
{
    WhorlContext *context = *state = whorl_context_new(NULL);
    shader = read_text(context, sample_shader());
    unstructured = read_text(context, unstructured_text);
    binary = whorl_buffer_new(context);
    mlir = whorl_buffer_new(context);
    return whorl_write(context, shader, WHORL_FORM_BINARY, whorl_buffer_sink(binary)) ||
           whorl_write(context, shader, WHORL_FORM_MLIR, whorl_buffer_sink(mlir));
}

static int free_inputs(void **state)
{
    whorl_module_free(shader);
    whorl_module_free(unstructured);
    whorl_buffer_free(binary);
    whorl_buffer_free(mlir);
    return free_context(state);
}

int main(void)
{
#define LIST_TEST(name, expression) cmocka_unit_test(name),
    const struct CMUnitTest tests[] = {EACH_CALL(LIST_TEST)};
    return cmocka_run_group_tests(tests, make_inputs, free_inputs);
}
