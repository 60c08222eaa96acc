/* An object file of the first release still runs. The kernel here is written by hand to that release's layout. */
#include "support.h"

#include <whorl/run.h>

typedef struct Region {
    uint64_t size, place;
    uint32_t kind, set, binding, element, name, block_name, id, scalar, alignment;
    bool required, written, constant, escapes;
} Region;

typedef struct Site {
    uint32_t kind, size, text, file, line, column, word;
    bool atomic, copied, updates;
} Site;

typedef struct Description {
    uint32_t version, local_size[3], lanes, chunks, row_chunks, packed_groups, private_copies;
    uint32_t region_count, site_count, name, module_name;
    bool checked, wide_offsets, is_opencl, orders_memory;
    uint64_t memory_size, byte_count;
    Region regions[2];
    Site sites[3];
    char bytes[8];
} Description;

typedef struct Worker {
    uint32_t groups[3], dimensions, stop;
    void (*hook)(struct Worker *worker, uint32_t site, uint32_t chunk, uint64_t lanes, uint64_t *values);
    void *owner;
    uint64_t zeros[16], waste[16];
    struct {
        uint32_t *base;
        uint64_t size, stride, kind;
    } spans[2];
} Worker;

enum { KIND_BUFFER = 0, KIND_NOTHING = 4, KIND_WRITE = 2 };
enum { EXCHANGE, ADDITION, STORE };

static const Description description = {
    1,
    {1, 1, 1},
    1,
    1,
    1,
    1,
    1,
    2,
    3,
    .checked = true,
    .wide_offsets = true,
    .orders_memory = true,
    .byte_count = 8,
    .regions = {{.kind = KIND_NOTHING},
                {8, .kind = KIND_BUFFER, .binding = 5, .name = 1, .required = true, .written = true}},
    .sites = {{KIND_WRITE, 4, .atomic = true}, {KIND_WRITE, 4}, {KIND_WRITE, 4, .atomic = true}},
    .bytes = "\0total"};

/* Each workgroup adds to the second word, and holds the lock in the first unless it is the third. */
static void code(Worker *worker, char *memory, uint32_t x, uint32_t end, uint32_t y, uint32_t z)
{
    (void)memory, (void)end, (void)y, (void)z;
    if (x != 2)
        worker->hook(worker, EXCHANGE, 0, 1, (uint64_t[]){1, 0, 0});
    worker->hook(worker, ADDITION, 0, 1, (uint64_t[]){1, 4, 0});
    worker->spans[1].base[1]++;
    worker->hook(worker, STORE, 0, 1, (uint64_t[]){1, 0, 0});
}

static void runs_and_checks(void **state)
{
    WhorlKernel *kernel;
    uint32_t words[2] = {0};
    WhorlDispatch dispatch = {sizeof dispatch, {2}, 1, &(WhorlBinding){0, 5, 0, words, sizeof words}, 1};
    assert_ok(*state, whorl_kernel_load(*state, &description, (void (*)(void))code, &kernel));
    assert_string_equal(whorl_kernel_parameter(kernel, 0)->name, "total");
    assert_ok(*state, whorl_dispatch(*state, kernel, &dispatch));
    assert_int_equal(words[1], 2);
    dispatch.groups[0] = 3;
    assert_int_equal(whorl_dispatch(*state, kernel, &dispatch), WHORL_FAULT);
    assert_non_null(strstr(first_message(*state), "data race: invocation 0 of workgroup 2 writes byte 4"));
    whorl_kernel_free(kernel);
}

static void refuses_a_later_release(void **state)
{
    WhorlKernel *kernel;
    Description later = description;
    later.version = 1000;
    assert_int_equal(whorl_kernel_load(*state, &later, (void (*)(void))code, &kernel), WHORL_UNSUPPORTED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(runs_and_checks), cmocka_unit_test(refuses_a_later_release)};
    return cmocka_run_group_tests(tests, make_context, free_context);
}
