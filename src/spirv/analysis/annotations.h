/* What a module says about its ids: names, decorations, entry points and execution modes, indexed in one pass over the
 * instructions before the first function. It is safe on any module: what has no defined target is left out. */
#ifndef WHORL_SPIRV_ANALYSIS_ANNOTATIONS_H
#define WHORL_SPIRV_ANALYSIS_ANNOTATIONS_H

#include "spirv/module/module.h"

/* One decoration of an id or a member, or one execution mode of a function. */
typedef struct Annotation {
    uint32_t kind; /* A Decoration or an ExecutionMode. */
    uint32_t operand_count;
    const uint32_t *operands; /* The words after `kind`, inside `inst`. */
    Inst inst;                /* For a decoration that came through a group, the one that decorates the group. */
    struct Annotation *next;
} Annotation;

/* In the module's order, a group's decorations last. */
typedef struct AnnotationList {
    Annotation *first, *last;
    uint64_t filter; /* The annotation_bit of each. */
} AnnotationList;

/* An id or a struct's member. */
typedef struct Annotated {
    Id id;                 /* For a member, 0. */
    uint32_t member_count; /* Of `members`. */
    AnnotationList decorations;
    uint64_t member_filter; /* The filters of all members' decorations. */
    Inst member_name;
    struct Annotated *members; /* Of a struct, if any has an annotation. */
    AnnotationList *modes;     /* Of a function, if it has any. */
} Annotated;

typedef struct EntryPoint {
    Inst inst;
    uint32_t model;
    Id function;
    Str name;
    const Id *interface;
    uint32_t interface_count;
} EntryPoint;

typedef struct Annotations {
    const Module *module;
    VEC(EntryPoint) entry_points;
    Inst memory_model; /* The first OpMemoryModel, or NO_INST. */

    uint32_t *indices;      /* By slot, into `targets`. */
    VEC(Annotated) targets; /* The first is empty. */
    /* By slot: the word of the first OpName, or 0. Most ids of a large module may have a name and nothing else. NULL
     * if none has. */
    uint32_t *names;
} Annotations;

const Annotations *annotations_of(Arena *arena, const Module *module);
/* The same with no names. */
const Annotations *nameless_annotations_of(Arena *arena, const Module *module);

/* Never NULL. */
static inline const Annotated *annotated_id(const Annotations *annotations, Id id)
{
    return &annotations->targets.items[annotations->indices[id_slot(annotations->module, id)]];
}

const Annotated *annotated_member(const Annotations *annotations, Id structure, uint32_t member);

static inline uint64_t annotation_bit(uint32_t kind)
{
    enum { OWN_BITS = 48, SHARED_BITS = 16 };
    return (uint64_t)1 << (kind < OWN_BITS ? kind : OWN_BITS + kind % SHARED_BITS);
}

/* The first of that kind, or NULL. */
static inline const Annotation *annotation_find(const AnnotationList *list, uint32_t kind)
{
    const Annotation *annotation = list->filter & annotation_bit(kind) ? list->first : NULL;
    while (annotation && annotation->kind != kind)
        annotation = annotation->next;
    return annotation;
}

/* The first operand of an annotation, or `otherwise` if it is NULL or has none. */
static inline uint32_t annotation_value(const Annotation *annotation, uint32_t otherwise)
{
    return annotation && annotation->operand_count ? annotation->operands[0] : otherwise;
}

#define EACH_ANNOTATION(annotation, list)                                                                              \
    for (const Annotation *annotation = (list)->first; annotation; annotation = annotation->next)

static inline const AnnotationList *decorations_of(const Annotations *annotations, Id id)
{
    return &annotated_id(annotations, id)->decorations;
}

static inline const Annotation *find_decoration(const Annotations *annotations, Id id, uint32_t decoration)
{
    return annotation_find(decorations_of(annotations, id), decoration);
}

static inline bool has_decoration(const Annotations *annotations, Id id, uint32_t decoration)
{
    return find_decoration(annotations, id, decoration) != NULL;
}

static inline uint32_t decoration_value(const Annotations *annotations, Id id, uint32_t decoration, uint32_t otherwise)
{
    return annotation_value(find_decoration(annotations, id, decoration), otherwise);
}

static inline const AnnotationList *member_decorations_of(const Annotations *annotations, Id structure, uint32_t member)
{
    return &annotated_member(annotations, structure, member)->decorations;
}

static inline const Annotation *find_member_decoration(const Annotations *annotations, Id structure, uint32_t member,
                                                       uint32_t decoration)
{
    return annotation_find(member_decorations_of(annotations, structure, member), decoration);
}

/* Whether the id has it, or any member of a struct. */
bool has_decoration_anywhere(const Annotations *annotations, Id id, uint32_t decoration);

/* The first OpName, or NULL. */
static inline Inst name_inst_of(const Annotations *annotations, Id id)
{
    uint32_t word = annotations->names ? annotations->names[id_slot(annotations->module, id)] : 0;
    return word ? annotations->module->words + word : NULL;
}

/* Whether it, or a member of it, has a name, a decoration or a mode. */
static inline bool has_annotations(const Annotations *annotations, Id id)
{
    return annotated_id(annotations, id) != annotations->targets.items || name_inst_of(annotations, id);
}

/* By the first OpName or OpMemberName, or "". A zero byte follows. */
Str name_of(const Annotations *annotations, Id id);
Str member_name_of(const Annotations *annotations, Id structure, uint32_t member);

typedef struct Linkage {
    bool present;
    uint32_t type;
    Str name;
} Linkage;

Linkage linkage_of(const Annotations *annotations, Id id);

/* Modes belong to an entry point's function. Their operands are ids if `inst` is an OpExecutionModeId. */
const AnnotationList *modes_of(const Annotations *annotations, Id function);

static inline const Annotation *find_mode(const Annotations *annotations, Id function, uint32_t mode)
{
    return annotation_find(modes_of(annotations, function), mode);
}

/* A place in the high-level source, by OpLine or NonSemantic.Shader.DebugInfo.100's DebugLine. */
typedef struct SourcePosition {
    Id file;               /* An OpString, in a valid module. */
    uint32_t line, column; /* The line is 0 if there is no position. */
    bool ends;             /* The last instruction ended a block. */
} SourcePosition;

/* For a walk: start with zeros, and step over each instruction in order. `position` is then that of `inst`. */
void source_position_step(const Module *module, SourcePosition *position, Inst inst);
/* The text of an OpString, or "". */
Str string_of(const Module *module, Id string);

static inline bool annotations_equal(const Annotation *a, const Annotation *b)
{
    return a->kind == b->kind && a->operand_count == b->operand_count &&
           memcmp(a->operands, b->operands, a->operand_count * sizeof *a->operands) == 0;
}

#endif
