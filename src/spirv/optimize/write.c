/* Puts the functions back into the builder, with their lines, scopes and decorations as instructions again. */
#include "base/bits.h"
#include "spirv/optimize/code.h"

typedef struct CodeWriter {
    Optimizer *o;
    uint64_t *written;    /* The ids of the nodes. */
    OptLocation location; /* What holds after the last of them. */
} CodeWriter;

/* Whether two instructions have the same words from `first` up to `end`. */
static bool same_words(Inst a, Inst b, uint32_t first, uint32_t end)
{
    return a == b || (a && b && memcmp(a + first, b + first, (end - first) * sizeof *a) == 0);
}

static void add(CodeWriter *w, Opcode opcode, Id type, const uint32_t *operands, size_t count)
{
    build_code(w->o->b, build_words(w->o->b, opcode, type, 0, operands, count));
}

/* An extended instruction with the type and set of `like`. */
static void add_debug(CodeWriter *w, Inst like, uint32_t instruction, const uint32_t *operands, size_t count)
{
    Optimizer *o = w->o;
    opt_begin(o);
    opt_push(o, like[ExtInst_Set]);
    opt_push(o, instruction);
    vec_append(o->arena, &o->operands, operands, count);
    add(w, OpExtInst, inst_type(like), PUSHED(o));
}

static void write_line(CodeWriter *w, Inst line)
{
    if (same_words(line, w->location.line, Line_File, Line_Column + 1))
        return;
    add(w, line ? OpLine : OpNoLine, 0, line ? line + Line_File : NULL, line ? inst_size(line) - Line_File : 0);
    w->location.line = line;
}

static void write_debug_location(CodeWriter *w, const OptLocation *wanted)
{
    Inst scope = wanted->scope, line = wanted->debug_line;
    if (!same_words(scope, w->location.scope, ExtInst_Operands, ShaderDebug_DebugScope_InlinedAt) ||
        wanted->inlined_at != w->location.inlined_at) {
        if (scope)
            add_debug(w, scope, ShaderDebug_DebugScope, (const Id[]){scope[ExtInst_Operands], wanted->inlined_at},
                      wanted->inlined_at ? 2 : 1);
        else
            add_debug(w, w->location.scope, ShaderDebug_DebugNoScope, NULL, 0);
    }
    if (!same_words(line, w->location.debug_line, ExtInst_Operands, ShaderDebug_DebugLine_ColumnEnd + 1)) {
        if (line)
            add_debug(w, line, ShaderDebug_DebugLine, line + ExtInst_Operands, inst_size(line) - ExtInst_Operands);
        else
            add_debug(w, w->location.debug_line, ShaderDebug_DebugNoLine, NULL, 0);
    }
    w->location = (OptLocation){w->location.line, line, scope, wanted->inlined_at};
}

/* Only an OpLine may stand among phis and variables. What computes nothing needs no line. */
static inline void write_location(CodeWriter *w, const OptNode *node)
{
    if (w->o->locations.count == 1 || node->opcode == OpBranch || node->opcode == OpUnreachable ||
        opcode_is_continuation(node->opcode) || opt_terminator(node->block)->previous->opcode == OpLoopControlINTEL)
        return;
    OptLocation wanted = w->o->locations.items[node->location];
    if (set_is_debug((Kind)node->set))
        wanted.debug_line = w->location.debug_line;
    else
        write_line(w, wanted.line);
    if (node->opcode != OpPhi && node->opcode != OpVariable && node->opcode != OpUntypedVariableKHR)
        write_debug_location(w, &wanted);
}

static void write_decorations(Optimizer *o, const OptNode *node)
{
#define WRITE_DECORATION(flag, decoration)                                                                             \
    if (node->decorations & flag)                                                                                      \
        BUILD(o->b, OpDecorate, 0, node->id, decoration);
    OPT_DECORATIONS(WRITE_DECORATION)
#undef WRITE_DECORATION
    EACH_ANNOTATION(annotation, decorations_of(o->annotations, opt_decorated_as(o, node))) {
#define IS_DECORATION(flag, decoration) annotation->kind == decoration ||
        if (OPT_DECORATIONS(IS_DECORATION) false)
            continue;
#undef IS_DECORATION
        opt_begin(o);
        opt_push(o, node->id);
        opt_push(o, annotation->kind);
        vec_append(o->arena, &o->operands, annotation->operands, annotation->operand_count);
        build_inst(o->b, inst_opcode(annotation->inst), 0, 0, PUSHED(o));
    }
}

static inline void write_node(CodeWriter *w, const OptNode *node)
{
    build_code(w->o->b, node->words);
    bits_add(w->written, node->id);
    if (node->decorations || opt_is_decorated(node))
        write_decorations(w->o, node);
}

static void write_function(CodeWriter *w, const OptFunction *function)
{
    write_line(w, w->o->locations.items[function->node.location].line);
    write_node(w, &function->node);
    VEC_EACH(OptNode *const, parameter, &function->parameters)
        write_node(w, *parameter);
    OPT_EACH_BLOCK(block, function) {
        write_node(w, &block->label);
        OPT_EACH_NODE(inner, block) {
            write_location(w, inner);
            if (block->merge && inner == opt_terminator(block))
                write_node(w, block->merge);
            write_node(w, inner);
        }
        w->location = (OptLocation){0};
    }
    add(w, OpFunctionEnd, 0, NULL, 0);
    w->location = (OptLocation){0};
}

/* They keep their order, in which declarations come first. */
const uint64_t *opt_write_functions(Optimizer *o)
{
    CodeWriter w = {o, bits_new(o->pass_arena, o->nodes.count)};
    VEC_EACH(OptFunction *, function, &o->functions) {
        if ((*function)->node.is_used)
            write_function(&w, *function);
    }
    return w.written;
}
