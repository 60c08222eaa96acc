/* Seeded kernels against plain C: any control flow, any linear index, and the precision of the inline mathematics.
 * WHORL_TEST_SEEDS asks for more than the usual few. */
#include "support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <whorl/compile.h>

enum { TEXT_SIZE = 1 << 15, USUAL_SEEDS = 60 };

typedef struct Program {
    char text[TEXT_SIZE];
    size_t size;
} Program;

__attribute__((format(printf, 2, 3))) static void add(Program *p, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    p->size += (size_t)vsnprintf(p->text + p->size, TEXT_SIZE - p->size, format, arguments);
    va_end(arguments);
    assert_true(p->size < TEXT_SIZE);
}

enum { CONSTANTS = 64 };

/* A kernel of two buffers of words, %a and %b, that has %i as its global index, and %cN for small numbers. */
static void begin(Program *p, const char *variables)
{
    p->size = 0;
    add(p, "; Version: 1.4\nOpCapability Addresses\nOpCapability Kernel\nOpCapability Int64\n%%std = OpExtInstImport "
           "\"OpenCL.std\"\n"
           "OpMemoryModel Physical64 OpenCL\nOpEntryPoint Kernel %%k \"k\" %%id\n"
           "OpDecorate %%id BuiltIn GlobalInvocationId\n%%void = OpTypeVoid\n%%bool = OpTypeBool\n"
           "%%u32 = OpTypeInt 32 0\n%%u64 = OpTypeInt 64 0\n%%f32 = OpTypeFloat 32\n%%ids = OpTypeVector %%u64 3\n"
           "%%input = OpTypePointer Input %%ids\n%%global = OpTypePointer CrossWorkgroup %%u32\n"
           "%%own = OpTypePointer Function %%u32\n%%signature = OpTypeFunction %%void %%global %%global\n");
    for (int i = 0; i < CONSTANTS; i++)
        add(p, "%%c%d = OpConstant %%u32 %d\n", i, i);
    add(p,
        "%%id = OpVariable %%input Input\n%%k = OpFunction %%void None %%signature\n%%a = OpFunctionParameter "
        "%%global\n"
        "%%b = OpFunctionParameter %%global\n%%entry = OpLabel\n%s%%all = OpLoad %%ids %%id\n"
        "%%wide = OpCompositeExtract %%u64 %%all 0\n%%i = OpUConvert %%u32 %%wide\n"
        "%%a_i = OpPtrAccessChain %%global %%a %%i\n%%b_i = OpPtrAccessChain %%global %%b %%i\n",
        variables);
}

static void run(WhorlContext *context, Program *p, uint32_t local, uint32_t groups, uint32_t *a, uint32_t *b,
                size_t count)
{
    add(p, "OpReturn\nOpFunctionEnd\n");
    WhorlModule *module = read_text(context, p->text);
    WhorlCompileOptions options = {.size = sizeof options, .local_size = {local}, .large_buffers = local % 5 == 0};
    WhorlKernel *kernel = NULL;
    assert_ok(context, whorl_kernel_compile(context, module, &options, &kernel));
    WhorlBinding bindings[] = {{0, 0, 0, a, count * sizeof *a}, {0, 1, 0, b, count * sizeof *b}};
    WhorlDispatch dispatch = {.size = sizeof dispatch, .groups = {groups}, .bindings = bindings, .binding_count = 2};
    assert_ok(context, whorl_dispatch(context, kernel, &dispatch));
    whorl_kernel_free(kernel);
    whorl_module_free(module);
}

static uint64_t seed_count(void)
{
    const char *wanted = getenv("WHORL_TEST_SEEDS");
    return wanted ? strtoull(wanted, NULL, 10) : USUAL_SEEDS;
}

static const uint32_t local_sizes[] = {1, 4, 7, 16, 20, 32, 64, 128};

enum { MOST_BLOCKS = 14, VARIABLES = 4, FUEL = 40, INVOCATIONS = 256 };

/* variable[target] = variable[left] * factor + variable[right], and then a branch on a bit of variable[tested].
 * Variable 0 starts as the lane's own, and the rest the same in all lanes. A backward edge burns fuel. */
typedef struct Step {
    uint32_t target, left, right, factor, tested, bit, taken, otherwise;
    bool stores, looks_up;
} Step;

static void add_step(Program *p, uint32_t n, Step s)
{
    add(p, "%%block%u = OpLabel\n%%l%u = OpLoad %%u32 %%v%u\n%%r%u = OpLoad %%u32 %%v%u\n", n, n, s.left, n, s.right);
    add(p, "%%m%u = OpIMul %%u32 %%l%u %%c%u\n%%s%u = OpIAdd %%u32 %%m%u %%r%u\n", n, n, s.factor, n, n, n);
    if (s.looks_up)
        add(p,
            "%%low%u = OpBitwiseAnd %%u32 %%s%u %%c63\n%%row%u = OpPtrAccessChain %%global %%table %%low%u\n"
            "%%found%u = OpLoad %%u32 %%row%u\n",
            n, n, n, n, n, n);
    add(p, "OpStore %%v%u %%%s%u\n", s.target, s.looks_up ? "found" : "s", n);
    if (s.stores)
        add(p, "OpStore %%b_i %%s%u\n", n);
    add(p, "%%t%u = OpLoad %%u32 %%v%u\n%%bit%u = OpBitwiseAnd %%u32 %%t%u %%c%u\n", n, s.tested, n, n, s.bit);
    add(p, "%%go%u = OpINotEqual %%bool %%bit%u %%c0\n", n, n);
    if (s.taken > n) {
        add(p, "OpBranchConditional %%go%u %%block%u %%block%u\n", n, s.taken, s.otherwise);
        return;
    }
    add(p, "%%f%u = OpLoad %%u32 %%fuel\n%%g%u = OpIAdd %%u32 %%f%u %%c1\nOpStore %%fuel %%g%u\n", n, n, n, n);
    add(p, "%%may%u = OpULessThan %%bool %%g%u %%c%d\n%%back%u = OpLogicalAnd %%bool %%go%u %%may%u\n", n, n, FUEL, n,
        n, n);
    add(p, "OpBranchConditional %%back%u %%block%u %%block%u\n", n, s.taken, s.otherwise);
}

static uint32_t table_entry(uint32_t index)
{
    return index * index * 2654435761u >> 7;
}

static void interpret(const Step *steps, uint32_t count, uint32_t common, uint32_t i, uint32_t *a, uint32_t *b)
{
    uint32_t v[VARIABLES] = {i, common, 3, common}, fuel = 0;
    for (uint32_t n = 0; n < count;) {
        Step s = steps[n];
        v[s.target] = v[s.left] * s.factor + v[s.right];
        *b = s.stores ? v[s.target] : *b;
        v[s.target] = s.looks_up ? table_entry(v[s.target] % CONSTANTS) : v[s.target];
        bool has_fuel = s.taken > n || ++fuel < FUEL;
        n = v[s.tested] & s.bit && has_fuel ? s.taken : s.otherwise;
    }
    *a = (v[0] ^ v[1]) + (v[2] ^ v[3]);
}

static Step random_step(uint64_t *seed, uint32_t n, uint32_t count)
{
    Step s = {.target = random_below(seed, VARIABLES)};
    /* The last two variables only ever depend on each other, so that some branches stay uniform. */
    uint32_t first = s.target < 2 ? 0 : 2;
    s.left = first + random_below(seed, VARIABLES - first);
    s.right = first + random_below(seed, VARIABLES - first);
    s.factor = 1 + random_below(seed, CONSTANTS - 1);
    s.tested = random_below(seed, VARIABLES);
    s.bit = 1 + random_below(seed, CONSTANTS - 1);
    s.otherwise = n + 1 + (random_below(seed, 3) ? 0 : random_below(seed, count - n));
    s.taken = random_below(seed, 3) ? n + 1 + random_below(seed, count - n) : random_below(seed, n + 1);
    s.stores = random_below(seed, 3) == 0;
    s.looks_up = random_below(seed, 3) == 0;
    return s;
}

static void any_control_flow_computes_as_one_invocation_would(void **state)
{
    static Program p;
    for (uint64_t number = 0; number < seed_count(); number++) {
        uint64_t seed = number;
        uint32_t count = 2 + random_below(&seed, MOST_BLOCKS - 1), common = random_below(&seed, 1000);
        Step steps[MOST_BLOCKS];
        begin(&p, "%v0 = OpVariable %own Function\n%v1 = OpVariable %own Function\n%v2 = OpVariable %own Function %c3\n"
                  "%v3 = OpVariable %own Function\n%fuel = OpVariable %own Function %c0\n");
        add(&p, "%%last = OpIMul %%u32 %%c16 %%c16\n%%end = OpPtrAccessChain %%global %%a %%last\n%%common = OpLoad "
                "%%u32 %%end\n"
                "%%table = OpPtrAccessChain %%global %%b %%last\nOpStore %%v0 %%i\nOpStore %%v1 %%common\nOpStore %%v3 "
                "%%common\nOpBranch %%block0\n");
        for (uint32_t n = 0; n < count; n++) {
            steps[n] = random_step(&seed, n, count);
            /* Each block must follow its dominators, so each is reached from the one before it. */
            steps[n].otherwise = steps[n].taken == n + 1 ? steps[n].otherwise : n + 1;
            add_step(&p, n, steps[n]);
        }
        add(&p,
            "%%block%u = OpLabel\n%%w = OpLoad %%u32 %%v0\n%%x = OpLoad %%u32 %%v1\n%%y = OpLoad %%u32 %%v2\n"
            "%%z = OpLoad %%u32 %%v3\n%%wx = OpBitwiseXor %%u32 %%w %%x\n%%yz = OpBitwiseXor %%u32 %%y %%z\n"
            "%%sum = OpIAdd %%u32 %%wx %%yz\nOpStore %%a_i %%sum\n",
            count);
        uint32_t a[INVOCATIONS + CONSTANTS] = {[INVOCATIONS] = common}, b[INVOCATIONS + CONSTANTS] = {0},
                                 local = local_sizes[random_below(&seed, 8)];
        for (uint32_t i = 0; i < CONSTANTS; i++)
            b[INVOCATIONS + i] = table_entry(i);
        run(*state, &p, local, INVOCATIONS / local, a, b, INVOCATIONS + CONSTANTS);
        for (uint32_t i = 0; i < INVOCATIONS / local * local; i++) {
            uint32_t first, second = 0;
            interpret(steps, count, common, i, &first, &second);
            if (a[i] != first || b[i] != second)
                fail_msg("seed %d, invocation %u of groups of %u:\n%s", (int)number, i, local, p.text);
        }
    }
}

static const char operations[][24] = {
    "IAdd", "ISub", "IMul", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "ShiftLeftLogical", "ShiftRightLogical",
    "UDiv", "UMod"};

static uint32_t operate(uint32_t operation, uint32_t x, uint32_t y)
{
    const uint32_t results[] = {x + y, x - y, x * y, x & y, x | y, x ^ y, x << y % 32, x >> y % 32, x / y, x % y};
    return results[operation];
}

/* The vectorizer reasons about strides, alignments and ranges: each index must still pick its own word, or zero. */
static void any_index_reads_its_own_word(void **state)
{
    enum { LENGTH = 3, WORDS = 700 };
    static const uint32_t numbers[] = {1, 1, 2, 2, 3, 4, 5, 7, 15, 16, 31, 32, 48, 63};
    static Program p;
    for (uint64_t number = 0; number < seed_count(); number++) {
        uint64_t seed = number;
        uint32_t chosen[LENGTH], constants[LENGTH], a[WORDS], b[WORDS] = {0},
                                                              local = local_sizes[random_below(&seed, 8)];
        bool mirrored = random_below(&seed, 4) == 0;
        begin(&p, "");
        add(&p, mirrored ? "%%x0 = OpISub %%u32 %%c63 %%i\n" : "%%x0 = OpCopyObject %%u32 %%i\n");
        for (int n = 0; n < LENGTH; n++) {
            chosen[n] = random_below(&seed, sizeof operations / sizeof *operations);
            constants[n] =
                numbers[random_below(&seed, operations[chosen[n]][0] == 'S' ? 7 : sizeof numbers / sizeof *numbers)];
            add(&p, "%%x%d = Op%s %%u32 %%x%d %%c%u\n", n + 1, operations[chosen[n]], n, constants[n]);
        }
        add(&p, "%%at = OpPtrAccessChain %%global %%a %%x%d\n%%word = OpLoad %%u32 %%at\nOpStore %%b_i %%word\n",
            LENGTH);
        for (uint32_t i = 0; i < WORDS; i++)
            a[i] = i + 1;
        run(*state, &p, local, INVOCATIONS / local, a, b, WORDS);
        for (uint32_t i = 0; i < INVOCATIONS / local * local; i++) {
            uint32_t index = mirrored ? 63 - i : i;
            for (int n = 0; n < LENGTH; n++)
                index = operate(chosen[n], index, constants[n]);
            bool wraps_inside = index >= WORDS && b[i] == index % (1u << 30) + 1;
            if (b[i] != (index < WORDS ? index + 1 : 0) && !wraps_inside)
                fail_msg("seed %d, invocation %u of groups of %u:\n%s", (int)number, i, local, p.text);
        }
    }
}

static double inverse_root(double x)
{
    return 1 / sqrt(x);
}

static const struct Function {
    const char *name;
    double (*of_one)(double), (*of_two)(double, double);
    double ulp;
} functions[] = {
    {"exp", exp, NULL, 2},
    {"exp2", exp2, NULL, 2},
    {"log", log, NULL, 2},
    {"log2", log2, NULL, 3},
    {"sin", sin, NULL, 4},
    {"cos", cos, NULL, 4},
    {"rsqrt", inverse_root, NULL, 2},
    {"pow", NULL, pow, 6},
    {"fmod", NULL, fmod, 0},
    {"remainder", NULL, remainder, 0},
};

static float as_float(uint32_t bits)
{
    float number;
    return *(float *)memcpy(&number, &bits, sizeof bits);
}

/* Most are of moderate size; the rest have any bits, or are a zero or an infinity. */
static uint32_t random_float(uint64_t *seed)
{
    uint32_t bits = (uint32_t)next_random(seed), kind = random_below(seed, 64);
    return kind > 16  ? (bits & 0x807fffff) | (120 + random_below(seed, kind / 2 - 1)) << 23
           : kind > 1 ? bits
                      : (bits & 0x80000000) | kind * 0x7f800000;
}

static void mathematics_keeps_its_precision(void **state)
{
    enum { SAMPLES = 1 << 16 };
    static Program p;
    static uint32_t a[SAMPLES], b[SAMPLES], x[SAMPLES];
    uint64_t seed = 1;
    for (const struct Function *f = functions; f < functions + sizeof functions / sizeof *functions; f++) {
        begin(&p, "");
        add(&p,
            "%%p = OpLoad %%u32 %%a_i\n%%q = OpLoad %%u32 %%b_i\n%%x = OpBitcast %%f32 %%p\n%%y = OpBitcast %%f32 %%q\n"
            "%%r = OpExtInst %%f32 %%std %s %%x %s\n%%s = OpBitcast %%u32 %%r\nOpStore %%a_i %%s\n",
            f->name, f->of_two ? "%y" : "");
        for (int i = 0; i < SAMPLES; i++) {
            a[i] = x[i] = random_float(&seed);
            b[i] = random_float(&seed);
        }
        run(*state, &p, 64, SAMPLES / 64, a, b, SAMPLES);
        for (int i = 0; i < SAMPLES; i++) {
            double got = as_float(a[i]),
                   want = f->of_two ? f->of_two(as_float(x[i]), as_float(b[i])) : f->of_one(as_float(x[i]));
            double ulp = ldexp(1, (int)fmin(fmax(logb(want), -126), 127) - 23);
            if (got != (float)want && !(isnan(got) && isnan(want)) &&
                !(isfinite(want) && fabs(got - want) <= f->ulp * ulp))
                fail_msg("%s(%a, %a) is %a, not %a", f->name, as_float(x[i]), as_float(b[i]), got, want);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_control_flow_computes_as_one_invocation_would),
        cmocka_unit_test(any_index_reads_its_own_word),
        cmocka_unit_test(mathematics_keeps_its_precision),
    };
    return cmocka_run_group_tests(tests, make_context, free_context);
}
