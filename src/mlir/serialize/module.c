/* A spirv.module as a module: its requirements, its symbols, and each of its ops in turn. */
#include "mlir/serialize/serializer.h"

#include "mlir/mlir.h"
#include "spirv/transform/structurize.h"

Id serialize_symbol(Serializer *s, Str name)
{
    uint32_t entry = str_map_get(&s->symbols.names, name);
    if (!entry)
        SERIALIZE_FAIL(s, "the module has no symbol @%.*s", STR_ARG(name));
    return s->first_symbol + entry - 1;
}

static void write_variable(Serializer *s, const MlirOp *op, Id id)
{
    const MlirType *type = mlir_get(op, "type")->type;
    const MlirAttr *initializer = mlir_get(op, "initializer");
    initializer = initializer ? initializer : mlir_get(op, ESCAPE_INITIALIZER);
    Id type_id = serialize_type(s, type);
    const uint32_t operands[] = {type->storage_class, initializer ? serialize_id_item(s, initializer) : 0};
    serialize_line(s, op->location);
    build_inst(s->b, OpVariable, type_id, id, operands, initializer ? 2 : 1);
    serialize_line(s, NULL);
    serialize_implied_block(s, type);
}

static void write_spec_composite(Serializer *s, const MlirOp *op, Id id)
{
    const MlirAttr *one = mlir_get(op, "constituent"), *all = mlir_get(op, "constituents");
    bool replicates = op->code == MLIR_EXT_SpecConstantCompositeReplicate;
    uint32_t base = s->words.count;
    for (uint32_t i = 0; i < (replicates ? 1 : all->count); i++)
        push_word(s, serialize_id_item(s, replicates ? one : all->items[i]));
    Id type = serialize_type(s, mlir_get(op, "type")->type);
    build_inst(s->b, mlir_info(op->code)->opcode, type, id, s->words.items + base, s->words.count - base);
    s->words.count = base;
}

/* An entry point, of a function or a graph, takes its name from the symbol. */
static void write_entry_point(Serializer *s, const MlirOp *op)
{
    const MlirAttr *function = mlir_get(op, "fn"), *interface = mlir_get(op, "interface");
    uint32_t base = s->words.count;
    if (op->code == MLIR_EntryPoint)
        push_word(s, (uint32_t)mlir_get(op, "execution_model")->bits);
    push_word(s, serialize_id_item(s, function));
    serialize_push_string(s, function->text);
    for (uint32_t i = 0; interface && i < interface->count; i++)
        push_word(s, serialize_id_item(s, interface->items[i]));
    build_inst(s->b, mlir_info(op->code)->opcode, 0, 0, s->words.items + base, s->words.count - base);
    s->words.count = base;
}

static void write_mode(Serializer *s, const MlirOp *op)
{
    uint32_t base = s->words.count;
    serialize_arguments(s, op);
    build_inst(s->b, OpExecutionMode, 0, 0, s->words.items + base, s->words.count - base);
    s->words.count = base;
}

/* `id` is that of the op's symbol, or 0. */
static void write_global(Serializer *s, const MlirOp *op, Id id)
{
    if (s->b->cursor && op->code < MLIR_CODE_COUNT)
        SERIALIZE_FAIL(s, "%s", "the graph before it has no spirv.GraphEndARM");
    switch (op->code) {
    case MLIR_func: serialize_function(s, op, id); return;
    case MLIR_ARM_Graph: serialize_graph(s, op, id); return;
    case MLIR_EntryPoint:
    case MLIR_ARM_GraphEntryPoint: write_entry_point(s, op); return;
    case MLIR_ExecutionMode: write_mode(s, op); return;
    case MLIR_GlobalVariable: write_variable(s, op, id); break;
    case MLIR_SpecConstant: serialize_spec_constant(s, op, id); break;
    case MLIR_SpecConstantComposite:
    case MLIR_EXT_SpecConstantCompositeReplicate: write_spec_composite(s, op, id); break;
    default:
        if (op->code >= MLIR_CODE_COUNT)
            serialize_escape(s, op, id);
        else
            serialize_op(s, op);
        return;
    }
    serialize_annotations(s, op, id);
}

/* What a decoration or a mode names must be defined before its target, or before the types that depend on it. The
 * builder then puts ahead of these whatever they use. */
static void hoist_named_ids(Builder *b, Section section)
{
    BuildNode *head = &b->lists.items[SECTION_GLOBALS]->head;
    EACH_NODE(node, b, section) {
        Opcode opcode = inst_opcode(node->words);
        if (opcode != OpDecorateId && opcode != OpMemberDecorateIdEXT && opcode != OpExecutionModeId)
            continue;
        uint32_t kind_at = opcode == OpMemberDecorateIdEXT ? MemberDecorate_Decoration : Decorate_Decoration;
        for (uint32_t at = inst_size(node->words) - 1; at > kind_at; at--) {
            BuildNode *named = built_node(b, node->words[at]);
            if (named && named->list == SECTION_GLOBALS && inst_size(named->words) < MAX_INST_WORDS)
                build_move_after(b, named, head);
        }
    }
}

static void write_requirements(Serializer *s, const MlirVce *vce)
{
    s->b->version = WHORL_SPIRV_VERSION(1, vce->minor_version);
    VEC_EACH(const uint32_t, capability, &vce->capabilities)
        build_capability(s->b, *capability);
    VEC_EACH(const uint32_t, extension, &vce->extensions)
        build_extension(s->b, str_of(value_name(KindExtension, *extension)));
}

static void write_module(Serializer *s, const MlirOp *module)
{
    serialize_check_escapes(s, module->attrs->items, module->attrs->count, ESCAPE_INSTRUCTIONS, ESCAPE_EXPLICIT_BLOCKS);
    const MlirAttr *listed = mlir_get(module, ESCAPE_INSTRUCTIONS);
    build_memory_model(s->b, (uint32_t)mlir_get(module, "addressing_model")->bits,
                       (uint32_t)mlir_get(module, "memory_model")->bits);
    s->implies_blocks = !mlir_get(module, ESCAPE_EXPLICIT_BLOCKS);
    const MlirBlock *body = mlir_body(module);
    if (body) {
        s->symbols = mlir_symbols_of(s->arena, body);
        Id next_symbol = s->first_symbol = s->b->bound;
        for (uint32_t i = 0; i < s->symbols.ops.count; i++)
            build_id(s->b);
        MLIR_EACH_OP(op, body) {
            Id id = mlir_symbol_name(op).data ? next_symbol++ : 0;
            serialize_enter(s, op);
            write_global(s, op, id);
            serialize_enter(s, op);
            serialize_struct_bodies(s);
        }
    }
    serialize_enter(s, module);
    if (listed)
        serialize_instruction_list(s, listed, 0);
    serialize_struct_bodies(s);
    hoist_named_ids(s->b, SECTION_ANNOTATIONS);
    hoist_named_ids(s->b, SECTION_EXECUTION_MODES);
}

Module *mlir_serialize(MlirTree *tree, const MlirChosenModule *chosen, WhorlEnv env)
{
    const MlirOp *module = chosen->op;
    Serializer s = {.job = tree->job, .tree = tree, .b = builder_new(tree->job), .arena = arena_new(tree->job)};
    s.value_ids = NEW_ARRAY(s.arena, Id, tree->value_count);
    vec_reserve(s.arena, &s.words, MLIR_MAX_ARGUMENTS);
    serialize_prepare_blocks(&s);
    if (tree->source)
        build_set_source(s.b, *tree->source);
    serialize_enter(&s, module);

    const MlirAttr *requirements = mlir_get(module, "vce_triple");
    bool infers = !mlir_attr_is(requirements, MLIR_ATTR_VCE);
    if (!infers)
        write_requirements(&s, requirements->vce);
    else if (env != WHORL_ENV_DEFAULT && !chosen->has_device)
        s.b->version = whorl_env_spirv_version(env);
    write_module(&s, module);
    bool is_shader = mlir_get(module, "memory_model")->bits != MemoryModelOpenCL;
    arena_free(s.arena);
    arena_free(tree->arena);

    FinishOptions options = {.infer = infers,
                             .list_interfaces = infers || chosen->lacks_interfaces,
                             .target = {.env = env, .raise_version = true, .keep_declared = true}};
    if (chosen->has_device) {
        options.target.device = &chosen->device;
        options.target.may_exceed_device = chosen->is_given;
        options.target.allowed = &chosen->device.extensions;
    }
    Module *finished = builder_finish(s.b, &options);
    builder_free(s.b);
    if (!is_shader || !s.may_lack_structure)
        return finished;
    Module *structured = (Module *)structurize(s.job, finished);
    if (structured != finished)
        arena_free(finished->arena);
    return structured;
}
