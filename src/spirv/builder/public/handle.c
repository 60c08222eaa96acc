/* The public builder's life, and its instructions. */
#include "spirv/builder/public/handle.h"

#include "base/number.h"
#include "spirv/builder/publish.h"

#include <stdio.h>

static const char NO_MEMORY[] = "there is not enough memory";

void builder_record_failure(WhorlBuilder *handle)
{
    const WhorlContext *context = handle->job.context;
    bool has_message = handle->job.status != WHORL_NO_MEMORY && context->diagnostic_count;
    const char *message = has_message ? context->diagnostics[context->diagnostic_count - 1]->message : NO_MEMORY;
    (void)snprintf(handle->error, sizeof handle->error, "%s", message);
}

static WhorlBuilder *new_handle(WhorlContext *context, const Module *module)
{
    WhorlBuilder *handle = context->allocator.resize(context->allocator.user, NULL, sizeof *handle);
    if (!handle)
        return NULL;
    memset(handle, 0, sizeof *handle);
    job_begin(&handle->job, context);
    BUILDER_CALL(handle) {
        handle->b = module ? builder_from_module(&handle->job, module) : builder_new(&handle->job);
        source_map_detach(handle->b->arena, &handle->b->map);
    }
    return handle;
}

WhorlBuilder *whorl_builder_new(WhorlContext *context)
{
    return new_handle(context, NULL);
}

WhorlBuilder *whorl_builder_from_module(WhorlContext *context, const WhorlModule *module)
{
    return new_handle(context, module);
}

void whorl_builder_free(WhorlBuilder *handle)
{
    if (!handle)
        return;
    WhorlAllocator allocator = handle->job.context->allocator;
    job_end(&handle->job);
    allocator.resize(allocator.user, handle, 0);
}

WhorlStatus whorl_builder_status(const WhorlBuilder *handle)
{
    return handle ? handle->job.status : WHORL_NO_MEMORY;
}

const char *whorl_builder_error(const WhorlBuilder *handle)
{
    return handle ? handle->error : NO_MEMORY;
}

void whorl_set_version(WhorlBuilder *handle, uint32_t version)
{
    BUILDER_CALL(handle) {
        if (version != version_of_minor(version_minor(version)) || version == 0 ||
            version_minor(version) > LATEST_MINOR_VERSION)
            misuse(handle, "0x%08x is no version of SPIR-V", version);
        handle->b->version = version;
    }
}

void whorl_set_generator(WhorlBuilder *handle, uint32_t generator)
{
    BUILDER_CALL(handle)
        handle->b->generator = generator;
}

/* --- Finishing --- */

static void close_dead_ends(WhorlBuilder *handle)
{
    VEC_EACH(const Id, label, &handle->dead_ends) {
        BuildNode *node = built_node(handle->b, *label);
        if (node && (inst_opcode(node->next->words) == OpLabel || inst_opcode(node->next->words) == OpFunctionEnd))
            build_inst_after(handle->b, node, OpUnreachable, 0, 0, NULL, 0);
    }
}

static void check_complete(Job *job, const Module *module)
{
    Inst open_block = NULL;
    EACH_INST(inst, module) {
        Opcode opcode = inst_opcode(inst);
        if (open_block && (opcode == OpLabel || opcode == OpFunctionEnd))
            fail_with(job, WHORL_MISUSE, NOWHERE, "the block %%%u has no terminator", inst_result(open_block));
        if (opcode == OpLabel)
            open_block = inst;
        else if (opcode_is_terminator(opcode))
            open_block = NULL;
        EACH_ID_USE(index, module, inst) {
            if (id_def(module, inst[index]) == NO_INST)
                fail_with(job, WHORL_MISUSE, NOWHERE, "%s uses %%%u, which is never defined", inst_name(inst),
                          inst[index]);
        }
    }
}

static Module *finish(WhorlBuilder *handle, Job *job, const WhorlFinishOptions *given)
{
    WhorlFinishOptions options;
    read_options(job, &options, sizeof options, given);
    if (handle->constructs.count)
        fail_with(job, WHORL_MISUSE, NOWHERE, "an if, a loop or a switch has begun but not ended");
    close_dead_ends(handle);
    WhorlInferOptions infer = {.size = sizeof infer,
                               .env = options.env,
                               .keep_version = options.keep_version,
                               .keep_declared = !options.drop_unneeded,
                               .extensions = options.extensions};
    FinishOptions steps = {
        .infer = !options.as_built, .list_interfaces = !options.as_built, .target = infer_target_of(job, &infer)};
    Module *module = builder_finish(handle->b, &steps);
    check_complete(job, module);
    return module_publish(module);
}

/* Finishing is a job of its own, so that its errors and its memory end with it. The builder is lent to that job. */
WhorlStatus whorl_builder_finish(WhorlBuilder *handle, const WhorlFinishOptions *options, WhorlModule **module)
{
    if (!handle)
        return WHORL_NO_MEMORY;
    Job job;
    JOB_TRY(job_begin(&job, handle->job.context)) {
        if (handle->job.status != WHORL_OK)
            fail_with(&job, handle->job.status, NOWHERE, "%s", handle->error);
        handle->b->job = handle->b->arena->job = &job;
        *module = finish(handle, &job, options);
    }
    if (handle->b)
        handle->b->job = handle->b->arena->job = &handle->job;
    /* Memory may have run out in the middle of a change. */
    if (job.status == WHORL_NO_MEMORY && handle->job.status == WHORL_OK) {
        handle->job.status = WHORL_NO_MEMORY;
        builder_record_failure(handle);
    }
    return job_end(&job);
}

/* --- Instructions --- */

void builder_require_id(WhorlBuilder *handle, Id id)
{
    if (id == 0 || id >= handle->b->bound)
        misuse(handle, "%u is no id of this builder", id);
}

void builder_check_node(WhorlBuilder *handle, const BuildNode *node)
{
    Builder *b = handle->b;
    Decoded decoded = build_decode(b, node->words);
    if (decoded.fault)
        misuse(handle, "%s", decoded_message(b->arena, node->words, decoded));
    for (uint32_t i = 1; i < inst_size(node->words); i++) {
        if (kind_is_id((Kind)b->kinds.items[i]) && (node->words[i] == 0 || node->words[i] >= b->bound))
            misuse(handle, "%s: its %s, %u, is no id of this builder", inst_name(node->words),
                   b->kinds.items[i] == KindIdResultType ? "type" : arena_format(b->arena, "word %u", i),
                   node->words[i]);
    }
}

bool builder_block_is_open(const WhorlBuilder *handle)
{
    if (!handle->b->cursor)
        return false;
    const BuildNode *place = build_live_place(handle->b->cursor);
    if (place->is_head)
        return false;
    Opcode last = inst_opcode(place->words);
    return last != OpFunction && last != OpFunctionParameter && last != OpFunctionEnd && !opcode_is_terminator(last);
}

void builder_require_block(WhorlBuilder *handle, const char *what)
{
    if (!builder_block_is_open(handle))
        misuse(handle, "%s must be in a block, but %s", what,
               handle->b->cursor ? "the last has ended or none has begun" : "no function is open");
}

static bool needs_block(Opcode opcode)
{
    const uint32_t bare[] = {inst_header(opcode, 1)};
    switch (opcode) {
    case OpFunction:
    case OpFunctionParameter:
    case OpFunctionEnd:
    case OpLabel:
    case OpLine:
    case OpNoLine:
    case OpExtInst:
    case OpExtInstWithForwardRefsKHR: return false;
    default: return build_section_of(bare) == NO_SECTION;
    }
}

static Id emit(WhorlBuilder *handle, Opcode opcode, Id type, const uint32_t *operands, size_t count)
{
    Builder *b = handle->b;
    const Entry *entry = opcode_entry(opcode);
    Id result = handle->next_result, bound = b->bound;
    handle->next_result = 0;
    if (!entry)
        misuse(handle, "%u is no opcode of SPIR-V", opcode);
    if ((type && !(entry->flags & ENTRY_HAS_TYPE)) || (result && !(entry->flags & ENTRY_HAS_RESULT)))
        misuse(handle, "%s has no result%s", entry_name(entry), type ? " type" : "");
    if (needs_block(opcode) || (opcode == OpExtInst && b->cursor && b->cursor->list >= SECTION_COUNT))
        builder_require_block(handle, entry_name(entry));
    if (opcode == OpMemoryModel) {
        EACH_NODE(node, b, SECTION_MEMORY_MODEL)
            build_erase(b, node);
    }
    if (result || !(entry->flags & ENTRY_HAS_RESULT)) {
        builder_check_node(handle, build_inst(b, opcode, type, result, operands, count));
        return result;
    }
    result = build_op(b, opcode, type, operands, count);
    if (result >= bound)
        builder_check_node(handle, built_node(b, result));
    return result;
}

WhorlId whorl_emit_parts(WhorlBuilder *handle, uint32_t opcode, WhorlId type, const uint32_t *words, size_t count,
                         const char *string, const uint32_t *more, size_t more_count)
{
    BUILDER_CALL(handle) {
        Arena *arena = handle->b->arena;
        if ((count && !words) || (more_count && !more))
            misuse(handle, "%s: the operands are NULL, but their count is not 0", opcode_name(opcode));
        handle->operands.count = 0;
        vec_append(arena, &handle->operands, words, count);
        if (string)
            words_push_string(arena, &handle->operands, str_of(string));
        vec_append(arena, &handle->operands, more, more_count);
        return emit(handle, opcode, type, handle->operands.items, handle->operands.count);
    }
    return 0;
}

WhorlId whorl_emit(WhorlBuilder *handle, uint32_t opcode, WhorlId type, const uint32_t *operands, size_t count)
{
    return whorl_emit_parts(handle, opcode, type, operands, count, NULL, NULL, 0);
}

WhorlId whorl_new_id(WhorlBuilder *handle)
{
    BUILDER_CALL(handle)
        return build_id(handle->b);
    return 0;
}

void whorl_next_result(WhorlBuilder *handle, WhorlId id)
{
    BUILDER_CALL(handle) {
        builder_require_id(handle, id);
        if (built_node(handle->b, id))
            misuse(handle, "%%%u is already defined, by %s", id, inst_name(built_def(handle->b, id)));
        handle->next_result = id;
    }
}

void whorl_block(WhorlBuilder *handle, WhorlId label)
{
    whorl_next_result(handle, label);
    whorl_emit(handle, OpLabel, 0, NULL, 0);
}

WhorlId whorl_current_block(const WhorlBuilder *handle)
{
    if (whorl_builder_status(handle) != WHORL_OK || !handle->b->cursor)
        return 0;
    const BuildNode *node = build_live_place(handle->b->cursor);
    while (!node->is_head && inst_opcode(node->words) != OpLabel)
        node = node->previous;
    return inst_result(node->words);
}

WhorlId whorl_import(WhorlBuilder *handle, WhorlKind set)
{
    BUILDER_CALL(handle) {
        if (!whorl_set_import(set))
            misuse(handle, "the kind %u is no extended instruction set", (unsigned)set);
        return build_import(handle->b, str_of(whorl_set_import(set)));
    }
    return 0;
}

WhorlId whorl_constant(WhorlBuilder *handle, WhorlId type, uint64_t bits)
{
    BUILDER_CALL(handle)
        return build_number(handle->b, type, bits);
    return 0;
}

static FloatFormat format_of(WhorlBuilder *handle, Id id)
{
    Inst type = built_def(handle->b, id);
    uint32_t width = inst_opcode(type) == OpTypeFloat ? type[TypeFloat_Width] : 0;
    if (width && inst_size(type) > TypeFloat_FloatingPointEncoding) {
        switch (type[TypeFloat_FloatingPointEncoding]) {
        case FPEncodingBFloat16KHR: return FLOAT_BFLOAT16;
        case FPEncodingFloat8E4M3EXT: return FLOAT_E4M3;
        default: return FLOAT_E5M2;
        }
    }
    switch (width) {
    case 16: return FLOAT_HALF;
    case 32: return FLOAT_SINGLE;
    case 64: return FLOAT_DOUBLE;
    default: misuse(handle, "%%%u is no floating-point type", id);
    }
}

WhorlId whorl_float_constant(WhorlBuilder *handle, WhorlId type, double value)
{
    BUILDER_CALL(handle)
        return build_number(handle->b, type, float_from_double(format_of(handle, type), value));
    return 0;
}
