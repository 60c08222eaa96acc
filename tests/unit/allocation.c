/* Each call of libwhorl that takes memory, when there is none. device.c has those that need a driver, and
 * llvm_allocation.c those that need a kernel. */
#include "allocation.h"

#include <whorl/assembly.h>
#include <whorl/build.h>
#include <whorl/emit.h>
#include <whorl/inspect.h>
#include <whorl/optimize.h>
#include <whorl/passes.h>
#include <whorl/reflect.h>
#include <whorl/run.h>
#include <whorl/validate.h>

static WhorlModule *shader, *unstructured;
static WhorlBuffer *binary, *mlir, *npy;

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

static WhorlStatus finish(WhorlBuilder *b, WhorlModule **made)
{
    WhorlStatus status = whorl_builder_finish(b, NULL, made);
    whorl_builder_free(b);
    return status;
}

static void add_constructs(WhorlBuilder *b, WhorlId condition, WhorlId selector)
{
    whorl_loop(b);
    whorl_while(b, condition);
    whorl_if(b, condition);
    whorl_break(b);
    whorl_else(b);
    whorl_switch(b, selector);
    whorl_case(b, 1);
    whorl_continue(b);
    whorl_default(b);
    whorl_end_switch(b);
    whorl_end_if(b);
    whorl_continuing(b);
    whorl_end_loop(b);
}

static WhorlStatus build(WhorlContext *context, WhorlModule **made)
{
    WhorlBuilder *b = whorl_builder_new(context);
    whorl_op_memory_model(b, WhorlAddressingModelLogical, WhorlMemoryModelGLSL450);
    whorl_set_source(b, WhorlSourceLanguageGLSL, 450, "main.comp", "void main() {}");
    WhorlId nothing = whorl_op_type_void(b), f32 = whorl_op_type_float(b, 32), truth = whorl_new_id(b);
    WhorlId function = whorl_op_function(b, nothing, 0, whorl_op_type_function(b, nothing, NULL, 0));
    whorl_op_entry_point(b, WhorlExecutionModelGLCompute, function, "main", NULL, 0);
    whorl_set_mode(b, function, WhorlExecutionModeLocalSize, (const uint32_t[]){1, 1, 1}, 3);
    whorl_block(b, whorl_new_id(b));
    add_constructs(b, truth, whorl_constant(b, whorl_op_type_int(b, 32, 0), 1));
    whorl_glsl_sqrt(b, f32, whorl_float_constant(b, f32, 2));
    whorl_op_return(b);
    WhorlId boolean = whorl_op_type_bool(b);
    whorl_next_result(b, truth);
    whorl_op_constant_true(b, boolean);
    return finish(b, made);
}

static WhorlNode *find_node(WhorlBuilder *b, uint32_t opcode)
{
    WhorlNode *node = whorl_first_node(b);
    while (node && whorl_inst_opcode(whorl_node_inst(node)) != opcode)
        node = whorl_next_node(b, node);
    return node;
}

static WhorlId result_of(const WhorlNode *node)
{
    return node ? whorl_inst_result(whorl_node_inst(node)) : 0;
}

static WhorlStatus edit(WhorlContext *context, WhorlModule **made)
{
    WhorlBuilder *b = whorl_builder_from_module(context, shader);
    WhorlNode *product = find_node(b, WhorlOpFMul);
    WhorlId f32 = whorl_op_type_float(b, 32), two = whorl_float_constant(b, f32, 2), old = result_of(product);
    whorl_set_name(b, old, WHORL_NO_MEMBER, "half");
    whorl_set_decoration(b, old, WHORL_NO_MEMBER, WhorlDecorationNoContraction, NULL, 0);
    whorl_set_linkage(b, result_of(find_node(b, WhorlOpFunction)), "halve", WhorlLinkageTypeExport);
    whorl_insert_before(b, product);
    WhorlId quotient = whorl_op_f_div(b, f32, two, two);
    whorl_replace_uses(b, old, quotient);
    whorl_move_annotations(b, old, quotient);
    whorl_erase(b, product);

    size_t use_count;
    whorl_node_uses(b, quotient, &use_count);
    whorl_replace(b, whorl_node_of(b, quotient), WhorlOpFSub, f32, (const WhorlId[]){two, two}, 2);
    whorl_set_word(b, whorl_node_of(b, quotient), 3, whorl_float_constant(b, f32, 3));
    whorl_set_line(b, whorl_node_of(b, quotient), "main.comp", 1, 1);
    whorl_remove_decoration(b, quotient, WHORL_NO_MEMBER, WhorlDecorationNoContraction);
    whorl_remove_source(b);
    return finish(b, made);
}

static WhorlStatus write_to_buffer(WhorlContext *context)
{
    WhorlBuffer *buffer = whorl_buffer_new(context);
    WhorlStatus status =
        buffer ? whorl_write(context, shader, WHORL_FORM_BINARY, whorl_buffer_sink(buffer)) : WHORL_NO_MEMORY;
    whorl_buffer_free(buffer);
    return status == WHORL_SINK_FAILED ? WHORL_NO_MEMORY : status;
}

static WhorlId first_buffer(void)
{
    enum { STORAGE_CLASS = 3 };
    size_t count;
    const WhorlInst *inst = whorl_first_inst(shader);
    while (whorl_inst_opcode(inst) != WhorlOpVariable ||
           whorl_inst_words(inst, &count)[STORAGE_CLASS] != WhorlStorageClassStorageBuffer)
        inst = whorl_next_inst(shader, inst);
    return whorl_inst_result(inst);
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

static WhorlStatus fit_npy(WhorlContext *context)
{
    static const char file[] = "\x93NUMPY\1\0\x1f\0{'descr': '>i8', 'shape': (1,)}\0\0\0\0\0\0\0\7";
    WhorlBuffer *storage = whorl_buffer_new(context);
    WhorlStatus status = storage ? whorl_npy_read_for(context, (WhorlInput){file, sizeof file - 1}, shader,
                                                      first_buffer(), storage, &(WhorlArray){0})
                                 : WHORL_NO_MEMORY;
    whorl_buffer_free(storage);
    return status;
}

/* clang-format off */
#define EACH_CALL(CALL)                                                                                                \
    CALL(read_binary, whorl_read(context, buffer_input(binary), NULL, made))                                           \
    CALL(read_hex, whorl_read(context, text_input("07230203 10000 0 1 0"), NULL, made))                                \
    CALL(read_assembly, whorl_read(context, text_input(sample_shader()), NULL, made))                                  \
    CALL(read_mlir, whorl_read(context, buffer_input(mlir), NULL, made))                                               \
    CALL(write_assembly, whorl_write(context, shader, WHORL_FORM_ASSEMBLY, nowhere))                                   \
    CALL(write_mlir, whorl_write(context, shader, WHORL_FORM_MLIR, nowhere))                                           \
    CALL(write_bitcode, whorl_write(context, shader, WHORL_FORM_LLVM_BITCODE, nowhere))                                \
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
    CALL(optimize, whorl_optimize(context, shader, NULL, made)) \
    CALL(strip_nonsemantic, whorl_strip_nonsemantic(context, shader, made)) \
    CALL(freeze, whorl_freeze_spec_constants(context, shader, made)) \
    CALL(set_defaults, whorl_set_spec_defaults(context, shader, &(WhorlSpecValue){0, "2"}, 1, made)) \
    CALL(trim, whorl_trim_capabilities(context, shader, made)) \
    CALL(diff, whorl_write_diff(context, shader, unstructured, nowhere, &(bool){0})) \
    CALL(compact, whorl_compact_ids(context, shader, made))                                                            \
    CALL(specialize, whorl_specialize(context, shader, &(WhorlSpecValue){0, "2"}, 1, made))                            \
    CALL(keep_entry, whorl_keep_entry_point(context, shader, "main", made))                                            \
    CALL(structurize, whorl_structurize(context, unstructured, made))                                                  \
    CALL(link_one, whorl_link(context, (const WhorlModule *const[]){shader}, 1, NULL, made))                           \
    CALL(info, whorl_write_info(context, shader, true, nowhere))                                                       \
    CALL(pipeline, whorl_write_pipeline_info(context, (const WhorlModule *const[]){shader, shader}, 2, true, nowhere)) \
    CALL(flow_graph, whorl_write_flow_graph(context, shader, NULL, nowhere))                                           \
    CALL(call_graph, whorl_write_call_graph(context, shader, nowhere))                                                 \
    CALL(index_and_requirements, inspect(context))                                                                     \
    CALL(reflection, reflect(context))                                                                                 \
    CALL(building, build(context, made))                                                                               \
    CALL(editing, edit(context, made))                                                                                 \
    CALL(buffer, write_to_buffer(context))                                                                             \
    CALL(own_error, whorl_render_error(context, "file", "message", WHORL_DIAGNOSTICS_JSON, nowhere))                   \
    CALL(pool, make_pool(context))                                                                                     \
    CALL(print_buffer, whorl_print_buffer(context, shader, first_buffer(), NULL, 0,                                    \
        (WhorlInput){numbers, sizeof numbers}, nowhere))                                                               \
    CALL(read_npy, whorl_npy_read(context, buffer_input(npy), &(WhorlArray){0}))                                       \
    CALL(write_npy, whorl_npy_write(context, &array, nowhere))                                                         \
    CALL(fit, fit_npy(context))                                                                                        \
    CALL(write_npy_back, whorl_npy_write_back(context, &(WhorlArray){WHORL_U8, 0, {0}, "", 1},                         \
        buffer_input(npy), nowhere))                                                                                   \
    CALL(spec_values, whorl_parse_spec_values(context, shader, &(WhorlSpecValue){0, "2"}, 1, true,                     \
        &(WhorlSpecBits){0}))                                                                                          \
    CALL(write_header, whorl_write_header(context, shader, "code", nowhere))                                           \
    CALL(own_warning, whorl_render_warning(context, "file", "message", WHORL_DIAGNOSTICS_COLOR, nowhere))              \
    CALL(parse_numbers, whorl_parse_numbers(context, WHORL_F32, "1,2.5", nowhere))                                     \
    CALL(print_numbers, whorl_print_numbers(context, &array, nowhere))
/* clang-format on */

EACH_CALL(DEFINE_ALLOCATION_TEST)

static int make_inputs(void **state)
{
    WhorlContext *context = *state = whorl_context_new(NULL);
    shader = read_text(context, sample_shader());
    unstructured = read_text(context, unstructured_text);
    binary = whorl_buffer_new(context);
    mlir = whorl_buffer_new(context);
    npy = whorl_buffer_new(context);
    return whorl_npy_write(context, &array, whorl_buffer_sink(npy)) ||
           whorl_write(context, shader, WHORL_FORM_BINARY, whorl_buffer_sink(binary)) ||
           whorl_write(context, shader, WHORL_FORM_MLIR, whorl_buffer_sink(mlir));
}

static int free_inputs(void **state)
{
    whorl_module_free(shader);
    whorl_module_free(unstructured);
    whorl_buffer_free(binary);
    whorl_buffer_free(mlir);
    whorl_buffer_free(npy);
    return free_context(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {EACH_CALL(LIST_ALLOCATION_TEST)};
    return cmocka_run_group_tests(tests, make_inputs, free_inputs);
}
