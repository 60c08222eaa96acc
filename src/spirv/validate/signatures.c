/* Ordinary instructions: those whose types the table of signatures gives. */
#include "spirv/validate/core/core.h"

static uint32_t word_of(uint32_t position, uint32_t first)
{
    return position == THE_RESULT ? RESULT_TYPE : first + position - 1;
}

/* What a clause's subject or object stands for, such as "what %p points to", and its type. */
static const char *refer(Checker *c, Inst inst, uint32_t reference, uint32_t first, Type *type)
{
    uint32_t position = reference & POSITION_MASK;
    const char *whole = position == THE_RESULT ? "the result" : id_name(c, inst[word_of(position, first)]);
    *type = position == THE_RESULT ? result_type(c, inst) : operand_type(c, inst, word_of(position, first));
    if (reference < FIRST_PART)
        return position == THE_RESULT ? whole : arena_format(c->arena, "operand %s", whole);
    if ((*type)->opcode == OpTypePointer) {
        *type = (*type)->element;
        return arena_format(c->arena, "what %s points to", whole);
    }
    *type = member_type(c, *type, reference >= SECOND_PART);
    return arena_format(c->arena, "member %d of %s", reference >= SECOND_PART, whole);
}

COLD static bool reject_mismatch(Checker *c, Inst inst, Mismatch mismatch, uint32_t first)
{
    const Clause *clause = mismatch.clause;
    uint32_t operand = word_of(mismatch.position, first);
    uint32_t reference = (clause->subject & ~POSITION_MASK) | mismatch.position;
    Type type, other_type;
    const char *subject = refer(c, inst, reference, first, &type);
    const char *object = refer(c, inst, clause->object, first, &other_type);
    bool is_equality = clause->relation == RELATION_SAME_TYPE || clause->relation == RELATION_ALIKE;
    Text demand = text_in(c->arena);
    if (clause_has_object(clause) && clause->object == reference) {
        put(&demand, "must be square");
    } else if (is_equality) {
        put_format(&demand, "%s is %s", object, a_type(c, other_type));
    } else {
        put(&demand, "must ");
        put_clause(&demand, clause);
        if (clause_has_object(clause))
            put_format(&demand, " %s, %s", object, a_type(c, other_type));
    }
    reject(c, inst, operand, "%s is %s, but %s", subject, a_type(c, type), text_str(&demand).data);
    if (mismatch.position != THE_RESULT)
        note_defined(c, inst[operand]);
    return false;
}

/* spirv-val compares only the shapes of cooperative operands, and a matrix's kind of scalar. */
static bool is_tolerated(const Checker *c, const Clause *clause, const TypeFacts *operand, const TypeFacts *result)
{
    if (clause->relation != RELATION_ALIKE || is_pedantic(c))
        return false;
    if (result->bits & ID_VECTOR_TYPE)
        return operand->bits & ID_VECTOR_TYPE && (operand->count == result->count || !operand->count || !result->count);
    return operand->bits & result->bits & COOPERATIVE_KHR_TYPE;
}

bool expect_signature(Checker *c, Inst inst, const Clause *signature, uint32_t first)
{
    const TypeFacts *types[1 + MAX_SIGNATURE_OPERANDS];
    uint32_t count = 1 + MIN(inst_size(inst) - first, MAX_SIGNATURE_OPERANDS);
    types[THE_RESULT] = &result_type(c, inst)->facts;
    for (uint32_t position = 1; position < count; position++)
        types[position] = &value_type(c, inst[first + position - 1])->facts;
    Mismatch mismatch = signature_check(signature, types, count);
    while (UNLIKELY(mismatch.clause)) {
        if (!is_tolerated(c, mismatch.clause, types[mismatch.position], types[THE_RESULT]))
            return reject_mismatch(c, inst, mismatch, first);
        types[mismatch.position] = types[THE_RESULT];
        mismatch = signature_check(signature, types, count);
    }
    return true;
}

bool expect_same_matrix_shape(Checker *c, Inst inst, uint32_t operand, ShapeMatch match)
{
    enum { SCOPE = TypeCooperativeMatrixKHR_Scope, ROWS, COLUMNS, USE };
    static const char words[][8] = {[SCOPE] = "scope", [ROWS] = "rows", [COLUMNS] = "columns", [USE] = "use"};
    Type result = result_type(c, inst), matrix = operand_type(c, inst, operand);
    if (matrix->opcode != result->opcode)
        return reject_type(c, inst, operand, "an %s, as the result is", opcode_name(result->opcode));
    for (uint32_t index = SCOPE; index < inst_size(result->inst); index++) {
        bool swaps = match == SHAPE_TRANSPOSED && (index == ROWS || index == COLUMNS);
        uint32_t from = swaps ? ROWS + COLUMNS - index : index;
        uint64_t given, wanted;
        if (!known_integer(c, matrix->inst[from], &given) || !known_integer(c, result->inst[index], &wanted) ||
            given == wanted)
            continue;
        if (index == USE && match != SHAPE_EQUAL && given == CooperativeMatrixUseMatrixAccumulatorKHR &&
            has_capability(c, CapabilityCooperativeMatrixConversionsNV))
            continue;
        reject(c, inst, operand, "the %s of %s (%llu) and the %s of the result (%llu) must be equal", words[from],
               id_name(c, inst[operand]), (unsigned long long)given, words[index], (unsigned long long)wanted);
        note_defined(c, inst[operand]);
        return false;
    }
    return true;
}

static void check_ordinary(Checker *c, Inst inst)
{
    expect_signature(c, inst, signature_of(KindOp, operation_of(inst)), inst_first_operand(inst) + operand_shift(inst));
}

/* A signature cannot see the ids that give a cooperative matrix its shape. */
static void check_cooperative(Checker *c, Inst inst)
{
    uint32_t first = inst_first_operand(inst) + operand_shift(inst);
    Opcode operation = operation_of(inst);
    if (!expect_signature(c, inst, signature_of(KindOp, operation), first) ||
        !type_is(result_type(c, inst), COOPERATIVE_MATRIX_TYPE) || operation == OpMatrixTimesScalar)
        return;
    ShapeMatch match = opcode_entry(operation)->inst_class == ClassConversion ? SHAPE_CONVERTED : SHAPE_EQUAL;
    for (uint32_t operand = first; operand < inst_size(inst); operand++)
        expect_same_matrix_shape(c, inst, operand, match);
}

Rule *signature_rule(const Checker *c, Opcode opcode)
{
    if (!signature_of(KindOp, opcode))
        return NULL;
    bool has_matrices = uses_opcode(c, OpTypeCooperativeMatrixKHR) || uses_opcode(c, OpTypeCooperativeMatrixNV);
    return has_matrices ? check_cooperative : check_ordinary;
}
