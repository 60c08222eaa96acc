/* <whorl/build.h> and <whorl/emit.h> */
#include "support.h"

#include <stdlib.h>
#include <whorl/emit.h>
#include <whorl/validate.h>

static char text[1 << 16];

/* Finishes and frees the builder, validates the module, and returns the start of its assembly. */
static const char *finish(WhorlContext *context, WhorlBuilder *b, WhorlEnv env)
{
    WhorlModule *module = NULL;
    assert_ok(context, whorl_builder_finish(b, &(WhorlFinishOptions){sizeof(WhorlFinishOptions), env}, &module));
    whorl_builder_free(b);
    assert_ok(context, whorl_validate(context, module, &(WhorlValidateOptions){sizeof(WhorlValidateOptions), env}));
    WhorlBuffer *buffer = whorl_buffer_new(context);
    assert_ok(context, whorl_write(context, module, WHORL_FORM_ASSEMBLY, whorl_buffer_sink(buffer)));
    strncpy(text, whorl_buffer_data(buffer), sizeof text - 1);
    whorl_buffer_free(buffer);
    whorl_module_free(module);
    return text;
}

static void expect_failure(WhorlContext *context, WhorlBuilder *b, WhorlStatus status, const char *message)
{
    WhorlModule *module = NULL;
    assert_int_equal(whorl_builder_finish(b, NULL, &module), status);
    assert_null(module);
    assert_contains(first_message(context), message);
    whorl_builder_free(b);
}

/* A builder whose cursor is in the first block of a compute shader. */
static WhorlBuilder *begin_shader(WhorlContext *context)
{
    WhorlBuilder *b = whorl_builder_new(context);
    WhorlId nothing = whorl_op_type_void(b);
    WhorlId function = whorl_op_function(b, nothing, 0, whorl_op_type_function(b, nothing, NULL, 0));
    whorl_op_label(b);
    whorl_set_mode(b, function, WhorlExecutionModeLocalSize, (const uint32_t[]){1, 1, 1}, 3);
    whorl_op_entry_point(b, WhorlExecutionModelGLCompute, function, "main", NULL, 0);
    whorl_op_memory_model(b, WhorlAddressingModelLogical, WhorlMemoryModelGLSL450);
    return b;
}

static WhorlBuilder *load(WhorlContext *context, const char *assembly)
{
    WhorlModule *module = read_text(context, assembly);
    WhorlBuilder *b = whorl_builder_from_module(context, module);
    whorl_module_free(module);
    return b;
}

static WhorlId number(WhorlBuilder *b, uint32_t value)
{
    return whorl_constant(b, whorl_op_type_int(b, 32, 0), value);
}

static WhorlId variable(WhorlBuilder *b, uint32_t storage_class, WhorlId type)
{
    return whorl_op_variable(b, whorl_op_type_pointer(b, storage_class, type), storage_class);
}

static void types_and_constants_are_made_once(void **state)
{
    WhorlBuilder *b = begin_shader(*state);
    WhorlId i16 = whorl_op_type_int(b, 16, 1), pair[] = {i16, i16}, own = whorl_new_id(b);
    assert_int_equal(whorl_op_type_int(b, 16, 1), i16);
    assert_int_equal(whorl_constant(b, i16, 0xffff), whorl_constant(b, i16, (uint64_t)-1));
    WhorlId shared = whorl_op_type_struct(b, pair, 2);
    whorl_next_result(b, own);
    assert_int_equal(whorl_op_type_struct(b, pair, 2), own);
    assert_int_equal(whorl_op_type_struct(b, pair, 2), shared);
    whorl_set_decoration(b, shared, 0, WhorlDecorationRelaxedPrecision, NULL, 0);
    assert_int_not_equal(whorl_op_type_struct(b, pair, 2), shared);
    WhorlId f16 = whorl_op_type_float(b, 16);
    assert_int_equal(whorl_float_constant(b, f16, 1.0), whorl_constant(b, f16, 0x3c00));
    whorl_glsl_sqrt(b, f16, whorl_float_constant(b, f16, 2.0));
    whorl_op_return(b);
    finish(*state, b, WHORL_ENV_VULKAN_1_0);
    assert_contains(text, "OpCapability Int16");
    assert_contains(text, "OpCapability Float16");
}

static void a_type_may_recur_through_a_pointer(void **state)
{
    for (int pointer_first = 0; pointer_first < 2; pointer_first++) {
        WhorlBuilder *b = whorl_builder_new(*state);
        WhorlId node = whorl_new_id(b), pointer = whorl_new_id(b), index = whorl_op_type_int(b, 32, 0);
        whorl_op_memory_model(b, WhorlAddressingModelPhysical64, WhorlMemoryModelOpenCL);
        whorl_op_constant_null(b, pointer);
        for (int step = 0; step < 2; step++) {
            whorl_next_result(b, step == pointer_first ? node : pointer);
            if (step == pointer_first)
                whorl_op_type_struct(b, (const WhorlId[]){index, pointer}, 2);
            else
                whorl_op_type_pointer(b, WhorlStorageClassCrossWorkgroup, node);
        }
        assert_contains(finish(*state, b, WHORL_ENV_OPENCL_1_2), "OpTypeForwardPointer");
    }
    WhorlBuilder *b = whorl_builder_new(*state);
    WhorlId self = whorl_new_id(b);
    whorl_next_result(b, self);
    whorl_op_type_struct(b, &self, 1);
    expect_failure(*state, b, WHORL_INVALID, "%1 is defined in terms of itself");
}

static void two_functions_may_be_open(void **state)
{
    WhorlBuilder *b = begin_shader(*state);
    WhorlNode *in_main = whorl_cursor(b);
    WhorlId u32 = whorl_op_type_int(b, 32, 0), counter = variable(b, WhorlStorageClassPrivate, u32);
    WhorlId helper = whorl_op_function(b, u32, 0, whorl_op_type_function(b, u32, &u32, 1));
    WhorlId label = whorl_op_label(b);
    whorl_op_store(b, counter, whorl_op_function_parameter(b, u32));
    assert_int_equal(whorl_current_block(b), label);
    WhorlNode *in_helper = whorl_cursor(b);
    whorl_insert_after(b, in_main);
    WhorlId local = variable(b, WhorlStorageClassFunction, u32);
    whorl_op_store(b, local, whorl_op_function_call(b, u32, helper, (const WhorlId[]){number(b, 1)}, 1));
    whorl_op_return(b);
    whorl_insert_after(b, in_helper);
    whorl_op_return_value(b, number(b, 2));
    whorl_set_name(b, counter, WHORL_NO_MEMBER, "counter");
    whorl_set_version(b, WHORL_SPIRV_VERSION(1, 4));
    assert_contains(finish(*state, b, WHORL_ENV_VULKAN_1_2), "\"main\" %counter");
}

static void requirements_follow_the_environment(void **state)
{
    static const char *const none[] = {NULL};
    WhorlBuilder *b = begin_shader(*state);
    WhorlId u32 = whorl_op_type_int(b, 32, 0);
    whorl_op_u_dot_with(b, u32, number(b, 1), number(b, 2), (const uint32_t[]){0}, 1);
    whorl_op_return(b);
    WhorlModule *module = NULL;
    WhorlFinishOptions options = {sizeof options, WHORL_ENV_VULKAN_1_2, none};
    assert_int_equal(whorl_builder_finish(b, &options, &module), WHORL_INVALID);
    assert_contains(first_message(*state), "needs SPIR-V 1.6 or the extension SPV_KHR_integer_dot_product");
    options.env = WHORL_ENV_VULKAN_1_3;
    assert_ok(*state, whorl_builder_finish(b, &options, &module));
    assert_int_equal(whorl_module_version(module), WHORL_SPIRV_VERSION(1, 6));
    whorl_module_free(module);
    finish(*state, b, WHORL_ENV_VULKAN_1_0);
    assert_contains(text, "OpCapability DotProductInput4x8BitPacked");
    assert_contains(text, "OpExtension \"SPV_KHR_integer_dot_product\"");
}

static void add_statements(WhorlBuilder *b, uint64_t *seed, int depth, bool in_loop, bool may_break);

static void add_switch(WhorlBuilder *b, uint64_t *seed, int depth, bool in_loop)
{
    whorl_switch(b, number(b, 0));
    for (uint64_t value = 0, count = next_random(seed) % 4, fallback = next_random(seed) % 4; value < count; value++) {
        if (value == fallback)
            whorl_default(b);
        whorl_case(b, value);
        add_statements(b, seed, depth, in_loop, true);
    }
    whorl_end_switch(b);
}

static void add_statements(WhorlBuilder *b, uint64_t *seed, int depth, bool in_loop, bool may_break)
{
    WhorlId condition = whorl_constant(b, whorl_op_type_bool(b), 1);
    for (uint64_t count = depth ? next_random(seed) % 3 : 0; count; count--) {
        uint64_t choice = next_random(seed);
        if (choice % 3 == 0) {
            add_switch(b, seed, depth - 1, in_loop);
        } else if (choice % 3 == 1) {
            whorl_if(b, condition);
            add_statements(b, seed, depth - 1, in_loop, may_break);
            if (choice & 8) {
                whorl_else(b);
                add_statements(b, seed, depth - 1, in_loop, may_break);
            }
            whorl_end_if(b);
        } else {
            whorl_loop(b);
            if (choice & 8)
                whorl_while(b, condition);
            add_statements(b, seed, depth - 1, true, true);
            whorl_end_loop(b);
        }
    }
    uint64_t ending = next_random(seed) % 6;
    if (ending == 0 && may_break)
        whorl_break(b);
    else if (ending == 1 && in_loop)
        whorl_continue(b);
    else if (ending == 2 || depth == 4)
        whorl_op_return(b);
}

static void random_constructs_are_valid(void **state)
{
    for (uint64_t round = 0, seed = 1; round < 300; round++) {
        WhorlBuilder *b = begin_shader(*state);
        add_statements(b, &seed, 4, false, false);
        finish(*state, b, WHORL_ENV_VULKAN_1_3);
    }
}

static void a_merge_block_that_nothing_reaches_ends_itself(void **state)
{
    WhorlBuilder *b = begin_shader(*state);
    whorl_loop(b);
    whorl_end_loop(b);
    assert_contains(finish(*state, b, WHORL_ENV_VULKAN_1_0), "OpUnreachable");
}

static void long_instructions_are_continued_or_refused(void **state)
{
    enum { COUNT = 140000 };
    WhorlId *parts = calloc(COUNT, sizeof *parts);
    WhorlBuilder *b = whorl_builder_new(*state);
    WhorlId u32 = whorl_op_type_int(b, 32, 0), late = whorl_new_id(b);
    for (size_t i = 0; i < COUNT; i++)
        parts[i] = i == COUNT - 1 ? late : number(b, 7);
    whorl_op_constant_composite(b, whorl_op_type_array(b, u32, number(b, COUNT)), parts, COUNT);
    whorl_next_result(b, late);
    whorl_op_constant_null(b, u32);
    whorl_op_memory_model(b, WhorlAddressingModelPhysical64, WhorlMemoryModelOpenCL);
    whorl_set_source(b, WhorlSourceLanguageOpenCL_C, 120, NULL, memset(parts, 'x', COUNT * sizeof *parts - 1));
    WhorlModule *module = NULL;
    assert_ok(*state, whorl_builder_finish(b, NULL, &module));
    size_t continued = 0, sources = 0, extensions = 0;
    for (const WhorlInst *inst = whorl_first_inst(module); inst; inst = whorl_next_inst(module, inst)) {
        continued += whorl_inst_opcode(inst) == WhorlOpConstantCompositeContinuedINTEL;
        sources += whorl_inst_opcode(inst) == WhorlOpSourceContinued;
        extensions += whorl_inst_opcode(inst) == WhorlOpExtension;
        assert_false(continued && whorl_inst_result(inst) == late);
    }
    assert_int_equal(continued, 2);
    assert_int_equal(sources, 2);
    assert_int_equal(extensions, 1);
    whorl_module_free(module);
    whorl_op_type_function(b, u32, parts, COUNT);
    expect_failure(*state, b, WHORL_TOO_LARGE, "OpTypeFunction would take 140003 words");
    free(parts);
}

static void a_misuse_is_an_error_that_stays(void **state)
{
    WhorlBuilder *b = begin_shader(*state);
    whorl_op_return(b);
    whorl_op_return(b);
    assert_int_equal(whorl_builder_status(b), WHORL_MISUSE);
    assert_contains(whorl_builder_error(b), "OpReturn must be in a block");
    assert_int_equal(whorl_op_type_void(b), 0);
    expect_failure(*state, b, WHORL_MISUSE, "OpReturn must be in a block");

    whorl_emit(b = begin_shader(*state), WhorlOpStore, 0, (const uint32_t[]){1}, 1);
    expect_failure(*state, b, WHORL_MISUSE, "OpStore: the operand Object is missing");
    whorl_op_copy_object(b = begin_shader(*state), 0, 1);
    expect_failure(*state, b, WHORL_MISUSE, "OpCopyObject: its type, 0, is no id");
    whorl_op_capability(b = begin_shader(*state), 999);
    expect_failure(*state, b, WHORL_MISUSE, "999 is no Capability");
    whorl_emit(b = begin_shader(*state), 70000, 0, NULL, 0);
    expect_failure(*state, b, WHORL_MISUSE, "70000 is no opcode");
    whorl_break(b = begin_shader(*state));
    expect_failure(*state, b, WHORL_MISUSE, "whorl_break must be in a loop or a switch");
    whorl_loop(b = begin_shader(*state));
    expect_failure(*state, b, WHORL_MISUSE, "has begun but not ended");
    whorl_next_result(b = begin_shader(*state), 1);
    expect_failure(*state, b, WHORL_MISUSE, "%1 is already defined, by OpTypeVoid");
    expect_failure(*state, begin_shader(*state), WHORL_MISUSE, "has no terminator");
    b = begin_shader(*state);
    whorl_op_branch(b, whorl_new_id(b));
    expect_failure(*state, b, WHORL_MISUSE, "which is never defined");
    b = begin_shader(*state);
    whorl_erase(b, whorl_node_of(b, whorl_current_block(b) - 1));
    whorl_op_return(b);
    expect_failure(*state, b, WHORL_MISUSE, "OpReturn must be in a block");
}

static void a_result_waits_through_annotations(void **state)
{
    WhorlBuilder *b = begin_shader(*state);
    whorl_op_return(b);
    WhorlId type = whorl_op_type_pointer(b, WhorlStorageClassPrivate, whorl_op_type_bool(b)), flag = whorl_new_id(b);
    whorl_next_result(b, flag);
    whorl_set_name(b, flag, WHORL_NO_MEMBER, "flag");
    whorl_set_linkage(b, flag, "flag", WhorlLinkageTypeExport);
    assert_int_equal(whorl_op_variable(b, type, WhorlStorageClassPrivate), flag);
    assert_contains(finish(*state, b, WHORL_ENV_DEFAULT), "OpDecorate %flag LinkageAttributes \"flag\" Export");
}

static const char library[] =
    "; whorl-format 1 bound 12\n"
    "OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450\n"
    "%1 = OpString \"old.c\"  OpSource GLSL 450 %1\n"
    "OpName %10 \"sum\"  OpName %9 \"x\"  OpMemberName %6 0 \"old\"\n"
    "OpDecorate %2 RelaxedPrecision  OpDecorate %2 NoContraction  %2 = OpDecorationGroup\n"
    "OpGroupDecorate %2 %10 %11\n"
    "OpDecorate %7 LinkageAttributes \"f\" Export\n"
    "%3 = OpTypeFloat 32  %4 = OpTypeFunction %3 %3  %5 = OpConstant %3 2  %6 = OpTypeStruct %3\n"
    "%7 = OpFunction %3 None %4  %9 = OpFunctionParameter %3  %8 = OpLabel\n"
    "OpLine %1 5 0\n"
    "%10 = OpFAdd %3 %9 %9\n"
    "%11 = OpFMul %3 %10 %10\n"
    "OpReturnValue %11  OpFunctionEnd\n";

static void instructions_are_replaced_and_erased(void **state)
{
    WhorlBuilder *b = load(*state, library);
    size_t count;
    assert_int_equal(whorl_float_constant(b, whorl_op_type_float(b, 32), 2), 5);
    whorl_insert_before(b, whorl_node_of(b, 10));
    WhorlId product = whorl_op_f_mul(b, 3, 9, 5);
    whorl_replace_uses(b, 10, product);
    whorl_move_annotations(b, 10, product);
    whorl_node_uses(b, 10, &count);
    assert_int_equal(count, 0);
    whorl_erase(b, whorl_node_of(b, 10));
    assert_null(whorl_node_of(b, 10));

    whorl_set_word(b, whorl_node_of(b, 11), 4, 5);
    whorl_set_word(b, whorl_node_of(b, 11), 4, product);
    whorl_node_uses(b, product, &count);
    assert_int_equal(count, 4);
    whorl_replace(b, whorl_node_of(b, 11), WhorlOpFSub, 3, (const WhorlId[]){product, 9}, 2);
    whorl_node_uses(b, product, &count);
    assert_int_equal(count, 3);
    finish(*state, b, WHORL_ENV_DEFAULT);
    assert_contains(text, "%sum = OpFMul %float %x %float_2");
    assert_contains(text, "OpFSub %float %sum %x");
    assert_null(strstr(text, "OpFAdd"));

    b = load(*state, library);
    for (WhorlNode *node = whorl_first_node(b); node; node = whorl_next_node(b, node)) {
        if (whorl_inst_opcode(whorl_node_inst(node)) == WhorlOpFunction)
            whorl_erase(b, node);
    }
    assert_null(strstr(finish(*state, b, WHORL_ENV_DEFAULT), "OpName"));

    b = load(*state, library);
    whorl_replace(b, whorl_node_of(b, 10), WhorlOpTypeBool, 0, NULL, 0);
    expect_failure(*state, b, WHORL_MISUSE, "OpTypeBool cannot stand where OpFAdd does");
}

static void annotations_are_replaced_and_removed(void **state)
{
    WhorlBuilder *b = load(*state, library);
    whorl_remove_decoration(b, 10, WHORL_NO_MEMBER, WhorlDecorationNoContraction);
    whorl_set_name(b, 6, 0, "new");
    whorl_set_name(b, 9, WHORL_NO_MEMBER, NULL);
    whorl_set_linkage(b, 7, "g", WhorlLinkageTypeExport);
    whorl_set_line(b, whorl_node_of(b, 10), "new.c", 9, 1);
    whorl_set_source(b, WhorlSourceLanguageHLSL, 600, "new.c", "text");
    WhorlModule *module = NULL;
    WhorlIndex *index = NULL;
    assert_ok(*state, whorl_builder_finish(b, NULL, &module));
    assert_ok(*state, whorl_index_new(*state, module, &index));
    const WhorlAnnotation *left = whorl_decorations_of(index, 10, WHORL_NO_MEMBER);
    assert_int_equal(whorl_annotation_kind(left), WhorlDecorationRelaxedPrecision);
    assert_null(whorl_next_annotation(left));
    assert_non_null(
        whorl_find_annotation(whorl_decorations_of(index, 11, WHORL_NO_MEMBER), WhorlDecorationNoContraction));
    assert_string_equal(whorl_name_of(index, 6, 0), "new");
    assert_string_equal(whorl_name_of(index, 9, WHORL_NO_MEMBER), "");
    assert_string_equal(whorl_linkage_of(index, 7, NULL), "g");
    assert_int_equal(whorl_source_line_of(index, whorl_definition(module, 10))->line, 9);
    assert_int_equal(whorl_source_line_of(index, whorl_definition(module, 11))->line, 5);
    whorl_index_free(index);
    whorl_module_free(module);
    assert_contains(finish(*state, b, WHORL_ENV_DEFAULT), "OpSource HLSL 600");
    assert_null(strstr(text, "OpSource GLSL"));
}

static void the_header_modes_and_source_are_edited(void **state)
{
    enum { GENERATOR = 2 };
    WhorlBuilder *b = begin_shader(*state);
    WhorlId function = whorl_inst_result(whorl_node_inst(whorl_cursor(b))) - 1;
    whorl_op_return(b);
    whorl_set_generator(b, 0x70001);
    whorl_set_source(b, WhorlSourceLanguageGLSL, 450, NULL, NULL);
    whorl_remove_source(b);
    whorl_remove_mode(b, function, WhorlExecutionModeLocalSize);
    assert_string_equal(whorl_builder_error(b), "");
    WhorlModule *module = NULL;
    size_t count;
    assert_ok(*state, whorl_builder_finish(b, NULL, &module));
    assert_int_equal(whorl_module_words(module, &count)[GENERATOR], 0x70001);
    whorl_module_free(module);
    finish(*state, b, WHORL_ENV_DEFAULT);
    assert_null(strstr(text, "OpSource"));
    assert_null(strstr(text, "OpExecutionMode"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_and_constants_are_made_once),
        cmocka_unit_test(a_type_may_recur_through_a_pointer),
        cmocka_unit_test(two_functions_may_be_open),
        cmocka_unit_test(requirements_follow_the_environment),
        cmocka_unit_test(random_constructs_are_valid),
        cmocka_unit_test(a_merge_block_that_nothing_reaches_ends_itself),
        cmocka_unit_test(long_instructions_are_continued_or_refused),
        cmocka_unit_test(a_misuse_is_an_error_that_stays),
        cmocka_unit_test(a_result_waits_through_annotations),
        cmocka_unit_test(instructions_are_replaced_and_erased),
        cmocka_unit_test(annotations_are_replaced_and_removed),
        cmocka_unit_test(the_header_modes_and_source_are_edited),
    };
    return cmocka_run_group_tests(tests, make_context, free_context);
}
