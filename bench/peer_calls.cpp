/* The jobs of calls.c that the libraries of SPIRV-Tools and SPIRV-Cross can do. bench.py compiles it. */
#include "timing.h"

#include <spirv-tools/optimizer.hpp>
#include <spirv_cross/spirv_cross_c.h>

static const spv_target_env env = SPV_ENV_UNIVERSAL_1_3;
static const spv_context tools = spvContextCreate(env);
static Binary binary;

static void read_only()
{
    check(spvBinaryParse(tools, nullptr, binary.words, binary.count, nullptr, nullptr, nullptr) == SPV_SUCCESS);
}

static void validate()
{
    check(spvValidateBinary(tools, binary.words, binary.count, nullptr) == SPV_SUCCESS);
}

static void reflect()
{
    spvc_context context;
    spvc_parsed_ir parsed;
    spvc_compiler compiler;
    spvc_resources resources;
    check(!spvc_context_create(&context) && !spvc_context_parse_spirv(context, binary.words, binary.count, &parsed) &&
          !spvc_context_create_compiler(context, SPVC_BACKEND_NONE, parsed, SPVC_CAPTURE_MODE_TAKE_OWNERSHIP,
                                        &compiler) &&
          !spvc_compiler_create_shader_resources(compiler, &resources));
    spvc_context_destroy(context);
}

static void optimize()
{
    std::vector<uint32_t> optimized;
    check(spvtools::Optimizer(env).RegisterPerformancePasses().Run(binary.words, binary.count, &optimized));
}

int main(int count, char **arguments)
{
    static const Call calls[] = {
        {"read", read_only}, {"validate", validate}, {"reflect", reflect}, {"optimize", optimize}, {}};
    check(count == 3);
    binary = load_binary(arguments[2]);
    return time_call(calls, arguments[1]);
}
