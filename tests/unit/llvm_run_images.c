/* Images through the library, and the conversion of their texels. */
#include "support.h"

#include <whorl/compile.h>

static const char shader[] = "OpCapability Shader\n"
                             "OpCapability ImageQuery\n"
                             "OpCapability StorageImageExtendedFormats\n"
                             "OpMemoryModel Logical GLSL450\n"
                             "OpEntryPoint GLCompute %main \"main\" %grid\n"
                             "OpExecutionMode %main LocalSize 1 1 1\n"
                             "OpDecorate %grid DescriptorSet 0\n"
                             "OpDecorate %grid Binding 0\n"
                             "%void = OpTypeVoid\n"
                             "%function = OpTypeFunction %void\n"
                             "%int = OpTypeInt 32 1\n"
                             "%pair = OpTypeVector %int 2\n"
                             "%image = OpTypeImage %int 2D 0 0 0 2 Rg32i\n"
                             "%pointer = OpTypePointer UniformConstant %image\n"
                             "%grid = OpVariable %pointer UniformConstant\n"
                             "%origin = OpConstantNull %pair\n"
                             "%main = OpFunction %void None %function\n"
                             "%start = OpLabel\n"
                             "%handle = OpLoad %image %grid\n"
                             "%size = OpImageQuerySize %pair %handle\n"
                             "OpImageWrite %handle %origin %size\n"
                             "OpReturn\n"
                             "OpFunctionEnd\n";

static void each_dispatch_has_its_own_size(void **state)
{
    (void)state;
    WhorlContext *context = whorl_context_new(NULL);
    WhorlModule *module = read_text(context, shader);
    WhorlKernel *kernel = NULL;
    assert_ok(context, whorl_kernel_compile(context, module, NULL, &kernel));
    assert_int_equal(whorl_kernel_parameter(kernel, 0)->kind, WHORL_PARAMETER_IMAGE);
    assert_string_equal(whorl_kernel_parameter(kernel, 0)->format, "rg32i");

    int32_t texels[12] = {0};
    WhorlBinding binding = {.data = texels, .size = sizeof texels};
    WhorlImage image = {.extent = {1, 2}};
    WhorlDispatch dispatch = {sizeof dispatch, {1}, 1, &binding, 1, .images = &image};
    assert_int_equal(whorl_dispatch(context, kernel, &dispatch), WHORL_MISUSE);
    dispatch.image_count = 1;
    for (; image.extent[0] <= 3; image.extent[0]++) {
        assert_ok(context, whorl_dispatch(context, kernel, &dispatch));
        assert_int_equal(texels[0], image.extent[0]);
        assert_int_equal(texels[1], 2);
    }
    assert_int_equal(whorl_dispatch(context, kernel, &dispatch), WHORL_MISUSE);
    image = (WhorlImage){.format = "r32i"};
    assert_int_equal(whorl_dispatch(context, kernel, &dispatch), WHORL_MISUSE);
    whorl_kernel_free(kernel);
    whorl_module_free(module);
    whorl_context_free(context);
}

static void every_format_keeps_zeros_and_ones(void **state)
{
    (void)state;
    WhorlContext *context = whorl_context_new(NULL);
    for (uint32_t i = 1; whorl_texel_format_name(i); i++) {
        const WhorlTexelFormat *format = whorl_texel_format(whorl_texel_format_name(i));
        double given[] = {1, 0, 1, 1}, back[4];
        char texel[16];
        WhorlArray array = {WHORL_F64, 1, {format->channels}, given, format->channels * sizeof *given};
        assert_ok(context, whorl_texels_from_array(context, &array, format->name, texel));
        assert_ok(context, whorl_texels_to_array(context, texel, format->name, &array, back));
        assert_memory_equal(back, given, array.size);
    }
    whorl_context_free(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_dispatch_has_its_own_size),
                                       cmocka_unit_test(every_format_keeps_zeros_and_ones)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
