/* Applies the table of spirv/semantics/signatures.h: an interpreter of clauses. Those on types alone, which nearly all
 * instructions of a module have, are tested in one loop and put into words only if they fail. */
#include "spirv/validate/core/core.h"
#include "spirv/validate/memory/memory.h"

#include <assert.h>

/* An instruction with the types at its positions. */
typedef struct Typed {
    Inst inst;
    uint32_t first, count; /* The word of position 1, and the number of positions. */
    Type types[MAX_POSITION + 1];
} Typed;

static uint32_t word_of(const Typed *typed, uint32_t position)
{
    return position == THE_RESULT ? RESULT_TYPE : typed->first + position - 1;
}

/* The type that a subject or an object stands for, or NULL if it is absent. */
static inline Type type_of(const Checker *c, const Typed *typed, uint32_t reference)
{
    if (LIKELY(reference < typed->count))
        return typed->types[reference];
    if ((reference & POSITION_MASK) >= typed->count)
        return NULL;
    Type whole = typed->types[reference & POSITION_MASK];
    uint32_t part = reference >= SECOND_PART;
    if (whole->opcode == OpTypePointer)
        return part == 0 ? whole->element : NULL;
    return whole->opcode == OpTypeStruct && part < whole->count ? member_type(c, whole, part) : NULL;
}

/* --- Clauses on types --- */

static uint32_t rows_of(Type type)
{
    return type->opcode == OpTypeMatrix ? type->element->count : 0;
}

static bool same_shape(Type a, Type b)
{
    int shape_a = __builtin_ctzll(a->bits) / SCALAR_KIND_COUNT, shape_b = __builtin_ctzll(b->bits) / SCALAR_KIND_COUNT;
    return shape_a == shape_b && (a->count == b->count || !a->count || !b->count);
}

/* spirv-val compares only the shapes of cooperative operands, and a matrix's kind of scalar. */
static bool are_cooperative_and_alike(const Checker *c, Type a, Type b)
{
    if (!(b->bits & (COOPERATIVE_KHR_TYPE | ID_VECTOR_TYPE)) || !same_shape(a, b))
        return false;
    return a->scalar == b->scalar ||
           (!is_pedantic(c) && (b->bits & ID_VECTOR_TYPE || a->bits & b->bits & COOPERATIVE_KHR_TYPE));
}

/* False also for a clause that the types alone do not settle. */
static inline bool types_satisfy(const Checker *c, const Clause *clause, Type a, Type b)
{
    switch ((Constraint)clause->constraint) {
    case CONSTRAINT_IN_SET: return type_is(a, clause->set);
    case CONSTRAINT_IN_STORAGE: return storage_in(a->storage, clause->argument);
    case CONSTRAINT_DECLARED_BY: return a->opcode == clause->argument;
    case CONSTRAINT_SAME_TYPE: return a == b;
    case CONSTRAINT_ALIKE: return a == b || are_cooperative_and_alike(c, a, b);
    case CONSTRAINT_SAME_SCALAR: return a->scalar == b->scalar;
    case CONSTRAINT_OTHER_SCALAR: return a->scalar != b->scalar;
    case CONSTRAINT_SAME_WIDTH: return a->width == b->width;
    case CONSTRAINT_OTHER_WIDTH: return a->width != b->width;
    case CONSTRAINT_HALF_WIDTH: return 2 * (uint64_t)a->width == b->width;
    case CONSTRAINT_SAME_COUNT: return a->count == b->count;
    case CONSTRAINT_SAME_SHAPE: return same_shape(a, b);
    case CONSTRAINT_SAME_ROWS: return rows_of(a) == rows_of(b);
    case CONSTRAINT_ROWS_ARE_COUNT: return rows_of(a) == b->count;
    case CONSTRAINT_COUNT_IS_ROWS: return a->count == rows_of(b);
    case CONSTRAINT_SAME_MATRIX:
    case CONSTRAINT_CONVERTED_MATRIX: return !(b->bits & COOPERATIVE_MATRIX_TYPE);
    case CONSTRAINT_NONE:
    case CONSTRAINT_PEDANTIC: return true;
    default: return false;
    }
}

/* Such as "what %p points to". */
static const char *reference_text(Checker *c, const Typed *typed, uint32_t reference)
{
    uint32_t position = reference & POSITION_MASK;
    const char *whole = position == THE_RESULT ? "the result" : id_name(c, typed->inst[word_of(typed, position)]);
    if (reference < FIRST_PART)
        return position == THE_RESULT ? whole : arena_format(c->arena, "operand %s", whole);
    if (typed->types[position]->opcode == OpTypePointer)
        return arena_format(c->arena, "what %s points to", whole);
    return arena_format(c->arena, "member %d of %s", reference >= SECOND_PART, whole);
}

/* What a clause on types asks of its subject, to follow "but". */
static const char *demand_text(Checker *c, const Typed *typed, const Clause *clause)
{
    static const char relations[][48] = {
        [CONSTRAINT_SAME_SCALAR] = "have the scalar type of",
        [CONSTRAINT_OTHER_SCALAR] = "differ in its scalar type from",
        [CONSTRAINT_SAME_WIDTH] = "have the bit width of",
        [CONSTRAINT_OTHER_WIDTH] = "differ in bit width from",
        [CONSTRAINT_HALF_WIDTH] = "have half the bit width of",
        [CONSTRAINT_SAME_COUNT] = "have as many components or columns as",
        [CONSTRAINT_SAME_SHAPE] = "have the shape of",
        [CONSTRAINT_SAME_ROWS] = "have as many rows as",
        [CONSTRAINT_ROWS_ARE_COUNT] = "have a row for each component or column of",
        [CONSTRAINT_COUNT_IS_ROWS] = "have a component or column for each row of",
    };
    assert(clause->constraint < COUNT_OF(relations));
    const char *object = reference_text(c, typed, clause->object);
    const char *type = a_type(c, type_of(c, typed, clause->object));
    switch (clause->constraint) {
    case CONSTRAINT_IN_SET: return arena_format(c->arena, "must be %s", type_set_text(c, clause->set));
    case CONSTRAINT_IN_STORAGE:
        return arena_format(c->arena, "must be in the storage class %s", storage_set_text(c, clause->argument));
    case CONSTRAINT_DECLARED_BY: return arena_format(c->arena, "must be an %s", opcode_name(clause->argument));
    case CONSTRAINT_SAME_TYPE:
    case CONSTRAINT_ALIKE: return arena_format(c->arena, "%s is %s", object, type);
    default:
        if (clause->object == clause->subject)
            return "must be square";
        return arena_format(c->arena, "must %s %s, %s", relations[clause->constraint], object, type);
    }
}

COLD static void reject_types(Checker *c, const Typed *typed, const Clause *clause, uint32_t subject)
{
    uint32_t position = subject & POSITION_MASK, operand = word_of(typed, position);
    if (clause->constraint == CONSTRAINT_SAME_TYPE && subject == position && clause->object == THE_RESULT) {
        reject_other_type(c, typed->inst, operand, typed->types[THE_RESULT]);
        return;
    }
    reject(c, typed->inst, operand, "%s is %s, but %s", reference_text(c, typed, subject),
           a_type(c, type_of(c, typed, subject)), demand_text(c, typed, clause));
    if (position != THE_RESULT)
        note_defined(c, typed->inst[operand]);
}

/* --- Clauses on operands --- */

/* What a cooperative matrix or vector is loaded from or stored to. */
static void check_memory(Checker *c, Inst inst, uint32_t operand, const Clause *clause)
{
    Type pointer = operand_type(c, inst, operand), pointee = pointer->element;
    bool of_arrays = clause->set == (ARRAY_TYPE | RUNTIME_ARRAY_TYPE);
    expect_logical_pointer(c, inst, operand);
    if (clause->argument)
        expect_operand(c, inst, operand, TYPED_POINTER_TYPE);
    if (clause->argument || c->vulkan)
        expect_storage(of_arrays ? c : citing(c, "StandaloneSpirv-Pointer-08973"), inst, operand, IN_SHARED_MEMORY);
    if (pointer->opcode == OpTypePointer &&
        (!type_is(pointee, clause->set) || (of_arrays && !type_is(pointee->element, NUMBERS))))
        reject_type(c, inst, operand, "a pointer to %s",
                    of_arrays ? "an array of numbers or of their vectors" : type_set_text(c, clause->set));
}

static void check_elements(Checker *c, Inst inst, uint32_t operand, const Clause *clause)
{
    Type type = typed_operand(c, inst, operand);
    bool is_array = clause->constraint == CONSTRAINT_ARRAY;
    if (type->opcode != (is_array ? OpTypeArray : OpTypeMatrix) || type->count != clause->argument ||
        !type_is(type->element, clause->set))
        reject_type(c, inst, operand, is_array ? "an array of %u, each %s" : "a matrix of %u columns, each %s",
                    clause->argument, type_set_text(c, clause->set));
}

static void check_matrix_use(Checker *c, Inst inst, uint32_t operand, const Clause *clause)
{
    Type type = typed_operand(c, inst, operand);
    if (!type_is(type, clause->set))
        reject_outside_set(c, inst, operand, clause->set);
    else if (!known_to_be(c, type->inst[TypeCooperativeMatrixKHR_Use], clause->argument))
        reject_type(c, inst, operand, "a matrix whose use is %s",
                    value_name(KindCooperativeMatrixUse, clause->argument));
}

/* For a clause that types_satisfy does not pass. */
static void check_clause(Checker *c, const Typed *typed, const Clause *clause, uint32_t subject)
{
    Inst inst = typed->inst;
    Type type = type_of(c, typed, subject);
    uint32_t operand = word_of(typed, subject & POSITION_MASK);
    switch ((Constraint)clause->constraint) {
    case CONSTRAINT_SAME_MATRIX: expect_same_matrix_shape(c, inst, operand, SHAPE_EQUAL); break;
    case CONSTRAINT_CONVERTED_MATRIX: expect_same_matrix_shape(c, inst, operand, SHAPE_CONVERTED); break;
    case CONSTRAINT_CONSTANT:
    case CONSTRAINT_CONSTANT_BEFORE_1_5:
        if (expect_operand(c, inst, operand, clause->set) &&
            (clause->constraint == CONSTRAINT_CONSTANT || c->minor < 5))
            expect_constant(c, inst, operand, clause->set);
        break;
    case CONSTRAINT_PAIRED:
        if (!has_operand(inst, operand + 1))
            reject(c, inst, operand, "%s needs Bits after it", operand_role(c, inst, operand));
        expect_operand(c, inst, operand, clause->set);
        break;
    case CONSTRAINT_SIZE:
        expect_operand(c, inst, operand,
                       clause->set | (c->addressing_model == AddressingModelPhysical64 ? BITS_64 : BITS_32));
        break;
    case CONSTRAINT_DEFINED_BY: expect_defined_by(c, inst, operand, clause->argument); break;
    case CONSTRAINT_POINTER_TO:
        if (type->opcode != OpTypePointer || type->element->opcode != clause->argument)
            reject_type(c, inst, operand, "a pointer to an %s", opcode_name(clause->argument));
        break;
    case CONSTRAINT_VARIABLE:
        if (expect_defined_by(c, inst, operand, OpVariable))
            expect_storage(c, inst, operand, clause->argument);
        break;
    case CONSTRAINT_ARRAY:
    case CONSTRAINT_MATRIX: check_elements(c, inst, operand, clause); break;
    case CONSTRAINT_MATRIX_USE: check_matrix_use(c, inst, operand, clause); break;
    case CONSTRAINT_RANKED:
        if (type->opcode != OpTypeTensorARM || !has_operand(type->inst, TypeTensorARM_Rank))
            reject_type(c, inst, operand, "a tensor that has a rank");
        break;
    case CONSTRAINT_MEMORY: check_memory(c, inst, operand, clause); break;
    case CONSTRAINT_EXECUTION_SCOPE: check_execution_scope(c, inst, operand); break;
    case CONSTRAINT_READ_OPERANDS: check_memory_operands(c, inst, operand, typed->first, ACCESS_READ); break;
    case CONSTRAINT_WRITE_OPERANDS: check_memory_operands(c, inst, operand, typed->first, ACCESS_WRITE); break;
    case CONSTRAINT_MODELS: require_models(c, inst, clause->argument, NULL); break;
    default: reject_types(c, typed, clause, subject);
    }
}

/* --- Signatures --- */

/* Returns whether the types alone satisfied each clause. */
static bool apply_clauses(Checker *c, Inst inst, const Clause *signature, uint32_t first)
{
    Typed typed;
    typed.inst = inst;
    typed.first = first;
    typed.count = 1 + MIN(inst_size(inst) - first, MAX_POSITION);
    typed.types[THE_RESULT] = result_type(c, inst);
    for (uint32_t position = 1; position < typed.count; position++)
        typed.types[position] = value_type(c, inst[first + position - 1]);

    bool is_settled = true;
    uint32_t next = typed.types[THE_RESULT] == NO_TYPE ? 1 : THE_RESULT;
    for (const Clause *clause = signature; clause->constraint != CONSTRAINT_END; clause++) {
        bool of_each = clause->subject == EACH_OPERAND;
        uint32_t subject = of_each ? 1 : clause->subject;
        if (subject == NEXT_POSITION)
            subject = next++;
        Type object = type_of(c, &typed, clause->object);
        for (uint32_t end = of_each ? typed.count : subject + 1; object && subject < end; subject++) {
            Type type = type_of(c, &typed, subject);
            if (type && UNLIKELY(!types_satisfy(c, clause, type, object))) {
                is_settled = false;
                check_clause(c, &typed, clause, subject);
            }
        }
    }
    return is_settled;
}

static SatisfiedSignature *satisfied_last(const Checker *c, uintptr_t key, Id result)
{
    return &c->core->satisfied[hash_mix(key, result) % COUNT_OF(c->core->satisfied)];
}

ALWAYS_INLINE bool is_satisfied(const Checker *c, Inst inst, uintptr_t key, uint32_t first)
{
    uint32_t count = inst_size(inst) - first;
    const SatisfiedSignature *last = satisfied_last(c, key, inst_type(inst));
    if (last->key != key || last->result != inst_type(inst) || last->operand_count != count)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        if (last->operands[i] != id_type(c->module, inst[first + i]))
            return false;
    }
    return true;
}

static bool expect_anew(Checker *c, Inst inst, const Clause *signature, uintptr_t key, uint32_t first)
{
    uint32_t count = inst_size(inst) - first;
    size_t earlier_faults = c->faults;
    if (apply_clauses(c, inst, signature, first) && count <= MOST_REMEMBERED_OPERANDS) {
        SatisfiedSignature *last = satisfied_last(c, key, inst_type(inst));
        *last = (SatisfiedSignature){key, count, inst_type(inst)};
        for (uint32_t i = 0; i < count; i++)
            last->operands[i] = id_type(c->module, inst[first + i]);
    }
    return c->faults == earlier_faults;
}

bool expect_signature(Checker *c, Inst inst, const Clause *signature, uint32_t first)
{
    uintptr_t key = (uintptr_t)signature;
    return is_satisfied(c, inst, key, first) || expect_anew(c, inst, signature, key, first);
}

static void check_signature(Checker *c, Inst inst)
{
    Opcode operation = operation_of(inst);
    uint32_t first = inst_first_operand(inst) + operand_shift(inst);
    if (UNLIKELY(!is_satisfied(c, inst, operation, first)))
        expect_anew(c, inst, signature_of(KindOp, operation), operation, first);
}

Rule *signature_rule(const Checker *c, Opcode opcode)
{
    const Clause *signature = signature_of(KindOp, opcode);
    return signature && (signature->constraint != CONSTRAINT_PEDANTIC || is_pedantic(c)) ? check_signature : NULL;
}
