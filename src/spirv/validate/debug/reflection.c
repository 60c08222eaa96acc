/* NonSemantic.ClspvReflection. The grammar's names for the operands tell what each is. */
#include "base/number.h"
#include "spirv/validate/debug/debug.h"

typedef struct ReflectionState {
    StrMap kernel_names; /* The function of each GLCompute entry point's name. */
    Map other_entries;   /* The functions of all other entry points. */
} ReflectionState;

enum { LATEST_REVISION = 7, REVISION_OF_KERNEL_FLAGS = 5 };

/* Each revision adds instructions at the end. */
static uint32_t revision_of(uint32_t instruction)
{
    static const uint32_t first_of_next[] = {Clspv_SpecConstantSubgroupMaxSize, Clspv_ArgumentPointerPushConstant,
                                             Clspv_ArgumentStorageTexelBuffer, Clspv_ConstantDataPointerPushConstant};
    uint32_t revision = 1;
    while (revision <= COUNT_OF(first_of_next) && instruction >= first_of_next[revision - 1])
        revision++;
    return revision;
}

/* No two entry points have one model and one name, so one name stands for one GLCompute function. */
static void index_entry_points(Checker *c, ReflectionState *state)
{
    VEC_EACH(const EntryPoint, entry, &c->annotations->entry_points) {
        if (entry->model == ExecutionModelGLCompute)
            *str_map_at(c->arena, &state->kernel_names, entry->name) = entry->function;
        else
            *map_at(c->arena, &state->other_entries, entry->function) = true;
    }
}

static bool is_kernel_named(Checker *c, Id function, Str name)
{
    ReflectionState *state = FAMILY_STATE(c, reflection, ReflectionState);
    if (state->kernel_names.count == 0 && state->other_entries.count == 0)
        index_entry_points(c, state);
    return str_map_get(&state->kernel_names, name) == function && !map_get(&state->other_entries, function);
}

static void check_kernel(Checker *c, Inst inst, uint64_t revision)
{
    if (!expect_defined_by(c, inst, Clspv_Kernel_Kernel, OpFunction) ||
        !expect_defined_by(c, inst, Clspv_Kernel_Name, OpString))
        return;
    if (!is_kernel_named(c, inst[Clspv_Kernel_Kernel], string_of(c->module, inst[Clspv_Kernel_Name])))
        reject(c, inst, Clspv_Kernel_Kernel, "%s must be a GLCompute entry point called \"%s\", and no other kind",
               id_name(c, inst[Clspv_Kernel_Kernel]), string_of(c->module, inst[Clspv_Kernel_Name]).data);
    if (revision < REVISION_OF_KERNEL_FLAGS && has_operand(inst, Clspv_Kernel_NumArguments))
        reject(c, inst, Clspv_Kernel_NumArguments, "operands after Name need revision %d of the set",
               REVISION_OF_KERNEL_FLAGS);
}

static void expect_sibling(Checker *c, Inst inst, uint32_t operand, uint32_t instruction)
{
    Inst other = operand_def(c, inst, operand);
    if (inst_opcode(other) != OpExtInst || other[ExtInst_Set] != inst[ExtInst_Set] ||
        other[ExtInst_Instruction] != instruction)
        reject(c, inst, operand, "%s must be a %s instruction of the same import", id_name(c, inst[operand]),
               value_name(KindClspv, instruction));
}

static void check_operand(Checker *c, Inst inst, uint32_t operand, Str role)
{
    if (str_is(role, "Kernel") || str_is(role, "Decl"))
        expect_sibling(c, inst, operand, Clspv_Kernel);
    else if (str_is(role, "ArgInfo"))
        expect_sibling(c, inst, operand, Clspv_ArgumentInfo);
    else if (str_ends_with(role, "Name") || str_is(role, "Data") || str_is(role, "Attributes") ||
             str_is(role, "FormatString"))
        expect_defined_by(c, inst, operand, OpString);
    else if (expect_defined_by(c, inst, operand, OpConstant))
        expect_operand(c, inst, operand, UNSIGNED_SCALAR | BITS_32);
}

static void check_reflection(Checker *c, Inst inst)
{
    if (id_set(c->module, inst[ExtInst_Set]) != KindClspv)
        return;
    Str name = inst_string(id_def(c->module, inst[ExtInst_Set]), ExtInstImport_Name);
    uint32_t instruction = inst[ExtInst_Instruction];
    const Entry *entry = entry_by_value(KindClspv, instruction);
    uint64_t revision = 0;
    if (!parse_digits(str_skip(name, strlen(kind_name(KindClspv))), 10, &revision) || revision - 1 >= LATEST_REVISION)
        reject(c, inst, ExtInst_Set, "\"%s\" must end in a revision from 1 to %d", name.data, LATEST_REVISION);
    expect_result(c, inst, VOID_TYPE);
    if (!entry || instruction > Clspv_PrintfBufferPointerPushConstant)
        return;
    if (revision < revision_of(instruction))
        reject(c, inst, ExtInst_Instruction, "it needs revision %u of the set, but \"%s\" is imported",
               revision_of(instruction), name.data);
    if (instruction == Clspv_Kernel)
        check_kernel(c, inst, revision);

    const OperandInfo *info = entry_operands(entry), *end = info + entry->operands.count;
    for (uint32_t i = ExtInst_Operands; i < inst_size(inst) && info < end; i++) {
        if (instruction != Clspv_Kernel || i != Clspv_Kernel_Kernel)
            check_operand(c, inst, i, str_of(operand_info_name(info)));
        if (info->quantifier != QUANTIFIER_MANY)
            info++;
    }
}

Rule *reflection_rule(const Checker *c, Opcode opcode)
{
    return opcode == OpExtInst && imports_set(c, KindClspv) ? check_reflection : NULL;
}
