/* <whorl/llvm.h> */
#include "support.h"

#include <stdlib.h>
#include <whorl/llvm.h>
#include <whorl/validate.h>

static void text_and_bitcode_come_back_valid(void **state)
{
    WhorlModule *module = read_text(*state, sample_shader());
    for (int bitcode = 0; bitcode < 2; bitcode++) {
        WhorlBuffer *ir = whorl_buffer_new(*state);
        WhorlLlvmWriteOptions options = {.size = sizeof options, .bitcode = bitcode};
        assert_ok(*state, whorl_llvm_write(*state, module, &options, whorl_buffer_sink(ir)));
        assert_int_equal(whorl_form_of(buffer_input(ir)), bitcode ? WHORL_FORM_LLVM_BITCODE : WHORL_FORM_LLVM_TEXT);

        WhorlModule *back = NULL;
        assert_ok(*state, whorl_llvm_read(*state, buffer_input(ir), NULL, &back));
        WhorlValidateOptions vulkan = {.size = sizeof vulkan, .env = WHORL_ENV_VULKAN_1_1};
        assert_ok(*state, whorl_validate(*state, back, &vulkan));
        whorl_module_free(back);
        whorl_buffer_free(ir);
    }
    whorl_module_free(module);
}

static void a_sink_may_refuse(void **state)
{
    WhorlModule *module = read_text(*state, sample_shader());
    assert_int_equal(whorl_llvm_write(*state, module, NULL, (WhorlSink){refuse}), WHORL_SINK_FAILED);
    whorl_module_free(module);
}

static void a_damaged_module_gives_an_error_or_ir(void **state)
{
    enum { HEADER_WORDS = 5, BOUND = 3, TRIALS = 2000 };
    WhorlModule *module = read_text(*state, sample_shader());
    size_t count, written = 0;
    const uint32_t *original = whorl_module_words(module, &count);
    uint32_t *words = malloc(count * sizeof *words);
    WhorlBuffer *ir = whorl_buffer_new(*state);
    uint64_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        memcpy(words, original, count * sizeof *words);
        size_t at = HEADER_WORDS + next_random(&seed) % (count - HEADER_WORDS);
        words[at] = (uint32_t)(next_random(&seed) % original[BOUND]);
        WhorlModule *damaged = NULL;
        if (whorl_read(*state, (WhorlInput){words, count * sizeof *words}, NULL, &damaged) != WHORL_OK)
            continue;
        whorl_buffer_clear(ir);
        if (whorl_llvm_write(*state, damaged, NULL, whorl_buffer_sink(ir)) == WHORL_OK) {
            assert_int_equal(whorl_form_of(buffer_input(ir)), WHORL_FORM_LLVM_TEXT);
            written++;
        } else {
            assert_true(whorl_diagnostic_count(*state) > 0);
        }
        whorl_module_free(damaged);
    }
    assert_in_range(written, 1, TRIALS / 2);
    whorl_buffer_free(ir);
    free(words);
    whorl_module_free(module);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_and_bitcode_come_back_valid),
        cmocka_unit_test(a_sink_may_refuse),
        cmocka_unit_test(a_damaged_module_gives_an_error_or_ir),
    };
    return cmocka_run_group_tests(tests, make_context, free_context);
}
