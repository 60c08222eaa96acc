/* Reading and writing NumPy's files. */
#include "support.h"

#include <stdio.h>
#include <whorl/inspect.h>
#include <whorl/run.h>

#define HEADER "{'descr': '<f4', 'fortran_order': False, 'shape': (0,)}\n"
#define READ(bytes) whorl_npy_read(*state, (WhorlInput){bytes, sizeof(bytes) - 1, "test"}, &array)

static void keeps_type_and_shape(void **state)
{
    static const int16_t numbers[] = {1, -2, 3, -4, 5, -6};
    WhorlArray array = {WHORL_I16, 2, {2, 3}, numbers, sizeof numbers}, back;
    WhorlBuffer *file = whorl_buffer_new(*state);
    assert_ok(*state, whorl_npy_write(*state, &array, whorl_buffer_sink(file)));
    WhorlInput input = buffer_input(file);
    assert_int_equal((input.size - sizeof numbers) % 64, 0);
    assert_ok(*state, whorl_npy_read(*state, input, &back));
    assert_true(back.scalar == WHORL_I16 && back.rank == 2 && back.shape[0] == 2 && back.shape[1] == 3);
    assert_memory_equal(back.data, numbers, sizeof numbers);
    while (input.size--)
        assert_int_not_equal(whorl_npy_read(*state, input, &back), WHORL_OK);
    array.shape[0] = 5;
    assert_int_equal(whorl_npy_write(*state, &array, whorl_buffer_sink(file)), WHORL_MISUSE);
    whorl_buffer_free(file);
}

static void reads_an_empty_array(void **state)
{
    static const char file[] = "\x93NUMPY\1\0\x38\0" HEADER;
    WhorlArray array;
    assert_ok(*state, READ(file));
    assert_true(array.scalar == WHORL_F32 && array.rank == 1 && array.size == 0);
    assert_ptr_equal(array.data, file + sizeof file - 1);
}

static void refuses_a_cut_header_or_a_later_version(void **state)
{
    WhorlArray array;
    assert_int_equal(READ("\x93NUMPY\1\0\x39\0" HEADER), WHORL_INVALID);
    assert_contains(first_message(*state), "ends inside its header");
    assert_int_equal(READ("\x93NUMPY\4\0\x38\0\0\0" HEADER), WHORL_UNSUPPORTED);
    assert_contains(first_message(*state), "version 4");
}

static void reads_bytes_in_any_order(void **state)
{
    WhorlArray array;
    assert_ok(*state, READ("\x93NUMPY\1\0\x1f\0{'descr': '<i1', 'shape': (2,)}ab"));
    assert_true(array.scalar == WHORL_I8 && array.size == 2);
    assert_int_equal(READ("\x93NUMPY\1\0\x1f\0{'descr': '>i2', 'shape': (1,)}ab"), WHORL_UNSUPPORTED);
}

static void holds_to_the_limit_on_rank(void **state)
{
    WhorlArray array = {WHORL_U8, WHORL_MAX_ARRAY_RANK, .data = "x", .size = 1}, back;
    for (int i = 0; i < WHORL_MAX_ARRAY_RANK; i++)
        array.shape[i] = 1;
    WhorlBuffer *buffer = whorl_buffer_new(*state);
    assert_ok(*state, whorl_npy_write(*state, &array, whorl_buffer_sink(buffer)));
    char file[256];
    WhorlInput input = {file, whorl_buffer_size(buffer)};
    assert_true(input.size <= sizeof file);
    memcpy(file, whorl_buffer_data(buffer), input.size);
    assert_ok(*state, whorl_npy_read(*state, input, &back));
    assert_int_equal(back.rank, WHORL_MAX_ARRAY_RANK);

    static const char one_more[] = {',', '1', ')', '}'};
    memcpy(memchr(file, ')', input.size), one_more, sizeof one_more);
    assert_int_equal(whorl_npy_read(*state, input, &back), WHORL_TOO_LARGE);
    assert_contains(first_message(*state), "more than 32 dimensions");
    array.rank++;
    assert_int_equal(whorl_npy_write(*state, &array, whorl_buffer_sink(buffer)), WHORL_TOO_LARGE);
    whorl_buffer_free(buffer);
}

/* Each element holds its own place in C order, so whatever the file's layout the result counts up. */
static void any_layout_gives_c_order(void **state)
{
    enum { TRIALS = 200, RANK = 3, LONGEST = 4, HEADER_SIZE = 128, SIZE_AT = 8, TEXT_AT = 10 };
    WhorlModule *module = read_text(*state, "OpCapability Addresses OpCapability Kernel OpCapability Linkage\n"
                                            "OpMemoryModel Physical64 OpenCL %2 = OpTypeInt 32 0\n"
                                            "%3 = OpTypePointer CrossWorkgroup %2 %4 = OpVariable %3 CrossWorkgroup");
    const WhorlInst *variable = whorl_first_inst(module);
    while (whorl_next_inst(module, variable))
        variable = whorl_next_inst(module, variable);
    WhorlBuffer *storage = whorl_buffer_new(*state);
    uint64_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        uint32_t n[RANK], size = random_below(&seed, 2) ? 8 : 4;
        for (int axis = 0; axis < RANK; axis++)
            n[axis] = random_below(&seed, LONGEST + 1);
        bool is_big = random_below(&seed, 2), is_fortran = random_below(&seed, 2);
        char file[HEADER_SIZE + LONGEST * LONGEST * LONGEST * 8] = "\x93NUMPY\1";
        file[SIZE_AT] = HEADER_SIZE - TEXT_AT;
        (void)snprintf(file + TEXT_AT, HEADER_SIZE - TEXT_AT,
                       "{'descr': '%ci%u', 'fortran_order': %s, 'shape': (%u, %u, %u)}", is_big ? '>' : '<', size,
                       is_fortran ? "True" : "False", n[0], n[1], n[2]);
        uint32_t count = n[0] * n[1] * n[2];
        for (uint32_t i = 0; i < count; i++) {
            uint32_t at = is_fortran ? i / (n[1] * n[2]) + n[0] * (i / n[2] % n[1] + n[1] * (i % n[2])) : i;
            file[HEADER_SIZE + at * size + (is_big ? size - 1 : 0)] = (char)i;
        }
        WhorlArray array;
        assert_ok(*state, whorl_npy_read_for(*state, (WhorlInput){file, HEADER_SIZE + (size_t)count * size}, module,
                                             whorl_inst_result(variable), storage, &array));
        assert_int_equal(array.size, count * sizeof(uint32_t));
        for (uint32_t i = 0; i < count; i++)
            assert_memory_equal((const char *)array.data + i * sizeof i, &i, sizeof i);
    }
    whorl_buffer_free(storage);
    whorl_module_free(module);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_type_and_shape),       cmocka_unit_test(any_layout_gives_c_order),
        cmocka_unit_test(reads_an_empty_array),       cmocka_unit_test(reads_bytes_in_any_order),
        cmocka_unit_test(holds_to_the_limit_on_rank), cmocka_unit_test(refuses_a_cut_header_or_a_later_version),
    };
    return cmocka_run_group_tests(tests, make_context, free_context);
}
