/* <whorl/grammar.h> */
#include "support.h"

#include <whorl/grammar.h>

static void every_name_and_value_leads_back_to_its_entry(void **state)
{
    (void)state;
    size_t count = 0;
    for (size_t number = 0; number < whorl_kind_count(); number++) {
        WhorlKind kind = (WhorlKind)number;
        const WhorlEntry *entry;
        for (size_t i = 0; (entry = whorl_entry_at(kind, i)); i++, count++) {
            assert_int_equal(whorl_entry_kind(entry), kind);
            assert_ptr_equal(whorl_entry_by_name(kind, whorl_entry_name(entry)), entry);
            assert_ptr_equal(whorl_entry_by_value(kind, whorl_entry_value(entry)), entry);
            for (size_t alias = 0; whorl_entry_alias(entry, alias); alias++)
                assert_ptr_equal(whorl_entry_by_name(kind, whorl_entry_alias(entry, alias)), entry);
        }
        if (whorl_set_import(kind))
            assert_int_equal(whorl_set_from_import(whorl_set_import(kind)), kind);
    }
    assert_true(count > 2000);
    assert_null(whorl_entry_by_name(WhorlKindOp, "OpNothing"));
    assert_null(whorl_entry_at((WhorlKind)9999, 0));
    assert_int_equal(whorl_set_from_import("NonSemantic.Unheard"), WhorlKindNone);
}

static void an_entry_says_what_enables_it(void **state)
{
    (void)state;
    const WhorlEntry *dot = whorl_entry_by_name(WhorlKindOp, "OpSDotKHR");
    assert_int_equal(whorl_entry_value(dot), WhorlOpSDot);
    assert_int_equal(whorl_entry_min_version(dot), WHORL_SPIRV_VERSION(1, 6));
    assert_int_equal(whorl_entry_value(whorl_entry_capability(dot, 0)), WhorlCapabilityDotProduct);
    assert_null(whorl_entry_capability(dot, 1));
    const WhorlEntry *extension = whorl_entry_extension(dot, 0);
    assert_string_equal(whorl_entry_name(extension), "SPV_KHR_integer_dot_product");
    assert_string_equal(whorl_entry_name(whorl_entry_capability(extension, 3)), "DotProduct");
    assert_int_equal(whorl_entry_max_version(whorl_entry_by_name(WhorlKindDecoration, "BufferBlock")),
                     WHORL_SPIRV_VERSION(1, 3));
    assert_true(whorl_capability_implies(WhorlCapabilityGeometryPointSize, WhorlCapabilityMatrix));
    assert_false(whorl_capability_implies(WhorlCapabilityShader, WhorlCapabilityGeometry));
}

static void environments_differ_in_what_they_allow(void **state)
{
    (void)state;
    assert_int_equal(whorl_env_spirv_version(WHORL_ENV_VULKAN_1_2), WHORL_SPIRV_VERSION(1, 5));
    assert_true(whorl_name_allowed(WhorlKindCapability, "Shader", WHORL_ENV_VULKAN_1_0));
    assert_false(whorl_name_allowed(WhorlKindCapability, "Shader", WHORL_ENV_OPENCL_2_0));
    assert_false(whorl_name_allowed(WhorlKindStorageClass, "Generic", WHORL_ENV_OPENCL_1_2));
    assert_true(whorl_name_allowed(WhorlKindStorageClass, "Generic", WHORL_ENV_OPENCL_2_0));
    assert_false(whorl_name_allowed(WhorlKindOp, "OpGroupNonUniformElect", WHORL_ENV_VULKAN_1_0));
    assert_true(whorl_name_allowed(WhorlKindOp, "OpGroupNonUniformElect", WHORL_ENV_VULKAN_1_1));
    assert_false(whorl_name_allowed(WhorlKindExtension, "SPV_KHR_ray_query", WHORL_ENV_VULKAN_1_0));
    assert_true(whorl_name_allowed(WhorlKindOp, "OpRayQueryProceedKHR", WHORL_ENV_VULKAN_1_2));
    assert_false(whorl_name_allowed(WhorlKindOp, "OpCopyLogical", WHORL_ENV_SPIRV_1_3));

    WhorlEnabler enabler;
    const WhorlEntry *wide = whorl_entry_by_value(WhorlKindCapability, WhorlCapabilityFloat64);
    assert_true(whorl_entry_enabler(wide, WHORL_ENV_VULKAN_1_0, 0, &enabler));
    assert_int_equal(enabler.type, WHORL_BY_FEATURE);
    assert_string_equal(enabler.name, "shaderFloat64");
    assert_false(whorl_entry_enabler(wide, WHORL_ENV_VULKAN_1_0, 1, &enabler));
}

static void values_are_spelt_out_and_read_back(void **state)
{
    (void)state;
    char text[32];
    uint32_t value = 0;
    assert_int_equal(whorl_format_value(WhorlKindMemoryAccess, 3, text, sizeof text), 16);
    assert_string_equal(text, "Volatile|Aligned");
    assert_true(whorl_parse_value(WhorlKindMemoryAccess, text, &value));
    assert_int_equal(value, 3);
    assert_int_equal(whorl_format_value(WhorlKindMemoryAccess, 3, text, 5), 16);
    assert_string_equal(text, "Vola");
    assert_int_equal(whorl_format_value(WhorlKindMemoryAccess, 0x80000001, text, sizeof text), 0);
    assert_false(whorl_parse_value(WhorlKindMemoryAccess, "Volatile|", &value));
    assert_false(whorl_parse_value(WhorlKindStorageClass, "Input|Output", &value));

    whorl_built_in_link_name(WhorlBuiltInPosition, text, sizeof text);
    assert_string_equal(text, "__spirv_BuiltInPosition");
    assert_int_equal(whorl_entry_value(whorl_built_in_from_link_name(text)), WhorlBuiltInPosition);
    assert_null(whorl_built_in_from_link_name("Position"));
}

static void opcodes_have_traits(void **state)
{
    (void)state;
    assert_int_equal(whorl_opcode_traits(WhorlOpTypeInt), WHORL_HAS_RESULT | WHORL_IS_TYPE);
    assert_int_equal(whorl_opcode_traits(WhorlOpAtomicIAdd), WHORL_HAS_RESULT | WHORL_HAS_TYPE | WHORL_IS_ATOMIC);
    assert_int_equal(whorl_opcode_traits(WhorlOpSwitch), WHORL_IS_TERMINATOR | WHORL_IS_BRANCH);
    assert_string_equal(whorl_opcode_class(WhorlOpFAdd), "Arithmetic");
    assert_null(whorl_opcode_class(9));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_name_and_value_leads_back_to_its_entry),
        cmocka_unit_test(an_entry_says_what_enables_it),
        cmocka_unit_test(environments_differ_in_what_they_allow),
        cmocka_unit_test(values_are_spelt_out_and_read_back),
        cmocka_unit_test(opcodes_have_traits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
