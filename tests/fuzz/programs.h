/* Makes a valid compute shader or kernel, with no undefined behaviour, from any bytes: each byte is one choice.
 *
 * It has what front ends write: variables of vectors, structs and arrays, calls with pointers, and every kind of
 * construct with every kind of exit. Its result is a buffer of BUFFER_WORDS integers. */
#ifndef WHORL_TESTS_FUZZ_PROGRAMS_H
#define WHORL_TESTS_FUZZ_PROGRAMS_H

#include "spirv/builder/builder.h"

enum { BUFFER_WORDS = 16, MOST_IN_SCOPE = 48, MOST_FUNCTIONS = 4, DEEPEST_STATEMENT = 5, DEEPEST_EXPRESSION = 3 };

typedef enum Sort { SORT_WORD, SORT_VECTOR, SORT_ARRAY, SORT_STRUCT, SORT_COUNT } Sort;

typedef struct Named {
    Id id;
    Sort sort;
    uint32_t storage_class;
} Named;

/* What a statement can use, and where it may go. Each nested one gets a copy. */
typedef struct Reach {
    Named values[MOST_IN_SCOPE], variables[MOST_IN_SCOPE];
    uint32_t value_count, variable_count, depth;
    Id break_to, loop_merge, continue_to;
    bool may_return;
} Reach;

typedef struct Generator {
    Builder *b;
    const uint8_t *next, *end;
    bool is_kernel, is_in_main;
    Id types[SORT_COUNT], boolean, signed_word, buffer, functions[MOST_FUNCTIONS];
    uint32_t function_count;
} Generator;

static uint32_t choose(Generator *g, uint32_t count)
{
    return g->next < g->end ? *g->next++ % count : 0;
}

static uint32_t part_count_of(Sort sort)
{
    return sort == SORT_WORD ? 0 : sort == SORT_VECTOR ? 4 : 3;
}

/* A struct has a word, a vector and an array. */
static Sort part_sort(Sort sort, uint32_t index)
{
    return sort == SORT_STRUCT ? (Sort)index : SORT_WORD;
}

static Id constant_of_sort(Generator *g, Sort sort)
{
    static const uint32_t numbers[] = {0, 1, 2, 3, 5, 31, 0x80000000, 0xffffffff};
    Id parts[4];
    for (uint32_t index = 0; index < part_count_of(sort); index++)
        parts[index] = constant_of_sort(g, part_sort(sort, index));
    return sort == SORT_WORD ? build_u32(g->b, numbers[choose(g, COUNT_OF(numbers))])
                             : build_op(g->b, OpConstantComposite, g->types[sort], parts, part_count_of(sort));
}

static Id expression(Generator *g, Reach *r, Sort sort, int depth);

static Id index_below(Generator *g, Reach *r, uint32_t count, int depth)
{
    if (choose(g, 4) != 3)
        return build_u32(g->b, choose(g, count));
    Id any = expression(g, r, SORT_WORD, depth + 1);
    return BUILD(g->b, OpUMod, g->types[SORT_WORD], any, build_u32(g->b, count));
}

/* A pointer to a value of that sort, or 0. */
static Id place_of(Generator *g, Reach *r, Sort sort, int depth)
{
    Builder *b = g->b;
    uint32_t at = choose(g, r->variable_count + 2);
    if (at >= r->variable_count && sort == SORT_WORD) {
        Id index = index_below(g, r, BUFFER_WORDS, depth);
        Id type = build_pointer_type(b, g->is_kernel ? StorageClassCrossWorkgroup : StorageClassStorageBuffer,
                                     g->types[sort]);
        return g->is_kernel ? BUILD(b, OpInBoundsPtrAccessChain, type, g->buffer, index)
                            : BUILD(b, OpAccessChain, type, g->buffer, build_u32(b, 0), index);
    }
    Named place = at < r->variable_count ? r->variables[at] : (Named){0};
    while (place.id && place.sort != sort) {
        if (place.sort != SORT_STRUCT && sort != SORT_WORD)
            return 0;
        uint32_t member = place.sort != SORT_STRUCT ? 0 : sort == SORT_WORD ? choose(g, 3) : sort;
        Id index =
            place.sort == SORT_STRUCT ? build_u32(b, member) : index_below(g, r, part_count_of(place.sort), depth);
        place.sort = part_sort(place.sort, member);
        place.id =
            BUILD(b, OpAccessChain, build_pointer_type(b, place.storage_class, g->types[place.sort]), place.id, index);
    }
    return place.id;
}

static Id condition(Generator *g, Reach *r, int depth)
{
    static const Opcode tests[] = {OpIEqual,     OpINotEqual, OpULessThan, OpSGreaterThanEqual,
                                   OpLogicalAnd, OpLogicalOr, OpLogicalNot};
    uint32_t choice = choose(g, depth < DEEPEST_EXPRESSION ? COUNT_OF(tests) + 1 : 4);
    if (choice == COUNT_OF(tests))
        return build_bool(g->b, choose(g, 2));
    Id operands[2];
    uint32_t count = tests[choice] == OpLogicalNot ? 1 : 2;
    for (uint32_t at = 0; at < count; at++)
        operands[at] = choice < 4 ? expression(g, r, SORT_WORD, depth + 1) : condition(g, r, depth + 1);
    return build_op(g->b, tests[choice], g->boolean, operands, count);
}

static Id arithmetic(Generator *g, Reach *r, Sort sort, int depth)
{
    static const Opcode opcodes[] = {OpIAdd, OpISub, OpIMul, OpBitwiseAnd, OpBitwiseOr, OpBitwiseXor, OpUDiv};
    Builder *b = g->b;
    Opcode opcode = opcodes[choose(g, COUNT_OF(opcodes) - (sort != SORT_WORD))];
    Id left = expression(g, r, sort, depth + 1), right = expression(g, r, sort, depth + 1);
    if (opcode == OpUDiv)
        right = BUILD(b, OpBitwiseOr, g->types[sort], right, build_u32(b, 1));
    if (opcode == OpUDiv || sort != SORT_WORD || g->is_kernel || choose(g, 4) != 3)
        return BUILD(b, opcode, g->types[sort], left, right);
    left = BUILD(b, OpBitcast, g->signed_word, left);
    return BUILD(b, OpBitcast, g->types[sort], BUILD(b, opcode, g->signed_word, left, right));
}

static Id composite(Generator *g, Reach *r, Sort sort, int depth)
{
    Builder *b = g->b;
    uint32_t words[6], choice = choose(g, sort == SORT_VECTOR ? 3 : 2);
    if (sort == SORT_WORD) {
        Sort whole = (Sort)(1 + choose(g, 3));
        Id value = expression(g, r, whole, depth + 1);
        return BUILD(b, OpCompositeExtract, g->types[sort], value,
                     whole == SORT_STRUCT ? 0 : choose(g, part_count_of(whole)));
    }
    if (choice == 1) {
        uint32_t index = choose(g, part_count_of(sort));
        Id part = expression(g, r, part_sort(sort, index), depth + 1);
        return BUILD(b, OpCompositeInsert, g->types[sort], part, expression(g, r, sort, depth + 1), index);
    }
    uint32_t count = choice ? 6 : part_count_of(sort);
    for (uint32_t at = 0; at < count; at++)
        words[at] = choice && at >= 2 ? choose(g, 8) : expression(g, r, choice ? sort : part_sort(sort, at), depth + 1);
    return build_op(b, choice ? OpVectorShuffle : OpCompositeConstruct, g->types[sort], words, count);
}

static Id new_variable(Generator *g, Sort sort, uint32_t storage_class, Id initializer)
{
    const uint32_t words[] = {storage_class, initializer};
    return build_op(g->b, OpVariable, build_pointer_type(g->b, storage_class, g->types[sort]), words,
                    initializer ? 2 : 1);
}

/* Each function takes a word, a pointer to a vector, and the kernel's buffer. */
static Id call(Generator *g, Reach *r, int depth)
{
    Builder *b = g->b;
    Id function = g->functions[choose(g, g->function_count)], argument = expression(g, r, SORT_WORD, depth + 1);
    Named passed = r->variable_count ? r->variables[choose(g, r->variable_count)] : (Named){0};
    if (passed.sort != SORT_VECTOR || passed.storage_class != StorageClassFunction) {
        passed.id = new_variable(g, SORT_VECTOR, StorageClassFunction, 0);
        BUILD(b, OpStore, 0, passed.id, expression(g, r, SORT_VECTOR, depth + 1));
    }
    return build_op(b, OpFunctionCall, g->types[SORT_WORD], (const Id[]){function, argument, passed.id, g->buffer},
                    3 + g->is_kernel);
}

static Id expression(Generator *g, Reach *r, Sort sort, int depth)
{
    uint32_t choice = choose(g, depth < DEEPEST_EXPRESSION ? 10 : 4);
    Id value = 0;
    if (choice == 1 && r->value_count) {
        Named earlier = r->values[choose(g, r->value_count)];
        if (earlier.sort == sort)
            return earlier.id;
    } else if ((choice == 2 || choice == 3) && (value = place_of(g, r, sort, depth))) {
        value = BUILD(g->b, OpLoad, g->types[sort], value);
    } else if ((choice == 4 || choice == 5) && sort <= SORT_VECTOR) {
        value = arithmetic(g, r, sort, depth);
    } else if (choice == 6 || choice == 7) {
        value = composite(g, r, sort, depth);
    } else if (choice == 8 && sort == SORT_WORD) {
        Id test = condition(g, r, depth + 1), yes = expression(g, r, sort, depth + 1);
        value = BUILD(g->b, OpSelect, g->types[sort], test, yes, expression(g, r, sort, depth + 1));
    } else if (choice == 9 && sort == SORT_WORD && g->function_count) {
        value = call(g, r, depth);
    }
    if (value && r->value_count < MOST_IN_SCOPE)
        r->values[r->value_count++] = (Named){value, sort};
    return value ? value : constant_of_sort(g, sort);
}

static void leave_function(Generator *g, Reach *r)
{
    if (g->is_in_main)
        build_op(g->b, OpReturn, 0, NULL, 0);
    else
        BUILD(g->b, OpReturnValue, 0, expression(g, r, SORT_WORD, 1));
}

static void statements(Generator *g, Reach *r);

/* A block that ends by going on to `next`, or by leaving a construct. */
static void body(Generator *g, const Reach *outer, Id label, Id next)
{
    Reach r = *outer;
    r.depth++;
    build_block(g->b, label);
    statements(g, &r);
    const Id exits[] = {r.break_to, r.continue_to, r.loop_merge};
    uint32_t choice = choose(g, 12);
    if (choice == 11 && r.may_return)
        leave_function(g, &r);
    else
        BUILD(g->b, OpBranch, 0, choice >= 8 && choice < 11 && exits[choice - 8] ? exits[choice - 8] : next);
}

static void selection(Generator *g, Reach *r)
{
    Builder *b = g->b;
    Id test = condition(g, r, 1), yes = build_id(b), merge = build_id(b), no = choose(g, 2) ? build_id(b) : merge;
    if (!g->is_kernel)
        BUILD(b, OpSelectionMerge, 0, merge, choose(g, 8) == 7 ? SelectionControlFlatten : SelectionControlNone);
    BUILD(b, OpBranchConditional, 0, test, yes, no);
    body(g, r, yes, merge);
    if (no != merge)
        body(g, r, no, merge);
    build_block(b, merge);
}

static void choice_of_cases(Generator *g, Reach *r)
{
    Builder *b = g->b;
    Reach inner = *r;
    uint32_t count = choose(g, 4), words[8] = {index_below(g, r, 4, 1), build_id(b)};
    inner.break_to = build_id(b);
    for (uint32_t at = 0; at < count; at++) {
        words[2 + 2 * at] = at;
        words[3 + 2 * at] = build_id(b);
    }
    if (!g->is_kernel)
        BUILD(b, OpSelectionMerge, 0, inner.break_to, SelectionControlNone);
    build_op(b, OpSwitch, 0, words, 2 + 2 * count);
    body(g, &inner, words[1], inner.break_to);
    for (uint32_t at = 0; at < count; at++)
        body(g, &inner, words[3 + 2 * at], at + 1 < count && choose(g, 3) == 2 ? words[5 + 2 * at] : inner.break_to);
    build_block(b, inner.break_to);
}

/* Its counter is tested before each iteration or after it. */
static void loop(Generator *g, Reach *r)
{
    Builder *b = g->b;
    Id word = g->types[SORT_WORD], counter = new_variable(g, SORT_WORD, StorageClassFunction, 0);
    Id limit = index_below(g, r, 4, 1), header = build_id(b), start = build_id(b);
    Reach inner = *r, last = *r;
    inner.break_to = inner.loop_merge = build_id(b);
    inner.continue_to = build_id(b);
    bool tests_first = choose(g, 2);
    BUILD(b, OpStore, 0, counter, build_u32(b, 0));
    BUILD(b, OpBranch, 0, header);
    build_block(b, header);
    Id count = BUILD(b, OpLoad, word, counter), test = BUILD(b, OpULessThan, g->boolean, count, limit);
    if (inner.value_count < MOST_IN_SCOPE)
        inner.values[inner.value_count++] = (Named){count, SORT_WORD};
    if (!g->is_kernel)
        BUILD(b, OpLoopMerge, 0, inner.break_to, inner.continue_to, choose(g, 2) ? LoopControlUnroll : LoopControlNone);
    build_op(b, tests_first ? OpBranchConditional : OpBranch, 0,
             (const Id[]){test, start, inner.break_to} + !tests_first, tests_first ? 3 : 1);
    body(g, &inner, start, inner.continue_to);
    build_block(b, inner.continue_to);
    last.break_to = last.loop_merge = last.continue_to = 0;
    last.may_return = false;
    last.depth = MAX(last.depth + 1, DEEPEST_STATEMENT - 3);
    if (choose(g, 4) == 3)
        statements(g, &last);
    BUILD(b, OpStore, 0, counter, BUILD(b, OpIAdd, word, count, build_u32(b, 1)));
    if (tests_first)
        BUILD(b, OpBranch, 0, header);
    else
        BUILD(b, OpBranchConditional, 0, limit == build_u32(b, 0) ? build_bool(b, false) : test, header,
              inner.break_to);
    build_block(b, inner.break_to);
}

static void statement(Generator *g, Reach *r)
{
    Builder *b = g->b;
    uint32_t choice = choose(g, r->depth < DEEPEST_STATEMENT ? 11 : 7);
    Sort sort = choice < 3 ? SORT_WORD : (Sort)choose(g, SORT_COUNT);
    Id exit = choice == 6 && choose(g, 2) ? r->break_to : r->continue_to;
    if (choice < 5) {
        Id value = expression(g, r, sort, 0), target = place_of(g, r, sort, 1);
        if (target)
            BUILD(b, OpStore, 0, target, value);
    } else if (choice == 5 && r->variable_count < MOST_IN_SCOPE) {
        bool has_initializer = choose(g, 2);
        Id variable = new_variable(g, sort, StorageClassFunction, has_initializer ? constant_of_sort(g, sort) : 0);
        if (!has_initializer)
            BUILD(b, OpStore, 0, variable, expression(g, r, sort, 0));
        r->variables[r->variable_count++] = (Named){variable, sort, StorageClassFunction};
    } else if (choice == 6 && exit) {
        Id test = condition(g, r, 1), next = build_id(b);
        BUILD(b, OpBranchConditional, 0, test, exit, next);
        build_block(b, next);
    } else if (choice > 6) {
        (choice == 10 ? loop : choice == 9 ? choice_of_cases : selection)(g, r);
    }
}

static void statements(Generator *g, Reach *r)
{
    for (uint32_t count = choose(g, r->depth ? 4 : 10); count > 0; count--)
        statement(g, r);
}

static Id function(Generator *g, const Reach *globals)
{
    Builder *b = g->b;
    Reach r = *globals;
    Id word = g->types[SORT_WORD], result = g->is_in_main ? build_void_type(b) : word;
    Id signature[] = {result, word, build_pointer_type(b, StorageClassFunction, g->types[SORT_VECTOR]), 0};
    uint32_t count = g->is_in_main ? 1 : 3;
    if (g->is_kernel)
        signature[count++] = build_pointer_type(b, StorageClassCrossWorkgroup, word);
    Id type = build_op(b, OpTypeFunction, 0, signature, count);
    Id id = BUILD(b, OpFunction, result, choose(g, 8) == 7 ? FunctionControlDontInline : FunctionControlNone, type);
    if (!g->is_in_main) {
        r.values[r.value_count++] = (Named){build_op(b, OpFunctionParameter, word, NULL, 0), SORT_WORD};
        r.variables[r.variable_count++] =
            (Named){build_op(b, OpFunctionParameter, signature[2], NULL, 0), SORT_VECTOR, StorageClassFunction};
    }
    if (g->is_kernel)
        g->buffer = build_op(b, OpFunctionParameter, signature[count - 1], NULL, 0);
    build_block(b, build_id(b));
    statements(g, &r);
    /* What is left in the variables becomes part of the result. */
    for (uint32_t at = 0; g->is_in_main && at < 4; at++) {
        Reach none = {.variable_count = 0};
        Id value = expression(g, &r, SORT_WORD, 0);
        BUILD(b, OpStore, 0, place_of(g, &none, SORT_WORD, DEEPEST_EXPRESSION), value);
    }
    leave_function(g, &r);
    return id;
}

static void declare_buffer(Generator *g)
{
    Builder *b = g->b;
    Id length = build_u32(b, BUFFER_WORDS), array = BUILD(b, OpTypeArray, 0, g->types[SORT_WORD], length);
    Id block = BUILD(b, OpTypeStruct, 0, array);
    g->buffer =
        BUILD(b, OpVariable, build_pointer_type(b, StorageClassStorageBuffer, block), StorageClassStorageBuffer);
    build_decoration(b, array, DecorationArrayStride, WORDS(4));
    build_decoration(b, block, DecorationBlock, NULL, 0);
    build_member_decoration(b, block, 0, DecorationOffset, WORDS(0));
    build_decoration(b, g->buffer, DecorationDescriptorSet, WORDS(0));
    build_decoration(b, g->buffer, DecorationBinding, WORDS(0));
}

static Module *generate_program(Job *job, const uint8_t *bytes, size_t size)
{
    Generator g = {builder_new(job), bytes, bytes + size};
    Builder *b = g.b;
    g.is_kernel = choose(&g, 4) == 3;
    b->version = WHORL_SPIRV_VERSION(1, 3 + choose(&g, 4));
    build_capability(b, g.is_kernel ? CapabilityKernel : CapabilityShader);
    if (g.is_kernel)
        build_capability(b, CapabilityAddresses);
    build_memory_model(b, g.is_kernel ? AddressingModelPhysical32 : AddressingModelLogical,
                       g.is_kernel ? MemoryModelOpenCL : MemoryModelGLSL450);
    Id word = g.types[SORT_WORD] = build_int_type(b, 32, false), three = build_u32(b, 3);
    g.boolean = build_bool_type(b);
    g.types[SORT_VECTOR] = build_vector_type(b, word, 4);
    g.types[SORT_ARRAY] = BUILD(b, OpTypeArray, 0, word, three);
    g.types[SORT_STRUCT] = build_op(b, OpTypeStruct, 0, g.types, 3);
    Reach globals = {.may_return = true};
    if (!g.is_kernel) {
        g.signed_word = build_int_type(b, 32, true);
        declare_buffer(&g);
        for (uint32_t count = choose(&g, 3); count > 0; count--) {
            Sort sort = (Sort)choose(&g, SORT_COUNT);
            Id variable = new_variable(&g, sort, StorageClassPrivate, constant_of_sort(&g, sort));
            globals.variables[globals.variable_count++] = (Named){variable, sort, StorageClassPrivate};
        }
    }
    for (uint32_t count = choose(&g, MOST_FUNCTIONS + 1); g.function_count < count; g.function_count++)
        g.functions[g.function_count] = function(&g, &globals);
    g.is_in_main = true;
    Id main = function(&g, &globals);
    build_entry_point(b, g.is_kernel ? ExecutionModelKernel : ExecutionModelGLCompute, main, STR("main"), NULL, 0);
    if (!g.is_kernel)
        build_execution_mode(b, main, ExecutionModeLocalSize, WORDS(1, 1, 1));
    return builder_finish(b, &(FinishOptions){.list_interfaces = true});
}

#endif
