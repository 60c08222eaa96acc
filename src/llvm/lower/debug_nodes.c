/* The debug instructions among the globals become nodes, by the table of llvm/lir/debug_forms.c.
 *
 * LLVM drops all debug information if one node breaks a rule, and its rules are stricter than SPIR-V's. So what does
 * not fit is left out here, node by node. Operands that refer forward are read as absent, which keeps scopes and
 * typedefs free of cycles; only members and what a pointer points to are filled in afterwards. */
#include "llvm/lower/debug.h"

uint64_t lower_debug_number(const Lowering *l, Inst inst, uint32_t operand)
{
    if (operand >= inst_size(inst))
        return 0;
    if (!kind_is_id((Kind)inst_kinds(l->module, inst)[operand]))
        return inst[operand];
    const Constant *constant = constant_of(l->constants, inst[operand]);
    return constant ? constant->bits : 0;
}

static LirDebug *of_kind(LirDebug *node, LirDebugKind kind)
{
    return node && node->kind == kind ? node : NULL;
}

static bool is_part(const LirDebug *node)
{
    return node && (node->tag == DW_TAG_member || node->tag == DW_TAG_inheritance);
}

static LirDebug *type_at(const Lowering *l, Inst inst, uint32_t operand)
{
    LirDebug *type = lowered_node(l, inst_at(inst, operand));
    return lir_is_debug_type(type) && !is_part(type) ? type : NULL;
}

static LirDebug *scope_at(const Lowering *l, Inst inst, uint32_t operand)
{
    LirDebug *scope = lowered_node(l, inst_at(inst, operand));
    bool is_scope = scope && (scope->kind == LIR_DI_UNIT || scope->kind == LIR_DI_COMPOSITE ||
                              (scope->kind >= LIR_DI_SUBPROGRAM && scope->kind <= LIR_DI_NAMESPACE));
    return is_scope ? scope : NULL;
}

static void read_operand(Lowering *l, Inst inst, uint32_t at, const DebugOperand *operand, LirDebug *node)
{
    uint64_t number = lower_debug_number(l, inst, at);
    LirDebug *other = lowered_node(l, inst_at(inst, at));
    const DebugName *name;
    switch (operand->role) {
    case DEBUG_FIXED:
    case DEBUG_SYMBOL: break;
    case DEBUG_NUMBER: DEBUG_FIELD(uint64_t, node, operand) = (uint32_t)number; break;
    case DEBUG_SIZE: DEBUG_FIELD(uint64_t, node, operand) = number; break;
    case DEBUG_STRING: DEBUG_FIELD(Str, node, operand) = string_of(l->module, inst_at(inst, at)); break;
    case DEBUG_SOURCE: node->file = of_kind(other, LIR_DI_FILE); break;
    case DEBUG_TYPE: node->type = type_at(l, inst, at); break;
    case DEBUG_SCOPE: node->scope = scope_at(l, inst, at); break;
    case DEBUG_INLINED_AT: node->inlined_at = of_kind(other, LIR_DI_LOCATION); break;
    case DEBUG_FLAGS: debug_set_flags(node, number); break;
    case DEBUG_STORAGE:
        node->value = entry_by_value(KindStorageClass, (uint32_t)number) ? spir_space_of((uint32_t)number) + 1 : 0;
        node->size = l->lir->pointer_width;
        break;
    default:
        name = debug_name_of_spirv((DebugRole)operand->role, number);
        DEBUG_FIELD(uint64_t, node, operand) = (name ? name : debug_name_of_spirv((DebugRole)operand->role, 0))->llvm;
        break;
    }
}

static LirDebug *new_list(Lowering *l)
{
    return lir_debug_new(l->lir, (LirDebug){LIR_DI_LIST});
}

static void add_item(Lowering *l, LirDebug *list, LirDebug *item)
{
    vec_push(l->arena, &list->items, item);
}

static uint64_t size_of(LirDebug *type)
{
    type = lir_plain_debug_type(type);
    return type ? type->size : 0;
}

/* The first length is the outermost. As in clang, a vector of three takes the room of four. */
static bool read_lengths(Lowering *l, Inst inst, uint32_t first, LirDebug *array)
{
    uint32_t instruction = inst[ExtInst_Instruction],
             end = instruction == ShaderDebug_DebugTypeArray ? inst_size(inst) : first + 1;
    bool is_vector = instruction == ShaderDebug_DebugTypeVector || instruction == ShaderDebug_DebugTypeVectorIdEXT;
    array->flags = is_vector ? LIR_DI_VECTOR : 0;
    array->size = size_of(array->type);
    array->list = new_list(l);
    for (uint32_t at = first; at < end; at++) {
        uint64_t length = MIN(lower_debug_number(l, inst, at), INT64_MAX);
        add_item(l, array->list,
                 lir_debug_new(l->lir, (LirDebug){LIR_DI_RANGE, .value = length ? length : LIR_DI_ANY_LENGTH}));
        array->size = layout_times(array->size, is_vector && length == 3 ? 4 : length);
    }
    return array->type != NULL;
}

static void read_enumerators(Lowering *l, Inst inst, uint32_t first, LirDebug *enumeration)
{
    const LirDebug *base = lir_plain_debug_type(enumeration->type);
    bool is_signed = !base || base->value == DW_ATE_signed || base->value == DW_ATE_signed_char;
    enumeration->list = new_list(l);
    for (uint32_t at = first; at + 1 < inst_size(inst); at += 2) {
        LirDebug enumerator = {LIR_DI_ENUMERATOR, .name = string_of(l->module, inst[at + 1]),
                               .flags = is_signed ? 0 : LIR_DI_UNSIGNED};
        Inst type = id_def(l->module, id_type(l->module, inst[at]));
        uint32_t width = is_signed && inst_opcode(type) == OpTypeInt ? type[TypeInt_Width] : 0;
        enumerator.value = (uint64_t)sign_extend(lower_debug_number(l, inst, at), width);
        add_item(l, enumeration->list, lir_debug_new(l->lir, enumerator));
    }
}

/* Reads the list after the operands, and says whether LLVM can have the node. */
static bool complete(Lowering *l, Inst inst, uint32_t first, LirDebug *node)
{
    bool in_function = subprogram_of(l, node->scope) != NULL;
    node->unit = node->scope && node->scope->unit ? node->scope->unit : l->debug->first_unit;
    node->line = node->file || node->kind == LIR_DI_LOCATION ? node->line : 0;
    if (node->type && (node->kind == LIR_DI_SUBPROGRAM) != (node->type->kind == LIR_DI_SIGNATURE) &&
        node->kind != LIR_DI_DERIVED)
        node->type = NULL;
    switch (node->kind) {
    case LIR_DI_UNIT: return node->file != NULL;
    case LIR_DI_BASIC: return node->size || node->value || !str_is(node->name, "void");
    case LIR_DI_COMPOSITE:
        if (node->tag == DW_TAG_enumeration_type)
            read_enumerators(l, inst, first, node);
        return node->tag != DW_TAG_array_type || read_lengths(l, inst, first, node);
    case LIR_DI_SIGNATURE:
        node->list = new_list(l);
        for (uint32_t at = first; at < inst_size(inst); at++)
            add_item(l, node->list, type_at(l, inst, at));
        return true;
    case LIR_DI_SUBPROGRAM:
        node->type = node->type ? node->type : lir_debug_new(l->lir, (LirDebug){LIR_DI_SIGNATURE, .list = new_list(l)});
        node->traits |= LIR_DI_DEFINITION;
        node->list = new_list(l);
        /* A function within a type would need a declaration there. */
        node->scope = of_kind(node->scope, LIR_DI_COMPOSITE) ? node->unit : node->scope;
        return node->unit != NULL;
    case LIR_DI_BLOCK:
        node->column = node->line ? node->column : 0;
        node->kind = in_function ? LIR_DI_BLOCK : LIR_DI_NAMESPACE;
        node->scope = of_kind(node->scope, LIR_DI_UNIT) ? NULL : node->scope;
        return true;
    case LIR_DI_GLOBAL: return node->type && node->unit;
    case LIR_DI_LOCATION:
    case LIR_DI_LOCAL: return in_function;
    default: return true;
    }
}

static void register_global(Lowering *l, Inst inst, LirDebug *variable)
{
    LirDebug *placed =
        lir_debug_new(l->lir, (LirDebug){LIR_DI_PLACED, .scope = variable, .list = l->debug->no_operations});
    LirValue *value = lowered(l, inst_at(inst, ShaderDebug_DebugGlobalVariable_Variable))->value;
    add_item(l, variable->unit->list, placed);
    if (value && lir_as_global(value))
        lir_as_global(value)->debug = placed;
}

static void register_local(Lowering *l, LirDebug *variable, LirDebug *subprogram)
{
    if (variable->value > UINT16_MAX ||
        (*map_at(l->arena, &l->debug->arguments, pair_key(subprogram->id, (uint32_t)variable->value)))++)
        variable->value = 0;
    add_item(l, subprogram->list, variable);
}

/* LLVM keeps only the nodes that a unit, a symbol or an instruction leads to. */
static void register_node(Lowering *l, Inst inst, LirDebug *node)
{
    DebugFacts *facts = lir_at(&l->debug->facts, node);
    switch (node->kind) {
    case LIR_DI_UNIT:
        *node = (LirDebug){
            node->kind,           node->id,    .name = STR("whorl"), .file = node->file, .value = node->value,
            .flags = LIR_DI_FULL, .unit = node};
        node->list = new_list(l);
        node->type = new_list(l);
        l->debug->first_unit = l->debug->first_unit ? l->debug->first_unit : node;
        break;
    case LIR_DI_COMPOSITE:
        if (node->name.size && node->unit && !subprogram_of(l, node->scope))
            add_item(l, node->unit->type, node);
        break;
    case LIR_DI_SUBPROGRAM:
        facts->subprogram = node;
        if (id_set(l->module, inst[ExtInst_Set]) == KindClDebug)
            *map_at(l->arena, &l->debug->functions, inst_at(inst, ClDebug_DebugFunction_Function)) = inst_result(inst);
        break;
    case LIR_DI_BLOCK: facts->subprogram = subprogram_of(l, node->scope); break;
    case LIR_DI_LOCATION:
        facts->subprogram = subprogram_of(l, node->inlined_at ? node->inlined_at : node->scope);
        break;
    case LIR_DI_GLOBAL: register_global(l, inst, node); break;
    case LIR_DI_LOCAL:
        facts->subprogram = subprogram_of(l, node->scope);
        register_local(l, node, facts->subprogram);
        break;
    default: break;
    }
}

static LirDebug *node_by_form(Lowering *l, Inst inst, const DebugForm *form)
{
    LirDebug node = {(LirDebugKind)form->kind, .tag = form->tag};
    Kind set = id_set(l->module, inst[ExtInst_Set]);
    uint32_t at = ExtInst_Operands;
    for (const DebugOperand *operand = form->operands; (operand = debug_operand_from(operand, set)); operand++)
        read_operand(l, inst, at++, operand, &node);
    if (!complete(l, inst, at, &node))
        return NULL;
    LirDebug *made = lir_debug_new(l->lir, node);
    register_node(l, inst, made);
    return made;
}

static LirDebug *node_of(Lowering *l, Inst inst, uint32_t instruction)
{
    const DebugForm *form = debug_form_of_instruction(instruction);
    if (form)
        return node_by_form(l, inst, form);
    switch (instruction) {
    case ShaderDebug_DebugSource:
        return lir_debug_file(l->lir, lower_file(l, inst_at(inst, ShaderDebug_DebugSource_File)));
    /* These stand for what they refine. */
    case ShaderDebug_DebugTypeTemplate: return lowered_node(l, inst_at(inst, ShaderDebug_DebugTypeTemplate_Target));
    case ShaderDebug_DebugTypeTemplateParameter:
        return type_at(l, inst, ShaderDebug_DebugTypeTemplateParameter_ActualType);
    case ShaderDebug_DebugLexicalBlockDiscriminator:
        return scope_at(l, inst, ShaderDebug_DebugLexicalBlockDiscriminator_Parent);
    case ShaderDebug_DebugInlinedVariable:
        return lowered_node(l, inst_at(inst, ShaderDebug_DebugInlinedVariable_Variable));
    default: return NULL;
    }
}

static void read_forward_operands(Lowering *l, Inst inst, LirDebug *node)
{
    if (inst[ExtInst_Instruction] == ShaderDebug_DebugTypePointer)
        node->type = type_at(l, inst, ShaderDebug_DebugTypePointer_BaseType);
    if (inst[ExtInst_Instruction] != ShaderDebug_DebugTypeComposite)
        return;
    node->list = new_list(l);
    for (uint32_t at = ShaderDebug_DebugTypeComposite_Members; at < inst_size(inst); at++) {
        LirDebug *member = lowered_node(l, inst[at]);
        if (!is_part(member) || !member->type)
            continue;
        member->scope = node;
        add_item(l, node->list, member);
    }
}

void lower_debug_nodes(Lowering *l)
{
    VEC(Inst) described = {0};
    EACH_DECLARATION(inst, l->module)
        if (debug_instruction(l->module, inst) != ShaderDebug_DebugInfoNone)
            vec_push(l->arena, &described, inst);
    if (!described.count)
        return;
    l->debug = NEW(l->arena, LoweredDebug);
    *l->debug = (LoweredDebug){NEW_ARRAY(l->arena, LirDebug *, l->module->slot_count), .facts.arena = l->arena};
    l->debug->no_operations = lir_debug_new(l->lir, (LirDebug){LIR_DI_EXPRESSION});
    VEC_EACH(const Inst, inst, &described)
        l->debug->nodes[id_slot(l->module, inst_result(*inst))] = node_of(l, *inst, (*inst)[ExtInst_Instruction]);
    VEC_EACH(const Inst, inst, &described)
        if (lowered_node(l, inst_result(*inst)))
            read_forward_operands(l, *inst, lowered_node(l, inst_result(*inst)));
    VEC_EACH(const Inst, inst, &described)
        if (of_kind(lowered_node(l, inst_result(*inst)), LIR_DI_GLOBAL))
            lower_debug_layout(l, lowered_node(l, inst_result(*inst))->type,
                               inst_at(*inst, ShaderDebug_DebugGlobalVariable_Variable));
}
