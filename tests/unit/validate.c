/* whorl_validate: its options, threads, damaged modules, and dominance against its definition. */
#include "support.h"

#include <pthread.h>
#include <stdio.h>
#include <whorl/validate.h>

static const char shader[] = "OpCapability Shader\n"
                             "OpMemoryModel Logical GLSL450\n"
                             "OpEntryPoint GLCompute %main \"main\"\n"
                             "OpExecutionMode %main LocalSize 1 1 1\n"
                             "OpDecorate %Data Block\n"
                             "OpMemberDecorate %Data 0 Offset 0\n"
                             "%void = OpTypeVoid\n"
                             "%fn = OpTypeFunction %void\n"
                             "%bool = OpTypeBool\n"
                             "%u32 = OpTypeInt 32 0\n"
                             "%zero = OpConstant %u32 0\n"
                             "%Data = OpTypeStruct %u32\n"
                             "%to_Data = OpTypePointer Uniform %Data\n"
                             "%to_u32 = OpTypePointer Uniform %u32\n"
                             "%data = OpVariable %to_Data Uniform\n"
                             "%main = OpFunction %void None %fn\n"
                             "%entry = OpLabel\n"
                             "%at = OpAccessChain %to_u32 %data %zero\n"
                             "%count = OpLoad %u32 %at\n"
                             "OpBranch %head\n"
                             "%head = OpLabel\n"
                             "%i = OpPhi %u32 %zero %entry %next %latch\n"
                             "%more = OpULessThan %bool %i %count\n"
                             "OpLoopMerge %done %latch None\n"
                             "OpBranchConditional %more %latch %done\n"
                             "%latch = OpLabel\n"
                             "%next = OpIAdd %u32 %i %count\n"
                             "OpBranch %head\n"
                             "%done = OpLabel\n"
                             "OpReturn\n"
                             "OpFunctionEnd\n";

/* The shader is valid SPIR-V, but Vulkan wants a binding for its buffer. */
static const WhorlValidateOptions vulkan = {.size = sizeof vulkan, .env = WHORL_ENV_VULKAN_1_0};

static WhorlModule *read_as_1_0(WhorlContext *context, const char *text)
{
    WhorlModule *module = NULL;
    WhorlReadOptions options = {.size = sizeof options, .env = WHORL_ENV_SPIRV_1_0};
    assert_int_equal(whorl_read(context, (WhorlInput){text, strlen(text), "in.spvasm"}, &options, &module), WHORL_OK);
    return module;
}

static void options_choose_the_rules(void **state)
{
    (void)state;
    WhorlContext *context = whorl_context_new(NULL);
    WhorlModule *module = read_as_1_0(context, shader);
    assert_int_equal(whorl_validate(context, module, NULL), WHORL_OK);
    assert_int_equal(whorl_diagnostic_count(context), 0);

    assert_int_equal(whorl_validate(context, module, &vulkan), WHORL_INVALID);
    assert_string_equal(whorl_diagnostic(context, 0)->rule, "VUID-StandaloneSpirv-UniformConstant-06677");
    assert_int_equal(whorl_diagnostic(context, 0)->line, 15);

    WhorlValidateOptions options = {.size = sizeof options, .max_global_variables = WHORL_LIMIT_ZERO};
    assert_int_equal(whorl_validate(context, module, &options), WHORL_INVALID);
    options.size = offsetof(WhorlValidateOptions, max_struct_members);
    assert_int_equal(whorl_validate(context, module, &options), WHORL_OK);
    options.env = (WhorlEnv)1000;
    assert_int_equal(whorl_validate(context, module, &options), WHORL_MISUSE);
    assert_int_equal(whorl_validate(context, NULL, NULL), WHORL_MISUSE);
    whorl_module_free(module);
    whorl_context_free(context);
}

static void *validate_often(void *module)
{
    WhorlContext *context = whorl_context_new(NULL);
    bool right = true;
    for (int round = 0; round < 100; round++)
        right &= whorl_validate(context, module, NULL) == WHORL_OK &&
                 whorl_validate(context, module, &vulkan) == WHORL_INVALID;
    whorl_context_free(context);
    return right ? module : NULL;
}

static void threads_share_a_module(void **state)
{
    (void)state;
    WhorlContext *context = whorl_context_new(NULL);
    WhorlModule *module = read_as_1_0(context, shader);
    pthread_t threads[4];
    for (int index = 0; index < 4; index++)
        assert_int_equal(pthread_create(&threads[index], NULL, validate_often, module), 0);
    for (int index = 0; index < 4; index++) {
        void *answer;
        assert_int_equal(pthread_join(threads[index], &answer), 0);
        assert_non_null(answer);
    }
    whorl_module_free(module);
    whorl_context_free(context);
}

static void damage_gets_a_verdict(void **state)
{
    (void)state;
    WhorlContext *context = whorl_context_new(NULL);
    WhorlModule *sound = read_as_1_0(context, shader);
    size_t count, rejected = 0;
    const uint32_t *original = whorl_module_words(sound, &count);
    uint32_t *words = malloc(count * sizeof *words);
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        memcpy(words, original, count * sizeof *words);
        for (uint32_t edits = 1 + random_below(&seed, 3); edits; edits--) {
            uint32_t *word = &words[random_below(&seed, (uint32_t)count)];
            *word = (*word & 0xffff0000) | random_below(&seed, *word >> 16 ? 400 : 24);
        }
        WhorlModule *module;
        if (whorl_read(context, (WhorlInput){words, count * sizeof *words, NULL}, NULL, &module) != WHORL_OK)
            continue;
        WhorlStatus status = whorl_validate(context, module, round % 2 ? &vulkan : NULL);
        assert_int_equal(status, whorl_diagnostic_count(context) ? WHORL_INVALID : WHORL_OK);
        rejected += status == WHORL_INVALID;
        whorl_module_free(module);
    }
    assert_true(rejected > 1000);
    free(words);
    whorl_module_free(sound);
    whorl_context_free(context);
}

enum { BLOCKS = 12 };

/* The blocks that block 0 reaches without passing `avoided`, as bits. */
static uint32_t reached_without(uint32_t targets[BLOCKS][2], uint32_t avoided)
{
    uint32_t reached = avoided != 0;
    for (int step = 0; step < BLOCKS * BLOCKS; step++) {
        if (reached >> step % BLOCKS & 1)
            reached = (reached | 1u << targets[step % BLOCKS][0] | 1u << targets[step % BLOCKS][1]) & ~(1u << avoided);
    }
    return reached;
}

/* A kernel in which each block defines a value, and uses that of each block before it. */
static void write_kernel(char *text, uint32_t targets[BLOCKS][2])
{
    text += sprintf(text, "OpCapability Kernel\nOpCapability Addresses\nOpCapability Linkage\n"
                          "OpMemoryModel Physical32 OpenCL\n%%void = OpTypeVoid\n%%fn = OpTypeFunction %%void\n"
                          "%%bool = OpTypeBool\n%%f = OpFunction %%void None %%fn\n");
    for (uint32_t block = 0; block < BLOCKS; block++) {
        text += sprintf(text, "%%b%u = OpLabel\n%%v%u = OpUndef %%bool\n", block, block);
        for (uint32_t earlier = 0; earlier < block; earlier++)
            text += sprintf(text, "%%u%u_%u = OpLogicalNot %%bool %%v%u\n", block, earlier, earlier);
        text += sprintf(text, "OpBranchConditional %%v%u %%b%u %%b%u\n", block, targets[block][0], targets[block][1]);
    }
    (void)sprintf(text, "OpFunctionEnd\n");
}

static void dominance_follows_its_definition(void **state)
{
    (void)state;
    WhorlContext *context = whorl_context_new(NULL);
    whorl_context_set_max_errors(context, 0);
    uint64_t seed = 2;
    for (int round = 0; round < 300; round++) {
        uint32_t targets[BLOCKS][2];
        for (int edge = 0; edge < 2 * BLOCKS; edge++)
            targets[edge / 2][edge % 2] = 1 + random_below(&seed, BLOCKS - 1);
        int wanted = 0, found = 0;
        for (uint32_t definer = 0; definer < BLOCKS; definer++)
            wanted += __builtin_popcount(reached_without(targets, definer) >> definer);

        char text[8192];
        write_kernel(text, targets);
        WhorlModule *module = read_as_1_0(context, text);
        whorl_validate(context, module, NULL);
        for (size_t index = 0; index < whorl_diagnostic_count(context); index++)
            found += strstr(whorl_diagnostic(context, index)->message, "can be reached without passing") != NULL;
        assert_int_equal(found, wanted);
        whorl_module_free(module);
    }
    whorl_context_free(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_choose_the_rules),
        cmocka_unit_test(threads_share_a_module),
        cmocka_unit_test(damage_gets_a_verdict),
        cmocka_unit_test(dominance_follows_its_definition),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
