/* Types and instructions of LIR as text close to LLVM's, for messages. Nothing reads it back. */
#include "llvm/lir/lir.h"

/* Types and constants can be far larger as text than in memory, so their depths are left out. */
enum { DEPTH_SHOWN = 3, ITEMS_SHOWN = 16 };

static void put_type(Text *text, LirType type, unsigned depth);

static void put_members(Text *text, LirType type, const char *open, const char *close, unsigned depth)
{
    put(text, open);
    for (uint64_t i = 0; i < MIN(type->count, ITEMS_SHOWN); i++) {
        put(text, i ? ", " : "");
        put_type(text, type->members[i], depth + 1);
    }
    for (uint32_t i = 0; i < type->number_count; i++)
        put_format(text, "%s%u", i || type->count ? ", " : "", type->numbers[i]);
    put(text, type->count > ITEMS_SHOWN ? ", ..." : "");
    put(text, close);
}

static void put_type(Text *text, LirType type, unsigned depth)
{
    static const char float_names[][8] = {"half", "float", "double", "bfloat", "e4m3", "e5m2"};
    if (depth > DEPTH_SHOWN && type->depth) {
        put(text, "...");
        return;
    }
    switch (type->kind) {
    case LIR_TYPE_VOID: put(text, "void"); break;
    case LIR_TYPE_INT: put_format(text, "i%u", type->width); break;
    case LIR_TYPE_FLOAT: put(text, float_names[type->format]); break;
    case LIR_TYPE_POINTER:
        put(text, "ptr");
        if (type->space)
            put_format(text, " addrspace(%u)", type->space);
        break;
    case LIR_TYPE_VECTOR:
    case LIR_TYPE_ARRAY:
        put_format(text, "%c%llu x ", lir_is_vector(type) ? '<' : '[', (unsigned long long)type->count);
        put_type(text, type->element, depth + 1);
        put_char(text, lir_is_vector(type) ? '>' : ']');
        break;
    case LIR_TYPE_STRUCT:
        if (type->name.size)
            put_format(text, "%%%.*s", STR_ARG(type->name));
        else
            put_members(text, type, type->packed ? "<{" : "{", type->packed ? "}>" : "}", depth);
        break;
    case LIR_TYPE_FUNCTION:
        put_type(text, type->element, depth + 1);
        put_members(text, type, " (", ")", depth);
        break;
    case LIR_TYPE_TARGET:
        put_format(text, "target(\"%.*s\"", STR_ARG(type->name));
        put_members(text, type, type->count || type->number_count ? ", " : "", ")", depth);
        break;
    }
}

void lir_put_type(Text *text, LirType type)
{
    put_type(text, type, 0);
}

static void put_reference(Text *text, const LirValue *value, unsigned depth)
{
    if (value->op == LIR_INT) {
        put_signed(text, value->type->width == 1 ? (int64_t)value->bits : sign_extend(value->bits, value->type->width));
    } else if (value->op == LIR_FLOAT && float_is_finite(value->type->format, value->bits)) {
        put_shortest_float(text, value->type->format, value->bits);
    } else if (value->op == LIR_FLOAT) {
        put(text, "0x");
        put_hex(text, value->bits, value->type->width / 4);
    } else if (value->op == LIR_AGGREGATE && depth < DEPTH_SHOWN) {
        for (uint32_t i = 0; i < MIN(value->count, ITEMS_SHOWN); i++) {
            put(text, i ? ", " : "{");
            put_reference(text, lir_operand(value, i), depth + 1);
        }
        put(text, value->count > ITEMS_SHOWN ? ", ...}" : "}");
    } else if (lir_is_constant(value)) {
        put(text, lir_op_name(value->op));
    } else {
        put_char(text, value->op == LIR_GLOBAL || value->op == LIR_FUNCTION ? '@' : '%');
        if (value->name.size)
            put_str(text, value->name);
        else
            put_unsigned(text, value->id);
    }
}

static void put_label(Text *text, const LirBlock *block)
{
    put_format(text, "b%u%s%.*s", block->id, block->name.size ? "." : "", STR_ARG(block->name));
}

/* What stands between an instruction's op and its operands. */
static void put_details(Text *text, const LirValue *inst)
{
    switch (inst->op) {
    case LIR_ICMP:
    case LIR_FCMP: put_format(text, " %s", lir_predicate_name(inst->predicate)); break;
    case LIR_EXTRACT_VALUE:
    case LIR_INSERT_VALUE: put_format(text, " [%u]", inst->index); break;
    case LIR_SHUFFLE:
        for (uint32_t i = 0; i < inst->type->count; i++)
            put_format(text, "%s%d%s", i ? " " : " [", inst->mask[i], i + 1 == inst->type->count ? "]" : "");
        break;
    case LIR_GEP:
    case LIR_ALLOCA:
        put_char(text, ' ');
        lir_put_type(text, inst->pointee);
        put(text, inst->count ? "," : "");
        break;
    case LIR_CALL:
        put_char(text, ' ');
        put_reference(text, lir_current(inst->callee), 0);
        break;
    case LIR_INTRINSIC: put_format(text, " %.*s", STR_ARG(*inst->text)); break;
    case LIR_SPIRV: put_format(text, " %s", value_name((Kind)inst->spirv.set, inst->spirv.opcode)); break;
    default: break;
    }
}

void lir_put_inst(Text *text, const LirValue *inst)
{
    bool has_result = inst->type->kind != LIR_TYPE_VOID;
    if (has_result) {
        put_reference(text, inst, 0);
        put(text, " = ");
    }
    if (inst->op < LIR_OP_COUNT)
        put(text, lir_op_name(inst->op));
    else
        inst->block->function->module->put_own_op(text, inst);
    put_details(text, inst);
    for (uint32_t i = 0; i < inst->count; i++) {
        put(text, i ? ", " : " ");
        lir_put_type(text, lir_operand(inst, i)->type);
        put_char(text, ' ');
        put_reference(text, lir_operand(inst, i), 0);
    }
    for (uint32_t i = 0; i < lir_target_count(inst); i++) {
        put(text, i ? ", " : " label ");
        put_label(text, inst->targets[i]);
    }
    if (has_result) {
        put(text, " -> ");
        lir_put_type(text, inst->type);
    }
}
