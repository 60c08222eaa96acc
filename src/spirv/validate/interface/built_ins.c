/* The types, storage classes and execution models of Vulkan's built-ins, by the table in built_ins.def. */
#include "spirv/validate/memory/uses.h"

/* A type of the set, or an array or a matrix of them. */
typedef struct BuiltInShape {
    TypeSet set;
    uint16_t outer; /* OpTypeArray, OpTypeMatrix or 0. */
    uint16_t count; /* Of its elements or columns; 0 for any. */
} BuiltInShape;

#define ONE(types) .form.set = (types)
#define ANYTHING ONE(0)
#define BOOLEAN ONE(BOOL_SCALAR)
#define I32 ONE(INT_SCALAR | BITS_32)
#define F32 ONE(FLOAT_SCALAR | BITS_32)
#define I32_VECTOR(count) ONE(INT_VECTOR | BITS_32 | COUNT_##count)
#define F32_VECTOR(count) ONE(FLOAT_VECTOR | BITS_32 | COUNT_##count)
#define ARRAY_OF(element, length) element, .form.outer = OpTypeArray, .form.count = (length)
#define MATRIX_OF(column, columns) column, .form.outer = OpTypeMatrix, .form.count = (columns)
#define ANY_STORAGE UINT32_MAX

enum {
    LAST_PRE_RASTER = MODEL_VERTEX | MODEL_TESSELLATION_EVALUATION | MODEL_GEOMETRY | MODELS_MESH,
    PRE_RASTER = LAST_PRE_RASTER | MODEL_TESSELLATION_CONTROL,
    AFTER_HIT = MODEL_ANY_HIT | MODEL_CLOSEST_HIT,
    AT_HIT = AFTER_HIT | MODEL_INTERSECTION,
};

enum {
    PER_VERTEX = 1,   /* As a variable of a stage that sees several vertices, it may be an array of its type. */
    MAY_BE_ARRAY = 2, /* The same in any stage. */
    PER_PATCH = 4,
    NO_MEMBER = 8,
};

typedef struct Ban {
    ModelSet models;
    uint16_t rule;
} Ban;

typedef struct BuiltInRule {
    uint32_t built_in;
    BuiltInShape form;
    StorageSet storage;
    ModelSet models;
    uint16_t flags, model_rule, storage_rule, type_rule;
    Ban input, output;
    struct {
        uint16_t type, array_length, block_length, decoration;
    } per_primitive_rules;
    struct {
        uint16_t mode, mode_rule, length_rule;
    } indices;
} BuiltInRule;

#define RULES(model, storage, type) .model_rule = (model), .storage_rule = (storage), .type_rule = (type)
#define NOT_INPUT(...) .input = {__VA_ARGS__}
#define NOT_OUTPUT(...) .output = {__VA_ARGS__}
#define PER_PRIMITIVE(...) .per_primitive_rules = {__VA_ARGS__}
#define INDICES(mode, ...) .indices = {ExecutionMode##mode, __VA_ARGS__}
#define BUILT_IN(name, form, classes, stages, ...)                                                                     \
    {BuiltIn##name, form, .storage = (classes), .models = (stages), __VA_ARGS__},

static const BuiltInRule built_in_rules[] = {
#include "spirv/validate/interface/built_ins.def"
};

/* A variable, constant or member that is a built-in. */
typedef struct BuiltIn {
    const BuiltInRule *rule;
    Inst decoration;
    Id id; /* For a member, its struct. */
    bool is_member;
    Type type;
} BuiltIn;

static const BuiltInRule *rule_of(uint32_t built_in)
{
    for (size_t i = 0; i < COUNT_OF(built_in_rules); i++)
        if (built_in_rules[i].built_in == built_in)
            return &built_in_rules[i];
    return NULL;
}

COLD PRINTF_LIKE(4) static void reject_built_in(Checker *c, const BuiltIn *built_in, uint32_t number,
                                                const char *format, ...)
{
    const char *name = value_name(KindBuiltIn, built_in->rule->built_in);
    va_list arguments;
    va_start(arguments, format);
    const char *fault = arena_vformat(c->arena, format, arguments);
    va_end(arguments);
    if (number)
        citing(c, arena_format(c->arena, "%s-%s-%05u", name, name, number));
    reject(c, built_in->decoration, inst_size(built_in->decoration) - 1, "the built-in %s %s", name, fault);
    note_defined(c, built_in->id);
}

static bool has_form(Type type, BuiltInShape form)
{
    if (!form.outer)
        return !form.set || type_is(type, form.set);
    return type->opcode == form.outer && (!form.count || type->count == form.count) && type_is(type->element, form.set);
}

static const char *form_text(Checker *c, BuiltInShape form)
{
    const char *inner = type_set_text(c, form.set);
    if (form.outer == OpTypeMatrix)
        return arena_format(c->arena, "a matrix of %u columns, each %s", form.count, inner);
    if (form.count)
        return arena_format(c->arena, "an array of %u elements, each %s", form.count, inner);
    return form.outer ? arena_format(c->arena, "an array whose element is %s", inner) : inner;
}

static void check_type(Checker *c, const BuiltIn *built_in, bool may_be_array)
{
    BuiltInShape form = built_in->rule->form;
    Type type = built_in->type;
    if (has_form(type, form) ||
        (may_be_array && !built_in->is_member && type->opcode == OpTypeArray && has_form(type->element, form)))
        return;
    reject_built_in(c, built_in, built_in->rule->type_rule, "is %s, but must be %s", a_type(c, type),
                    form_text(c, form));
}

/* A block may declare built-ins that the stage does not use, so the types of those for vertices and primitives count
 * only where they are used. */
static void check_used_type(Checker *c, const BuiltIn *built_in, ModelSet models)
{
    const BuiltInRule *rule = built_in->rule;
    if (rule->flags & PER_VERTEX) {
        if (models & rule->models)
            check_type(c, built_in, !(models & (MODEL_VERTEX | MODEL_FRAGMENT)));
    } else if (!rule->per_primitive_rules.type || models & USED_OUTSIDE_MESH_EXT) {
        check_type(c, built_in, rule->flags & MAY_BE_ARRAY);
    }
    if (!rule->per_primitive_rules.type || !(models & MODEL_MESH_EXT))
        return;
    bool is_array = built_in->type->opcode == OpTypeArray;
    TypeSet scalars = rule->form.set & ~ANY_BITS;
    if (!type_is(without_array(built_in->type), scalars) ||
        (is_array ? !built_in->type->count : !decorated(c, built_in->id, DecorationBlock)))
        reject_built_in(c, built_in, rule->per_primitive_rules.type,
                        "must be %s for each primitive: an array of them, or a member in an array of blocks",
                        type_set_text(c, scalars));
    if (!has_decoration_anywhere(c->annotations, built_in->id, DecorationPerPrimitiveEXT))
        reject_built_in(c, built_in, rule->per_primitive_rules.decoration, "must be PerPrimitiveEXT in a mesh shader");
}

/* Shows the first use, by one of those models, of the built-in's variable or of one that holds its block. */
static void add_note_on_use(Checker *c, const BuiltIn *built_in, ModelSet models)
{
    EACH_FUNCTION(function, &c->functions) {
        if (!(c->function_models[function->index] & models))
            continue;
        EACH_INST_IN(inst, function->inst, function->end) {
            EACH_ID_USE(operand, c->module, inst) {
                Type held = variable_type(c, operand_def(c, inst, operand));
                if (inst[operand] == built_in->id || without_array(held)->id == built_in->id) {
                    add_note(c, inst, "it is used here");
                    return;
                }
            }
        }
    }
}

static void check_ban(Checker *c, const BuiltIn *built_in, Ban ban, ModelSet models, const char *direction)
{
    if (!(models & ban.models))
        return;
    reject_built_in(c, built_in, ban.rule, "cannot be an %s of a %s entry point", direction,
                    models_text(c, models & ban.models));
    add_note_on_use(c, built_in, ban.models);
}

/* What some built-ins need in some stages. */
static void check_stage_requirements(Checker *c, const BuiltIn *built_in, ModelSet models)
{
    enum { DEPTH_RULE = 4216, PRIMITIVE_ID_RULE = 4333, LAYER_RULE = 4273, VIEWPORT_RULE = 4405 };
    uint32_t which = built_in->rule->built_in;
    if (which == BuiltInFragDepth && models & USED_WITHOUT_DEPTH_REPLACING)
        reject_built_in(c, built_in, DEPTH_RULE, "needs the DepthReplacing execution mode");
    if (which == BuiltInPrimitiveId && models & MODEL_FRAGMENT &&
        !HAS_ANY_CAPABILITY(c, CapabilityGeometry, CapabilityTessellation, CapabilityMeshShadingEXT,
                            CapabilityMeshShadingNV))
        reject_built_in(c, built_in, PRIMITIVE_ID_RULE,
                        "in a fragment shader needs the Geometry, Tessellation or a mesh shading capability");
    if ((which == BuiltInLayer || which == BuiltInViewportIndex) &&
        models & (MODEL_VERTEX | MODEL_TESSELLATION_EVALUATION)) {
        uint32_t own = which == BuiltInLayer ? CapabilityShaderLayer : CapabilityShaderViewportIndex;
        if (!has_capability(c, own) && !has_capability(c, CapabilityShaderViewportIndexLayerEXT))
            reject_built_in(c, built_in, which == BuiltInLayer ? LAYER_RULE : VIEWPORT_RULE,
                            "before the geometry stage needs the %s or ShaderViewportIndexLayerEXT capability",
                            value_name(KindCapability, own));
    }
}

static void check_built_in(Checker *c, const BuiltIn *built_in)
{
    const BuiltInRule *rule = built_in->rule;
    Reach reach = reach_of(c, id_def(c->module, built_in->id));
    if (rule->flags & NO_MEMBER && built_in->is_member)
        reject_built_in(c, built_in, 0, "cannot be a struct's member");
    if (rule->flags & PER_PATCH && !has_decoration_anywhere(c->annotations, built_in->id, DecorationPatch))
        reject_built_in(citing(c, "StandaloneSpirv-TessLevelInner-10880"), built_in, 0, "must be Patch");
    if (reach.storage & ~rule->storage)
        reject_built_in(c, built_in, rule->storage_rule, "must be in %s, not %s", storage_set_text(c, rule->storage),
                        storage_set_text(c, reach.storage & ~rule->storage));
    ModelSet wrong = reach.models & MODELS_ALL & ~rule->models;
    if (wrong) {
        reject_built_in(c, built_in, rule->model_rule, "cannot be used by a %s entry point", models_text(c, wrong));
        add_note_on_use(c, built_in, wrong);
    }
    check_ban(c, built_in, rule->input, reach.as_input, "input");
    check_ban(c, built_in, rule->output, reach.as_output, "output");
    check_stage_requirements(c, built_in, reach.models);
}

/* False if it is no built-in that Vulkan has rules for. A `member` past the last stands for the id itself. */
static bool find_built_in(Checker *c, const Annotated *target, uint32_t member, BuiltIn *built_in)
{
    bool is_member = member < target->member_count;
    const Annotation *decoration =
        annotation_find(is_member ? &target->members[member].decorations : &target->decorations, DecorationBuiltIn);
    if (!decoration || is_broken(c, decoration->inst))
        return false;
    Inst inst = id_def(c->module, target->id);
    Type type = inst_is_variable(inst) ? variable_type(c, inst) : result_type(c, inst);
    if (is_member)
        type = member_type(c, type_by_id(c, target->id), member);
    *built_in = (BuiltIn){rule_of(decoration->operands[0]), decoration->inst, target->id, is_member, type};
    if (decoration->operands[0] == BuiltInVertexId && c->vulkan)
        reject(c, decoration->inst, inst_size(decoration->inst) - 1, "Vulkan has VertexIndex in place of VertexId");
    return built_in->rule && inst_opcode(inst) != OpDecorationGroup;
}

/* 0 if the built-in is not one for each primitive. */
static uint32_t length_rule_of(const BuiltIn *built_in)
{
    const BuiltInRule *rule = built_in->rule;
    if (rule->indices.mode_rule)
        return rule->indices.length_rule;
    return built_in->type->opcode == OpTypeArray ? rule->per_primitive_rules.array_length
                                                 : rule->per_primitive_rules.block_length;
}

/* A mesh shader's outputs for primitives are arrays, as long as its OutputPrimitivesEXT says. */
static void check_mesh_output(Checker *c, const EntryPoint *entry, const BuiltIn *built_in, Type outer)
{
    const BuiltInRule *rule = built_in->rule;
    uint32_t primitives =
        annotation_value(find_mode(c->annotations, entry->function, ExecutionModeOutputPrimitivesEXT), 0);
    uint32_t length_rule = length_rule_of(built_in);
    if (!length_rule || !(reach_of(c, id_def(c->module, built_in->id)).models & MODEL_MESH_EXT))
        return;
    Type array = rule->indices.mode_rule ? built_in->type : outer;
    if (rule->indices.mode_rule && !find_mode(c->annotations, entry->function, rule->indices.mode))
        reject_built_in(c, built_in, rule->indices.mode_rule, "needs the %s execution mode",
                        value_name(KindExecutionMode, rule->indices.mode));
    if (array->opcode != OpTypeArray || (array->count != primitives && (array->count || !rule->indices.mode_rule)))
        reject_built_in(c, built_in, length_rule, "must be in an array of %u, as OutputPrimitivesEXT says", primitives);
}

static void check_mesh_outputs(Checker *c, const EntryPoint *entry)
{
    enum { ONE_CULL_RULE = 10591 };
    bool culls = false;
    for (uint32_t i = 0; i < entry->interface_count; i++) {
        Type type = variable_type(c, id_def(c->module, entry->interface[i]));
        Id inner = type_without_arrays(c->module, type->id);
        const Annotated *target =
            annotated_id(c->annotations, type_member_count(c->module, inner) ? inner : entry->interface[i]);
        BuiltIn built_in;
        for (uint32_t member = 0; member <= target->member_count; member++) {
            if (!find_built_in(c, target, member, &built_in))
                continue;
            check_mesh_output(c, entry, &built_in, type);
            if (built_in.rule->built_in == BuiltInCullPrimitiveEXT && culls)
                reject_built_in(c, &built_in, ONE_CULL_RULE, "is in an entry point's interface twice");
            culls |= built_in.rule->built_in == BuiltInCullPrimitiveEXT;
        }
    }
}

void check_built_ins(Checker *c)
{
    enum { CONSTANT_SIZE_RULE = 4426 };
    if (!c->vulkan && (!is_pedantic(c) || has_capability(c, CapabilityKernel)))
        return;
    VEC_EACH(Annotated, target, &c->annotations->targets) {
        if (!((target->decorations.filter | target->member_filter) & annotation_bit(DecorationBuiltIn)))
            continue;
        Inst inst = id_def(c->module, target->id);
        BuiltIn built_in;
        for (uint32_t member = 0; member <= target->member_count; member++) {
            if (!find_built_in(c, target, member, &built_in))
                continue;
            check_used_type(c, &built_in, reach_of(c, inst).models);
            if (!c->vulkan)
                continue;
            check_built_in(c, &built_in);
            if (built_in.rule->built_in == BuiltInWorkgroupSize && !opcode_is_constant(inst_opcode(inst)))
                reject_built_in(c, &built_in, CONSTANT_SIZE_RULE, "must be a constant");
        }
    }
    VEC_EACH(EntryPoint, entry, &c->annotations->entry_points)
        if (c->vulkan && entry->model == ExecutionModelMeshEXT)
            check_mesh_outputs(c, entry);
}
