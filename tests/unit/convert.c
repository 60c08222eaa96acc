/* <whorl/base.h>, <whorl/convert.h> and <whorl/assembly.h> */
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <whorl/assembly.h>
#include <whorl/limits.h>
#include <whorl/validate.h>

static void forms_are_told_by_content(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        WhorlForm form;
    } cases[] = {
        {"\x03\x02\x23\x07", WHORL_FORM_BINARY},
        {"\x07\x23\x02\x03", WHORL_FORM_BINARY},
        {"BC\xc0\xde", WHORL_FORM_LLVM_BITCODE},
        {"0x07230203,0x00010000", WHORL_FORM_HEX},
        {"// made\n#pragma once\nstatic const unsigned char a[] = {0x03, 0x02, 0x23, 0x07};", WHORL_FORM_HEX},
        {"\xef\xbb\xbf; define\r\nOpCapability Shader", WHORL_FORM_ASSEMBLY},
        {"%1 = OpTypeVoid", WHORL_FORM_ASSEMBLY},
        {"!0x00020011 !1", WHORL_FORM_ASSEMBLY},
        {"; OpCapability\ndefine void @f() { ret void }", WHORL_FORM_LLVM_TEXT},
        {"%\"a b\" = type { i32 }", WHORL_FORM_LLVM_TEXT},
        {"!0 = !{}", WHORL_FORM_LLVM_TEXT},
        {"target triple = \"spir64\"", WHORL_FORM_LLVM_TEXT},
        {"// define\nspirv.module Logical GLSL450 {}", WHORL_FORM_MLIR},
        {"!t = !spirv.array<4 x f32>", WHORL_FORM_MLIR},
        {"%0 = spirv.Constant 1 : i32", WHORL_FORM_MLIR},
        {"\"builtin.module\"() ({}) : () -> ()", WHORL_FORM_MLIR},
        {"module {}", WHORL_FORM_MLIR},
        {"#version 450\nvoid main() {}", WHORL_FORM_UNKNOWN},
        {"", WHORL_FORM_UNKNOWN},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (whorl_form_of(text_input(cases[i].text)) != cases[i].form)
            fail_msg("%s", cases[i].text);
    }
}

static void a_module_outlives_its_input_and_context(void **state)
{
    WhorlContext *context = whorl_context_new(NULL);
    char *text = strdup("OpCapability Shader\nOpMemoryModel Logical GLSL450\n%v = OpTypeVector %missing 2\n");
    WhorlModule *module = read_text(context, text);
    memset(text, 0, strlen(text));
    free(text);
    whorl_context_free(context);

    assert_int_equal(whorl_validate(*state, module, NULL), WHORL_INVALID);
    const WhorlDiagnostic *error = whorl_diagnostic(*state, 0);
    assert_contains(error->message, "%missing");
    assert_string_equal(error->file, "test");
    assert_string_equal(error->excerpt, "%v = OpTypeVector %missing 2");
    assert_int_equal(error->line, 3);
    assert_int_equal(error->column, 19);
    whorl_module_free(module);
}

static void options_may_be_older_or_newer(void **state)
{
    WhorlBuffer *out = whorl_buffer_new(*state);
    WhorlAssembleOptions older = {.size = sizeof(size_t), .env = WHORL_ENV_SPIRV_1_0};
    assert_ok(*state, whorl_assemble(*state, text_input("OpNop"), &older, whorl_buffer_sink(out)));
    assert_int_equal(((const uint32_t *)whorl_buffer_data(out))[1], WHORL_SPIRV_VERSION(1, 6));

    struct {
        WhorlAssembleOptions known;
        uint64_t later;
    } newer = {{.size = sizeof newer, .env = WHORL_ENV_SPIRV_1_0}};
    whorl_buffer_clear(out);
    assert_ok(*state, whorl_assemble(*state, text_input("OpNop"), &newer.known, whorl_buffer_sink(out)));
    assert_int_equal(((const uint32_t *)whorl_buffer_data(out))[1], WHORL_SPIRV_VERSION(1, 0));

    assert_int_equal(whorl_assemble(*state, text_input("OpNop"), &(WhorlAssembleOptions){0}, whorl_buffer_sink(out)),
                     WHORL_MISUSE);
    whorl_buffer_free(out);
}

static void failures_have_their_statuses(void **state)
{
    WhorlSink broken = {refuse, NULL};
    WhorlModule *module = NULL;
    assert_int_equal(whorl_convert(*state, text_input(sample_shader()), WHORL_FORM_ASSEMBLY, NULL, broken),
                     WHORL_SINK_FAILED);
    assert_int_equal(whorl_convert(*state, text_input(sample_shader()), WHORL_FORM_HEX, NULL, broken), WHORL_MISUSE);
    assert_int_equal(whorl_read(*state, text_input("define void @f()"), NULL, &module), WHORL_UNSUPPORTED);
    assert_int_equal(whorl_read(*state, (WhorlInput){"OpNop", WHORL_MAX_INPUT_SIZE + 1}, NULL, &module),
                     WHORL_TOO_LARGE);
    assert_int_equal(whorl_read(*state, (WhorlInput){0}, NULL, &module), WHORL_INVALID);
    assert_null(module);
}

static void bitcode_needs_no_llvm(void **state)
{
    WhorlModule *module = read_text(*state, sample_shader());
    WhorlBuffer *written = whorl_buffer_new(*state), *converted = whorl_buffer_new(*state);
    assert_ok(*state, whorl_write_bitcode(*state, module, NULL, whorl_buffer_sink(written)));
    assert_ok(*state, whorl_convert(*state, text_input(sample_shader()), WHORL_FORM_LLVM_BITCODE, NULL,
                                    whorl_buffer_sink(converted)));
    WhorlInput bitcode = buffer_input(written);
    assert_int_equal(whorl_form_of(bitcode), WHORL_FORM_LLVM_BITCODE);
    assert_int_equal(buffer_input(converted).size, bitcode.size);
    assert_memory_equal(buffer_input(converted).data, bitcode.data, bitcode.size);
    assert_int_equal(whorl_write_bitcode(*state, module, NULL, (WhorlSink){refuse}), WHORL_SINK_FAILED);
    whorl_buffer_free(written);
    whorl_buffer_free(converted);
    whorl_module_free(module);
}

static void faulty_debug_info_is_dropped_on_request(void **state)
{
    WhorlInput text = text_input("OpCapability Kernel OpCapability Addresses OpCapability Linkage\n"
                                 "%debug = OpExtInstImport \"OpenCL.DebugInfo.100\"\n"
                                 "OpMemoryModel Physical64 OpenCL\n"
                                 "%void = OpTypeVoid\n"
                                 "%source = OpExtInst %void %debug DebugSource %void\n");
    WhorlValidateOptions validation = {.size = sizeof validation};
    for (int drops = 0; drops < 2; drops++) {
        WhorlReadOptions options = {.size = sizeof options, .drop_faulty_debug_info = drops ? &validation : NULL};
        WhorlModule *module = NULL;
        assert_int_equal(whorl_read(*state, text, &options, &module), WHORL_OK);
        assert_int_equal(whorl_diagnostic_count(*state), drops);
        assert_int_equal(whorl_validate(*state, module, NULL), drops ? WHORL_OK : WHORL_INVALID);
        whorl_module_free(module);
    }
}

static void only_a_binary_is_read_as_one(void **state)
{
    WhorlModule *text = NULL, *binary = NULL;
    assert_int_equal(whorl_read_binary(*state, text_input(sample_shader()), NULL, &binary), WHORL_INVALID);
    assert_ok(*state, whorl_read(*state, text_input(sample_shader()), NULL, &text));
    size_t count, count_again;
    const uint32_t *words = whorl_module_words(text, &count);
    assert_ok(*state, whorl_read_binary(*state, (WhorlInput){words, count * sizeof *words}, NULL, &binary));
    assert_memory_equal(whorl_module_words(binary, &count_again), words, count * sizeof *words);
    assert_int_equal(count_again, count);
    whorl_module_free(text);
    whorl_module_free(binary);
}

static void errors_stop_at_the_limit(void **state)
{
    WhorlModule *module = NULL;
    whorl_context_set_max_errors(*state, 2);
    assert_int_equal(whorl_read(*state, text_input("OpA\nOpB\nOpC\nOpD"), NULL, &module), WHORL_INVALID);
    assert_int_equal(whorl_diagnostic_count(*state), 3);
    assert_int_equal(whorl_diagnostic(*state, 2)->severity, WHORL_NOTE);
    assert_null(whorl_diagnostic(*state, 3));
    whorl_context_set_max_errors(*state, 0);
    assert_int_equal(whorl_read(*state, text_input("OpA\nOpB\nOpC\nOpD"), NULL, &module), WHORL_INVALID);
    assert_int_equal(whorl_diagnostic_count(*state), 4);
}

/* Whatever words can be read come back from assembly as they were. Returns whether they could be read. */
static bool survives_assembly(WhorlContext *context, const uint32_t *words, size_t count)
{
    WhorlConvertOptions options = {.size = sizeof options, .skip_validation = true};
    WhorlBuffer *text = whorl_buffer_new(context), *back = whorl_buffer_new(context);
    WhorlInput binary = {words, count * sizeof *words};
    bool readable = whorl_convert(context, binary, WHORL_FORM_ASSEMBLY, &options, whorl_buffer_sink(text)) == WHORL_OK;
    if (readable) {
        assert_ok(context,
                  whorl_convert(context, buffer_input(text), WHORL_FORM_BINARY, &options, whorl_buffer_sink(back)));
        assert_int_equal(whorl_buffer_size(back), binary.size);
        assert_memory_equal(whorl_buffer_data(back), words, binary.size);
    }
    whorl_buffer_free(text);
    whorl_buffer_free(back);
    return readable;
}

static void damaged_modules_survive_assembly(void **state)
{
    WhorlModule *module = read_text(*state, sample_shader());
    size_t count, readable = 0;
    const uint32_t *original = whorl_module_words(module, &count);
    uint32_t *words = malloc(count * sizeof *words);
    for (uint64_t round = 0, seed = 1; round < 3000; round++) {
        memcpy(words, original, count * sizeof *words);
        for (uint64_t edits = 1 + round % 3; edits--;)
            words[1 + next_random(&seed) % (count - 1)] ^= 1u << next_random(&seed) % 32;
        readable += survives_assembly(*state, words, count);
    }
    assert_in_range(readable, 500, 2900);
    free(words);
    whorl_module_free(module);
}

/* The assembler has a short cut for lines with single spaces, which must give the words that its parser gives. */
static void spacing_changes_no_word(void **state)
{
    static const char *const gaps[] = {" ", " ", " ", " ", " ", " ", "\t", "  ", "\r\n", " ; note\n"};
    WhorlBuffer *plain = whorl_buffer_new(*state), *spaced = whorl_buffer_new(*state);
    assert_ok(*state, whorl_assemble(*state, text_input(sample_shader()), NULL, whorl_buffer_sink(plain)));
    const char *code = strchr(sample_shader(), '\n') + 1;
    for (uint64_t round = 0, seed = 3; round < 300; round++) {
        char text[8192] = "; Version: 1.3\n", *end = text + strlen(text);
        for (const char *at = code; *at; at++) {
            const char *gap = round == 0 ? "\t" : gaps[next_random(&seed) % (sizeof gaps / sizeof *gaps)];
            end = *at == ' ' || (*at == '\n' && round % 2) ? stpcpy(end, gap) : stpcpy(end, (char[]){*at, '\0'});
        }
        whorl_buffer_clear(spaced);
        assert_ok(*state, whorl_assemble(*state, text_input(text), NULL, whorl_buffer_sink(spaced)));
        assert_int_equal(whorl_buffer_size(spaced), whorl_buffer_size(plain));
        assert_memory_equal(whorl_buffer_data(spaced), whorl_buffer_data(plain), whorl_buffer_size(plain));
    }
    whorl_buffer_free(plain);
    whorl_buffer_free(spaced);
}

static void every_literal_keeps_its_bits(void **state)
{
    static const char *const types[] = {
        "Float 16",
        "Float 32",
        "Float 64",
        "Float 16 BFloat16KHR",
        "Float 8 Float8E4M3EXT",
        "Float 8 Float8E5M2EXT",
        "Int 8 1",
        "Int 16 0",
        "Int 32 1",
        "Int 64 1",
        "Int 64 0",
        "Int 48 1",
    };
    uint64_t seed = 2;
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        char text[80];
        (void)snprintf(text, sizeof text, "%%t = OpType%s\n%%c = OpConstant %%t 0", types[i]);
        WhorlModule *module = read_text(*state, text);
        unsigned long width = strtoul(strchr(types[i], ' '), NULL, 10);
        size_t count, size = width > 32 ? 8 : 4;
        uint32_t words[16];
        const uint32_t *original = whorl_module_words(module, &count);
        memcpy(words, original, count * sizeof *words);
        for (uint64_t round = 0; round < 600; round++) {
            /* Small numbers reach every 8-bit value, and shifted ones the denormals, infinities and NaNs. */
            uint64_t random = next_random(&seed) >> (64 - width);
            uint64_t bits = round < 256 ? round
                            : round % 3 ? random >> round % width
                                        : ~(random >> 12) << (64 - width) >> (64 - width);
            memcpy((char *)(words + count) - size, &bits, size);
            assert_true(survives_assembly(*state, words, count));
        }
        whorl_module_free(module);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_binary_is_read_as_one),
        cmocka_unit_test(forms_are_told_by_content),
        cmocka_unit_test(a_module_outlives_its_input_and_context),
        cmocka_unit_test(options_may_be_older_or_newer),
        cmocka_unit_test(failures_have_their_statuses),
        cmocka_unit_test(bitcode_needs_no_llvm),
        cmocka_unit_test(faulty_debug_info_is_dropped_on_request),
        cmocka_unit_test(errors_stop_at_the_limit),
        cmocka_unit_test(damaged_modules_survive_assembly),
        cmocka_unit_test(every_literal_keeps_its_bits),
        cmocka_unit_test(spacing_changes_no_word),
    };
    return cmocka_run_group_tests(tests, make_context, free_context);
}
