/* What the unit tests share. After `cmocka_run_group_tests(tests, make_context, free_context)`, each
 * test's `*state` is a context. */
#ifndef WHORL_TESTS_SUPPORT_H
#define WHORL_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <whorl/convert.h>

#include <cmocka.h>

static inline int make_context(void **state)
{
    return (*state = whorl_context_new(NULL)) ? 0 : -1;
}

static inline int free_context(void **state)
{
    whorl_context_free(*state);
    return 0;
}

static inline WhorlInput text_input(const char *text)
{
    return (WhorlInput){text, strlen(text), "test"};
}

static inline WhorlInput buffer_input(const WhorlBuffer *buffer)
{
    return (WhorlInput){whorl_buffer_data(buffer), whorl_buffer_size(buffer), "buffer"};
}

static inline const char *first_message(const WhorlContext *context)
{
    return whorl_diagnostic_count(context) ? whorl_diagnostic(context, 0)->message : "";
}

#define assert_ok(context, status)                                                                                     \
    do {                                                                                                               \
        if ((status) != WHORL_OK)                                                                                      \
            fail_msg("%s", first_message(context));                                                                    \
    } while (0)

#define assert_contains(text, part)                                                                                    \
    do {                                                                                                               \
        if (!strstr(text, part))                                                                                       \
            fail_msg("'%s' is not in:\n%s", part, (const char *)(text));                                               \
    } while (0)

static inline WhorlModule *read_text(WhorlContext *context, const char *text)
{
    WhorlModule *module = NULL;
    assert_ok(context, whorl_read(context, text_input(text), NULL, &module));
    return module;
}

/* Two sinks' functions: one takes everything, and one nothing. */
static inline bool discard(void *user, const void *bytes, size_t size)
{
    (void)user, (void)bytes, (void)size;
    return true;
}

static const WhorlSink nowhere = {discard, NULL};

static inline bool refuse(void *user, const void *bytes, size_t size)
{
    (void)user, (void)bytes, (void)size;
    return false;
}

/* A seeded stream of numbers (splitmix64). */
static inline uint64_t next_random(uint64_t *seed)
{
    uint64_t mixed = *seed += 0x9e3779b97f4a7c15u;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9u;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebu;
    return mixed ^ mixed >> 31;
}

static inline uint32_t random_below(uint64_t *seed, uint32_t limit)
{
    return (uint32_t)(next_random(seed) % limit);
}

/* A valid compute shader for Vulkan 1.1, with a loop, a branch, a call and a specialization constant. */
static inline const char *sample_shader(void)
{
    return "; Version: 1.3\n"
           "OpCapability Shader\n"
           "%glsl = OpExtInstImport \"GLSL.std.450\"\n"
           "OpMemoryModel Logical GLSL450\n"
           "OpEntryPoint GLCompute %main \"main\" %id\n"
           "OpExecutionMode %main LocalSize 4 1 1\n"
           "OpName %data \"data\"\n"
           "OpName %halve \"halve\"\n"
           "OpDecorate %id BuiltIn GlobalInvocationId\n"
           "OpDecorate %limit SpecId 0\n"
           "OpDecorate %floats ArrayStride 4\n"
           "OpDecorate %Data Block\n"
           "OpMemberDecorate %Data 0 Offset 0\n"
           "OpDecorate %data DescriptorSet 0\n"
           "OpDecorate %data Binding 0\n"
           "%void = OpTypeVoid\n"
           "%bool = OpTypeBool\n"
           "%u32 = OpTypeInt 32 0\n"
           "%f32 = OpTypeFloat 32\n"
           "%u32x3 = OpTypeVector %u32 3\n"
           "%floats = OpTypeRuntimeArray %f32\n"
           "%Data = OpTypeStruct %floats\n"
           "%to_id = OpTypePointer Input %u32x3\n"
           "%to_data = OpTypePointer StorageBuffer %Data\n"
           "%to_float = OpTypePointer StorageBuffer %f32\n"
           "%action = OpTypeFunction %void\n"
           "%unary = OpTypeFunction %f32 %f32\n"
           "%zero = OpConstant %u32 0\n"
           "%half = OpConstant %f32 0.5\n"
           "%limit = OpSpecConstant %f32 1\n"
           "%id = OpVariable %to_id Input\n"
           "%data = OpVariable %to_data StorageBuffer\n"
           "%halve = OpFunction %f32 None %unary\n"
           "%whole = OpFunctionParameter %f32\n"
           "%only = OpLabel\n"
           "%size = OpExtInst %f32 %glsl FAbs %whole\n"
           "%part = OpFMul %f32 %size %half\n"
           "OpReturnValue %part\n"
           "OpFunctionEnd\n"
           "%main = OpFunction %void None %action\n"
           "%entry = OpLabel\n"
           "%position = OpLoad %u32x3 %id\n"
           "%index = OpCompositeExtract %u32 %position 0\n"
           "%slot = OpAccessChain %to_float %data %zero %index\n"
           "%first = OpLoad %f32 %slot\n"
           "OpBranch %head\n"
           "%head = OpLabel\n"
           "%value = OpPhi %f32 %first %entry %next %body\n"
           "%more = OpFOrdGreaterThan %bool %value %limit\n"
           "OpLoopMerge %done %body None\n"
           "OpBranchConditional %more %body %done\n"
           "%body = OpLabel\n"
           "%next = OpFunctionCall %f32 %halve %value\n"
           "OpBranch %head\n"
           "%done = OpLabel\n"
           "OpStore %slot %value\n"
           "OpReturn\n"
           "OpFunctionEnd\n";
}

#endif
