/* <whorl/inspect.h> and <whorl/reflect.h> */
#include "support.h"

#include <whorl/inspect.h>
#include <whorl/reflect.h>

static const char annotated[] = "; whorl-format 1 bound 10\n"
                                "OpCapability Shader  OpCapability Linkage  OpCapability Int64\n"
                                "OpMemoryModel Logical GLSL450\n"
                                "%1 = OpString \"f.c\"\n"
                                "OpMemberName %4 1 \"second\"\n"
                                "OpDecorate %2 Offset 8\n"
                                "%2 = OpDecorationGroup\n"
                                "OpGroupMemberDecorate %2 %4 1\n"
                                "OpDecorate %7 LinkageAttributes \"f\" Export\n"
                                "%3 = OpTypeInt 64 0  %4 = OpTypeStruct %3 %3  %5 = OpTypeFunction %3\n"
                                "%6 = OpConstant %3 0x100000002\n"
                                "%7 = OpFunction %3 None %5  %8 = OpLabel\n"
                                "OpLine %1 12 3\n"
                                "%9 = OpBitReverse %3 %6\n"
                                "OpReturnValue %9  OpFunctionEnd\n";

static WhorlIndex *index_of(WhorlContext *context, const WhorlModule *module)
{
    WhorlIndex *index = NULL;
    assert_ok(context, whorl_index_new(context, module, &index));
    return index;
}

static void operands_have_kinds_and_values(void **state)
{
    WhorlModule *module = read_text(*state, annotated);
    static const WhorlKind kinds[] = {WhorlKindIdResultType, WhorlKindIdResult, WhorlKindLiteralContextDependentNumber};
    static const uint64_t values[] = {3, 6, 0x100000002};
    size_t count = 0;
    for (WhorlOperand operand = {0}; whorl_next_operand(module, whorl_definition(module, 6), &operand); count++) {
        assert_int_equal(operand.kind, kinds[count]);
        assert_int_equal(operand.value, values[count]);
    }
    assert_int_equal(count, 3);
    WhorlOperand string = {.index = 1, .count = 1};
    assert_true(whorl_next_operand(module, whorl_definition(module, 1), &string));
    assert_string_equal(string.string, "f.c");
    count = 0;
    for (const WhorlInst *inst = whorl_first_inst(module); inst; inst = whorl_next_inst(module, inst))
        count++;
    assert_int_equal(count, 20);
    assert_null(whorl_definition(module, 4000000000u));
    whorl_module_free(module);
}

static void ids_have_types_and_constants_values(void **state)
{
    WhorlModule *module = read_text(*state, annotated);
    uint64_t bits = 0;
    assert_int_equal(whorl_module_bound(module), 10);
    assert_int_equal(whorl_type_of(module, 9), 3);
    assert_int_equal(whorl_type_of(module, 3), 0);
    assert_int_equal(whorl_inst_type(whorl_definition(module, 6)), 3);
    assert_true(whorl_constant_value(module, 6, &bits));
    assert_int_equal(bits, 0x100000002);
    assert_false(whorl_constant_value(module, 9, &bits));
    whorl_module_free(module);
}

static void an_id_has_annotations_a_line_and_requirements(void **state)
{
    WhorlModule *module = read_text(*state, annotated);
    WhorlIndex *index = index_of(*state, module);
    size_t count;
    uint32_t type, word;
    assert_string_equal(whorl_name_of(index, 4, 1), "second");
    assert_string_equal(whorl_name_of(index, 4, WHORL_NO_MEMBER), "");
    assert_null(whorl_decorations_of(index, 4, 0));
    const WhorlAnnotation *offset = whorl_find_annotation(whorl_decorations_of(index, 4, 1), WhorlDecorationOffset);
    assert_int_equal(whorl_annotation_operands(offset, &count)[0], 8);
    assert_int_equal(whorl_inst_opcode(whorl_annotation_inst(offset)), WhorlOpDecorate);
    assert_string_equal(whorl_linkage_of(index, 7, &type), "f");
    assert_int_equal(type, WhorlLinkageTypeExport);

    const WhorlInst *reverse = whorl_use_at(index, 6, 0, &word);
    assert_ptr_equal(reverse, whorl_definition(module, 9));
    assert_int_equal(word, 3);
    assert_null(whorl_use_at(index, 6, 1, NULL));
    assert_int_equal(whorl_source_line_of(index, reverse)->line, 12);
    assert_string_equal(whorl_source_line_of(index, reverse)->file, "f.c");
    assert_null(whorl_source_line_of(index, whorl_definition(module, 8)));

    WhorlRequirement needs[2];
    assert_ok(*state, whorl_requirements_of(*state, index, reverse, needs, 2, &count));
    assert_int_equal(count, 1);
    assert_int_equal(needs[0].capability_count, 2);
    assert_int_equal(needs[0].capabilities[1], WhorlCapabilityBitInstructions);
    assert_ok(*state, whorl_requirements_of(*state, index, whorl_definition(module, 3), needs, 2, &count));
    assert_int_equal(needs[0].capabilities[0], WhorlCapabilityInt64);
    whorl_index_free(index);
    whorl_module_free(module);
}

static void functions_have_blocks_and_edges(void **state)
{
    WhorlModule *module = read_text(*state, sample_shader());
    WhorlIndex *index = index_of(*state, module);
    const WhorlEntryPoint *entry = whorl_entry_point_at(index, 0);
    assert_string_equal(entry->name, "main");
    assert_null(whorl_entry_point_at(index, 1));
    assert_int_equal(whorl_annotation_kind(whorl_modes_of(index, entry->function)), WhorlExecutionModeLocalSize);
    assert_int_equal(whorl_function_at(index, 0)->parameter_count, 1);
    const WhorlFunction *function = whorl_function_by_id(index, entry->function);
    assert_int_equal(function->block_count, 4);
    const WhorlBlock *header = function->blocks[1];
    assert_int_equal(whorl_inst_opcode(header->merge), WhorlOpLoopMerge);
    assert_int_equal(header->predecessor_count, 2);
    assert_int_equal(header->successors[1], 3);
    whorl_index_free(index);
    whorl_module_free(module);
}

static void a_reflection_outlives_its_module(void **state)
{
    enum { COMPUTE_STAGE = 0x20 };
    WhorlModule *module = read_text(*state, sample_shader());
    WhorlReflection *r = NULL;
    assert_ok(*state, whorl_reflect(*state, module, &r));
    whorl_module_free(module);
    assert_int_equal(r->entry_points[0]->workgroup_size[0], 4);
    assert_int_equal(r->entry_points[0]->inputs[0]->built_in, WhorlBuiltInGlobalInvocationId);
    assert_int_equal(r->resource_count, 1);
    assert_string_equal(r->resources[0]->name, "data");
    assert_int_equal(r->resources[0]->descriptor_type, WHORL_DESCRIPTOR_STORAGE_BUFFER);
    assert_int_equal(r->resources[0]->stages, COMPUTE_STAGE);
    assert_int_equal(r->resources[0]->structure->members[0]->array_stride, 4);
    assert_string_equal(r->spec_constants[0]->default_text, "1");
    whorl_reflection_free(r);
}

static void a_pipeline_has_each_binding_once(void **state)
{
    WhorlModule *module = read_text(*state, sample_shader());
    WhorlReflection *r = NULL;
    assert_ok(*state, whorl_reflect_pipeline(*state, (const WhorlModule *const[]){module, module}, 2, &r));
    whorl_module_free(module);
    assert_int_equal(r->entry_point_count, 2);
    assert_int_equal(r->entry_points[1]->module, 1);
    assert_int_equal(r->resource_count, 1);
    const WhorlTypeInfo *array = r->resources[0]->type_info->structure->members[0]->type_info;
    assert_int_equal(array->opcode, WhorlOpTypeRuntimeArray);
    assert_int_equal(array->element->width, 32);
    enum { VK_FORMAT_R32G32B32_UINT = 104 };
    assert_int_equal(r->entry_points[0]->inputs[0]->format, VK_FORMAT_R32G32B32_UINT);
    whorl_reflection_free(r);
}

static void a_resource_moves_by_its_words(void **state)
{
    WhorlModule *module = read_text(*state, sample_shader()), *moved = NULL;
    WhorlReflection *before = NULL, *after = NULL;
    assert_ok(*state, whorl_reflect(*state, module, &before));
    assert_int_equal(before->entry_points[0]->inputs[0]->binding_word, WHORL_ABSENT);
    size_t count;
    const uint32_t *words = whorl_module_words(module, &count);
    uint32_t *copy = memcpy(test_malloc(count * sizeof *copy), words, count * sizeof *copy);
    copy[before->resources[0]->set_word] = 2;
    copy[before->resources[0]->binding_word] = 5;
    assert_ok(*state, whorl_read(*state, (WhorlInput){copy, count * sizeof *copy}, NULL, &moved));
    assert_ok(*state, whorl_reflect(*state, moved, &after));
    assert_int_equal(after->resources[0]->set, 2);
    assert_int_equal(after->resources[0]->binding, 5);
    test_free(copy);
    whorl_reflection_free(after);
    whorl_reflection_free(before);
    whorl_module_free(moved);
    whorl_module_free(module);
}

static void a_set_from_a_group_has_no_word(void **state)
{
    WhorlModule *module = read_text(*state, "OpCapability Shader  OpMemoryModel Logical GLSL450\n"
                                            "OpDecorate %group DescriptorSet 3  %group = OpDecorationGroup\n"
                                            "OpGroupDecorate %group %v  OpDecorate %v Binding 7\n"
                                            "%sampler = OpTypeSampler  %p = OpTypePointer UniformConstant %sampler\n"
                                            "%v = OpVariable %p UniformConstant\n");
    WhorlReflection *r = NULL;
    assert_ok(*state, whorl_reflect(*state, module, &r));
    size_t count;
    assert_int_equal(whorl_module_words(module, &count)[r->resources[0]->binding_word], 7);
    assert_int_equal(r->resources[0]->set, 3);
    assert_int_equal(r->resources[0]->set_word, WHORL_ABSENT);
    whorl_reflection_free(r);
    whorl_module_free(module);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operands_have_kinds_and_values),
        cmocka_unit_test(ids_have_types_and_constants_values),
        cmocka_unit_test(an_id_has_annotations_a_line_and_requirements),
        cmocka_unit_test(functions_have_blocks_and_edges),
        cmocka_unit_test(a_reflection_outlives_its_module),
        cmocka_unit_test(a_pipeline_has_each_binding_once),
        cmocka_unit_test(a_resource_moves_by_its_words),
        cmocka_unit_test(a_set_from_a_group_has_no_word),
    };
    return cmocka_run_group_tests(tests, make_context, free_context);
}
