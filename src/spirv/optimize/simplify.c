/* Folds constants and branches, applies algebraic rules, forwards stores and numbers values, all in one walk.
 *
 * Blocks are visited in order, so an instruction's operands are already as simple as they get. A branch is folded as
 * soon as its condition is known, and a phi ignores the edges that are then gone: that propagates constants through any
 * number of branches at once. Only what goes round a loop waits for the next iteration of the pipeline. */
#include "spirv/optimize/passes.h"
#include "spirv/optimize/simplifier.h"
#include "spirv/semantics/meaning.h"

enum { DEEPEST_REWRITE = 24 };

static OptNode *simplify(Simplifier *s, OptNode *node);

OptNode *opt_make(Simplifier *s, Opcode opcode, Id type, const uint32_t *operands, size_t count)
{
    OptNode *current = s->current, *node = opt_add(s->o, current, opcode, type, operands, count);
    node->decorations = current->decorations & (OPT_RELAXED | OPT_NO_CONTRACTION | OPT_NON_UNIFORM);
    if (opt_type_opcode(s->o, opt_component_type(s->o, type)) == OpTypeBool)
        node->decorations &= (uint8_t)~OPT_RELAXED;
    s->depth++;
    OptNode *simpler = simplify(s, node);
    s->depth--;
    s->current = current;
    if (!simpler)
        return node;
    opt_replace(s->o, node, simpler);
    return simpler;
}

OptNode *opt_as_type(Simplifier *s, OptNode *value, Id type)
{
    if (!value || value->type == type)
        return value;
    ExprType from = opt_expr_type(s->o, value->type);
    bool differs_in_sign = from.kind == EXPR_INTEGER && same_expr_type(from, opt_expr_type(s->o, type));
    return differs_in_sign ? opt_make(s, OpBitcast, type, WORDS(value->id)) : NULL;
}

static OptNode *fold(Optimizer *o, const OptNode *node)
{
    OptNode *operands[MOST_MEANING_OPERANDS];
    uint32_t first = opt_first_argument(node), count = opt_size(node) - first;
    if (count > MOST_MEANING_OPERANDS)
        return NULL;
    for (uint32_t at = 0; at < count; at++) {
        if (node->kinds[first + at] != KindIdRef || !opt_is_known(operands[at] = opt_operand(o, node, first + at)))
            return NULL;
    }
    return opt_evaluate(o, node, operands, count);
}

static OptNode *simplify_select(Simplifier *s, OptNode *select)
{
    Optimizer *o = s->o;
    OptNode *condition = opt_operand(o, select, Select_Condition), *yes = opt_operand(o, select, Select_Object1),
            *no = opt_operand(o, select, Select_Object2);
    uint64_t bits;
    if (opt_bits_of(o, condition, &bits))
        return bits ? yes : no;
    if (yes == no || no->opcode == OpUndef)
        return yes;
    if (yes->opcode == OpUndef)
        return no;
    uint32_t lanes = opt_lanes(o, condition->type), words[2 + MOST_LANES] = {yes->id, no->id};
    if (!opt_is_known(condition) || !lanes || lanes > MOST_LANES)
        return NULL;
    for (uint32_t lane = 0; lane < lanes; lane++)
        words[2 + lane] = opt_constant_part(o, condition, lane)->opcode == OpConstantTrue ? lane : lanes + lane;
    return opt_make(s, OpVectorShuffle, select->type, words, 2 + lanes);
}

/* A component whose index has become known. */
static OptNode *simplify_dynamic(Simplifier *s, OptNode *node)
{
    Optimizer *o = s->o;
    const OptNode *vector = opt_operand(o, node, VectorExtractDynamic_Vector);
    uint32_t lane;
    if (!opt_index_in(o, opt_operand(o, node, opt_size(node) - 1), vector->type, &lane))
        return NULL;
    if (node->opcode == OpVectorExtractDynamic)
        return opt_make(s, OpCompositeExtract, node->type, WORDS(vector->id, lane));
    return opt_make(s, OpCompositeInsert, node->type,
                    WORDS(node->words[VectorInsertDynamic_Component], vector->id, lane));
}

static OptNode *if_typed(OptNode *value, const OptNode *like)
{
    return value->type == like->type ? value : NULL;
}

static OptNode *simplify_pointer(Simplifier *s, OptNode *chain)
{
    Optimizer *o = s->o;
    OptNode *base = opt_operand(o, chain, AccessChain_Base);
    uint64_t element;
    if (opt_is_chain(chain)) {
        opt_combine_chain(o, chain);
        return opt_size(chain) == AccessChain_Indexes ? if_typed(opt_base_of(o, chain), chain) : NULL;
    }
    if (!opt_bits_of(o, opt_operand(o, chain, PtrAccessChain_Element), &element) || element)
        return NULL;
    opt_begin(o);
    opt_push(o, base->id);
    opt_push_words(o, chain, PtrAccessChain_Indexes);
    return opt_make(s, chain->opcode == OpPtrAccessChain ? OpAccessChain : OpInBoundsAccessChain, chain->type,
                    PUSHED(o));
}

static OptNode *rewrite(Simplifier *s, OptNode *node)
{
    Optimizer *o = s->o;
    OptNode *simpler = NULL;
    switch (node->opcode) {
    case OpUndef: return opt_undef(o, node->type);
    case OpCopyObject: return opt_operand(o, node, CopyObject_Operand);
    case OpAccessChain:
    case OpInBoundsAccessChain:
    case OpPtrAccessChain:
    case OpInBoundsPtrAccessChain: return simplify_pointer(s, node);
    case OpCompositeExtract: return opt_simplify_extract(s, node);
    case OpCompositeInsert: return opt_simplify_insert(s, node);
    case OpCompositeConstruct: return opt_simplify_construct(s, node);
    case OpVectorShuffle: return opt_simplify_vector(s, node);
    case OpVectorExtractDynamic:
    case OpVectorInsertDynamic: return simplify_dynamic(s, node);
    case OpCopyLogical:
        simpler = opt_operand(o, node, CopyLogical_Operand);
        return simpler->opcode == OpCopyLogical ? if_typed(opt_operand(o, simpler, CopyLogical_Operand), node) : NULL;
    case OpSelect: simpler = simplify_select(s, node); break;
    default: break;
    }
    simpler = simpler ? simpler : fold(o, node);
    simpler = simpler ? simpler : opt_apply_rules(s, node);
    simpler = simpler ? simpler : opt_skip_sign_casts(s, node);
    return simpler ? simpler : opt_simplify_splat(s, node);
}

static bool is_sampling(Opcode opcode)
{
    return opcode_entry(opcode)->inst_class == ClassImage && opcode != OpImageRead && opcode != OpImageSparseRead;
}

static OptNode *simplify(Simplifier *s, OptNode *node)
{
    Optimizer *o = s->o;
    s->current = node;
    if (!node->id || node->effects & EFFECT_WRITES)
        return NULL;
    opt_resolve_operands(o, node);
    if (node->opcode == OpLoad)
        return opt_simplify_load(s, node);
    if (node->opcode == OpImage && opt_operand(o, node, Image_SampledImage)->opcode == OpSampledImage)
        return if_typed(opt_operand(o, opt_operand(o, node, Image_SampledImage), SampledImage_Image), node);
    if (node->opcode == OpImage || node->opcode == OpSampledImage)
        return opt_find_equal(s, node, 0);
    /* Demoting an invocation counts as a write, so it ends a derivative's version too. */
    if (is_sampling(node->opcode) || inst_entry(node->words)->inst_class == ClassDerivative)
        return opt_find_equal(s, node, node->effects ? s->memory.versions[SPACE_SHARED] : 0);
    Opcode type = opt_type_opcode(o, node->type);
    if (node->effects || type == OpTypeCooperativeMatrixKHR || type == OpTypeCooperativeMatrixNV)
        return NULL;
    OptNode *simpler = opt_is_decorated(node) || s->depth > DEEPEST_REWRITE ? NULL : rewrite(s, node);
    return simpler ? simpler : opt_find_equal(s, node, 0);
}

typedef struct BlockFacts {
    MemoryState memory; /* At its end. */
    bool is_reached;
    uint8_t loop_writes; /* Of a loop's header: the spaces that the loop writes. */
} BlockFacts;

/* A back edge is taken to be live until the next analysis. */
static bool is_live_edge(const Simplifier *s, const BlockFacts *facts, const OptBlock *from, const OptBlock *to)
{
    const OptNode *branch = opt_terminator(from);
    if (from->index >= to->index)
        return !from->is_stub;
    bool has_one_target = opt_size(branch) == opt_first_target(branch) + 1;
    return facts[from->index].is_reached && (!has_one_target || opt_target(s->o, branch, opt_size(branch) - 1) == to);
}

static OptNode *simplify_phi(Simplifier *s, const BlockFacts *facts, OptNode *phi)
{
    Optimizer *o = s->o;
    const OptBlock *block = phi->block;
    OptNode *only = NULL, *undefined = NULL;
    bool has_several = false;
    for (uint32_t at = 0; at < block->predecessor_count; at++) {
        OptNode *value = opt_operand(o, phi, Phi_Variables + 2 * at);
        phi->words[Phi_Variables + 2 * at] = value->id;
        if (value == phi || !is_live_edge(s, facts, block->predecessors[at], block))
            continue;
        if (value->opcode == OpUndef) {
            undefined = value;
            continue;
        }
        has_several |= only && only != value;
        only = value;
    }
    if (!only)
        return opt_undef(o, phi->type);
    if (!has_several && (!undefined || opt_reaches(only, block->dominator)))
        return only;
    return opt_find_equal(s, phi, 0);
}

/* Sets the memory's state, and says whether the block is reached. */
static bool enter_block(Simplifier *s, const BlockFacts *facts, const OptBlock *block)
{
    bool is_reached = false;
    unsigned unknown = block->index ? facts[block->index].loop_writes : ALL_SPACES;
    for (uint32_t at = 0; at < block->predecessor_count; at++) {
        const OptBlock *from = block->predecessors[at];
        if (from->index >= block->index) {
            unknown |= s->function->is_irreducible ? ALL_SPACES : 0;
            continue;
        }
        if (!is_live_edge(s, facts, from, block))
            continue;
        const MemoryState *incoming = &facts[from->index].memory;
        for (int space = 0; is_reached && space < SPACE_COUNT; space++)
            unknown |= (unsigned)(incoming->versions[space] != s->memory.versions[space]) << space;
        s->memory = *incoming;
        is_reached = true;
    }
    opt_write_memory(s, unknown, NULL);
    return is_reached || block->index == 0 || (s->function->is_irreducible && !block->is_stub);
}

static bool visit_block(Simplifier *s, const BlockFacts *facts, OptBlock *block)
{
    Optimizer *o = s->o;
    bool changed = false;
    OPT_EACH_NODE(node, block) {
        OptNode *simpler = node->opcode == OpPhi ? simplify_phi(s, facts, node) : simplify(s, node);
        if (simpler) {
            opt_replace(o, node, simpler);
            changed = true;
        } else if (node->opcode == OpStore && opt_is_redundant_store(s, node)) {
            opt_erase(node);
            changed = true;
        } else if (node->effects & (EFFECT_READS | EFFECT_WRITES)) {
            bool is_plain_store = node->opcode == OpStore && opt_is_plain_access(o, node);
            opt_write_memory(s, opt_spaces_written(o, node), is_plain_store ? node : NULL);
        }
    }
    return opt_fold_branch(o, block) || changed;
}

static void find_loop_writes(const Optimizer *o, const OptFunction *function, BlockFacts *facts)
{
    OptBlocks inner_loops = {0};
    OPT_EACH_BLOCK(block, function) {
        if (!block->loop)
            continue;
        OPT_EACH_NODE(node, block)
            facts[block->loop->index].loop_writes |= (uint8_t)opt_spaces_written(o, node);
        if (block->outer_loop)
            vec_push(o->pass_arena, &inner_loops, block);
    }
    while (inner_loops.count) {
        const OptBlock *loop = vec_pop(&inner_loops);
        facts[loop->outer_loop->index].loop_writes |= facts[loop->index].loop_writes;
    }
}

bool opt_simplify(Optimizer *o, OptFunction *function)
{
    opt_analyze(o, function);
    Simplifier s = {.o = o, .function = function};
    vec_push(o->pass_arena, &s.versions, (MemoryVersion){0});
    BlockFacts *facts = NEW_ARRAY(o->pass_arena, BlockFacts, function->blocks.count);
    find_loop_writes(o, function, facts);
    bool changed = false;
    OPT_EACH_BLOCK(block, function) {
        facts[block->index].is_reached = enter_block(&s, facts, block);
        if (facts[block->index].is_reached)
            changed |= visit_block(&s, facts, block);
        facts[block->index].memory = s.memory;
    }
    return changed;
}
