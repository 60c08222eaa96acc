/* Values as people type them: for a specialization constant of each type, and as a list of numbers for a buffer. */
#include "tokens.h"

#include <whorl/passes.h>
#include <whorl/run.h>

enum { CONSTANTS = 8 };
static const char constants[] =
    "OpCapability Shader  OpCapability Linkage  OpCapability Int8  OpCapability Int64\n"
    "OpCapability Float16  OpCapability Float64  OpMemoryModel Logical GLSL450\n"
    "OpDecorate %a SpecId 0  OpDecorate %b SpecId 1  OpDecorate %c SpecId 2  OpDecorate %d SpecId 3\n"
    "OpDecorate %e SpecId 4  OpDecorate %f SpecId 5  OpDecorate %g SpecId 6  OpDecorate %h SpecId 7\n"
    "%bool = OpTypeBool  %i8 = OpTypeInt 8 1  %u32 = OpTypeInt 32 0  %i32 = OpTypeInt 32 1  %i64 = OpTypeInt 64 1\n"
    "%f16 = OpTypeFloat 16  %f32 = OpTypeFloat 32  %f64 = OpTypeFloat 64\n"
    "%a = OpSpecConstantTrue %bool  %b = OpSpecConstant %i8 1  %c = OpSpecConstant %u32 1  %d = OpSpecConstant %i32 1\n"
    "%e = OpSpecConstant %i64 1  %f = OpSpecConstant %f16 1  %g = OpSpecConstant %f32 1  %h = OpSpecConstant %f64 1\n"
    "%quotient = OpSpecConstantOp %i32 SDiv %c %d  %shifted = OpSpecConstantOp %i64 ShiftLeftLogical %e %c\n";

static void specialize(WhorlContext *context, const WhorlModule *module, WhorlSpecValue value)
{
    WhorlSpecBits bits;
    WhorlModule *by_text = NULL, *by_bits = NULL;
    outcome(context, whorl_parse_spec_values(context, module, &value, 1, true, &bits));
    bool is_value = outcome(context, whorl_parse_spec_values(context, module, &value, 1, false, &bits));
    promise(context, outcome(context, whorl_specialize(context, module, &value, 1, &by_text)) == is_value,
            "compiling and specializing take the same texts");
    if (!is_value)
        return;
    value = (WhorlSpecValue){value.spec_id, .bits = bits.bits};
    promise(context, whorl_specialize(context, module, &value, 1, &by_bits) == WHORL_OK && same_words(by_text, by_bits),
            "a text and its bits give the same module");
    promise(context, whorl_validate(context, by_text, NULL) == WHORL_OK, "a specialized module is valid");
    whorl_module_free(by_bits);
    whorl_module_free(by_text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static WhorlModule *module;
    WhorlContext *context = whorl_context_new(NULL);
    if (!module)
        module = read_fixed(context, constants);
    char *text = strndup((const char *)data, size);
    for (uint32_t id = 0; id < CONSTANTS; id++)
        specialize(context, module, (WhorlSpecValue){id, text});
    for (WhorlScalar scalar = WHORL_I8; whorl_scalar_name(scalar); scalar++)
        outcome(context, whorl_parse_numbers(context, scalar, text, NO_OUTPUT));
    free(text);
    whorl_context_free(context);
    return 0;
}
