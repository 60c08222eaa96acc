/* The calls of <whorl/inspect.h> that need no index. A WhorlInst is an Inst. */
#include "spirv/analysis/constants.h"
#include "spirv/grammar/environment.h"

#include <whorl/inspect.h>

uint32_t whorl_module_version(const WhorlModule *module)
{
    return module->version;
}

uint32_t whorl_module_bound(const WhorlModule *module)
{
    return module->bound;
}

static const WhorlInst *unless_end(const Module *module, Inst inst)
{
    return inst < module_end(module) ? (const WhorlInst *)inst : NULL;
}

const WhorlInst *whorl_first_inst(const WhorlModule *module)
{
    return unless_end(module, module_begin(module));
}

const WhorlInst *whorl_next_inst(const WhorlModule *module, const WhorlInst *inst)
{
    return unless_end(module, inst_next((Inst)inst));
}

const WhorlInst *whorl_definition(const WhorlModule *module, WhorlId id)
{
    return id_def(module, id) == NO_INST ? NULL : (const WhorlInst *)id_def(module, id);
}

WhorlId whorl_type_of(const WhorlModule *module, WhorlId id)
{
    return id_type(module, id);
}

bool whorl_constant_value(const WhorlModule *module, WhorlId id, uint64_t *bits)
{
    return constant_bits(module, id, bits);
}

uint32_t whorl_inst_opcode(const WhorlInst *inst)
{
    return inst_opcode((Inst)inst);
}

WhorlId whorl_inst_type(const WhorlInst *inst)
{
    return inst_type((Inst)inst);
}

WhorlId whorl_inst_result(const WhorlInst *inst)
{
    return inst_result((Inst)inst);
}

const uint32_t *whorl_inst_words(const WhorlInst *inst, size_t *count)
{
    *count = inst_size((Inst)inst);
    return (Inst)inst;
}

bool whorl_next_operand(const WhorlModule *module, const WhorlInst *handle, WhorlOperand *operand)
{
    Inst inst = (Inst)handle;
    const uint8_t *kinds = inst_kinds(module, inst);
    uint32_t index = MAX(operand->index + operand->count, 1), count = 1;
    if (index >= inst_size(inst))
        return false;
    while (index + count < inst_size(inst) && kinds[index + count] == KindContinued)
        count++;
    *operand = (WhorlOperand){public_kind((Kind)kinds[index]), index, count};
    if (kinds[index] == KindLiteralString)
        operand->string = inst_string(inst, index).data;
    else
        operand->value = count > 1 ? inst_number(inst, index) : inst[index];
    return true;
}
