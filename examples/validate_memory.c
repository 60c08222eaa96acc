/* Validates a module that is in memory, and reads the errors as data. Here it is assembly with one mistake; a binary's
 * words are read the same way. */
#include <stdio.h>
#include <whorl/convert.h>
#include <whorl/validate.h>

static const char shader[] = "OpCapability Shader\n"
                             "OpMemoryModel Logical GLSL450\n"
                             "OpEntryPoint GLCompute %main \"main\"\n"
                             "OpExecutionMode %main LocalSize 1 1 1\n"
                             "%void = OpTypeVoid  %f32 = OpTypeFloat 32  %u32 = OpTypeInt 32 0\n"
                             "%procedure = OpTypeFunction %void\n"
                             "%half = OpConstant %f32 0.5\n"
                             "%one = OpConstant %u32 1\n"
                             "%main = OpFunction %void None %procedure\n"
                             "%entry = OpLabel\n"
                             "%sum = OpFAdd %f32 %half %one\n"
                             "OpReturn\n"
                             "OpFunctionEnd\n";

int main(void)
{
    WhorlContext *context = whorl_context_new(NULL);
    if (!context)
        return 1;
    WhorlModule *module = NULL;
    WhorlReadOptions reading = {.size = sizeof reading, .env = WHORL_ENV_VULKAN_1_3, .borrow = true};
    WhorlValidateOptions validation = {.size = sizeof validation, .env = WHORL_ENV_VULKAN_1_3};
    WhorlStatus status = whorl_read(context, (WhorlInput){shader, sizeof shader - 1, "shader"}, &reading, &module);
    if (status == WHORL_OK)
        status = whorl_validate(context, module, &validation);

    puts(status == WHORL_OK ? "the module is valid" : "the module is not valid:");
    for (size_t i = 0; i < whorl_diagnostic_count(context); i++) {
        const WhorlDiagnostic *found = whorl_diagnostic(context, i);
        printf("%s:%u:%u: %s\n", found->file ? found->file : "", found->line, found->column, found->message);
    }
    whorl_module_free(module);
    whorl_context_free(context);
    return 0;
}
