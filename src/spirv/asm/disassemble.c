/* A whole module as spirv-dis lists it: the header, the lines, and the comments beside them. */
#include "spirv/asm/asm.h"
#include "spirv/asm/nesting.h"
#include "spirv/asm/print.h"

enum { COMMENT_COLUMN = 50, LAST_SHARED_COLUMN = 256, COMMENT_ALIGNMENT = 4, SPACES_PER_DEPTH = 2 };

typedef enum Topic { TOPIC_NONE, TOPIC_DEBUG, TOPIC_ANNOTATIONS, TOPIC_TYPES, TOPIC_COUNT } Topic;

typedef struct Disassembler {
    Job *job;
    Printer printer;
    const WhorlDisassembleOptions *options;
    const uint32_t *original;
    Text *out;
    Text line;
    bool titled[TOPIC_COUNT];
    size_t comment_column; /* Of the line before, so that neighbours line up; 0 if it had no comment. */
    Map decorations_of_id; /* An index into `decorations`, plus one. */
    VEC(Text) decorations;
} Disassembler;

static void print_header(Text *out, const Module *module)
{
    uint32_t generator = module->words[HEADER_GENERATOR];
    const char *tool = generator_name(generator >> 16);
    put_format(out, "; SPIR-V\n; Version: 1.%u\n; Generator: ", module->version >> 8 & 0xff);
    if (tool)
        put(out, tool);
    else
        put_format(out, "Unknown(%u)", generator >> 16);
    put_format(out, "; %u\n; Bound: %u\n; Schema: %u\n", generator & 0xffff, module->bound,
               module->words[HEADER_SCHEMA]);
}

static Topic topic_of(Inst inst)
{
    InstClass inst_class = (InstClass)inst_entry(inst)->inst_class;
    if (inst_class == ClassDebug)
        return TOPIC_DEBUG;
    if (inst_class == ClassAnnotation && inst_opcode(inst) != OpDecorationGroup)
        return TOPIC_ANNOTATIONS;
    return opcode_is_type(inst_opcode(inst)) ? TOPIC_TYPES : TOPIC_NONE;
}

static void print_title(Disassembler *l, Inst inst)
{
    static const char titles[TOPIC_COUNT][32] = {"Function ", "Debug Information", "Annotations",
                                                 "Types, variables and constants"};
    bool is_function = inst_opcode(inst) == OpFunction;
    Topic topic = topic_of(inst);
    if (!is_function && (topic == TOPIC_NONE || l->titled[topic]))
        return;
    l->titled[topic] = true;
    put_repeated(l->out, '\n', is_function && l->options->nested_indent ? 2 : 1);
    put_repeated(l->out, ' ', l->printer.opcode_column);
    put(l->out, "; ");
    put(l->out, titles[topic]);
    if (is_function)
        print_id_name(&l->printer, l->out, inst_result(inst));
    put_char(l->out, '\n');
}

static void remember_decoration(Disassembler *l, Inst decorate)
{
    uint32_t *index = map_at(l->job->arena, &l->decorations_of_id, decorate[Decorate_Target]);
    if (!*index) {
        vec_push(l->job->arena, &l->decorations, text_in(l->job->arena));
        *index = l->decorations.count;
    }
    Text *text = &l->decorations.items[*index - 1];
    if (text_size(text))
        put_char(text, ',');
    print_operands(&l->printer, text, decorate, Decorate_Decoration);
}

static size_t visible_size(Str line)
{
    size_t size = 0;
    bool in_color = false;
    for (size_t i = 0; i < line.size; i++) {
        in_color = in_color || line.data[i] == '\x1b';
        size += !in_color;
        in_color = in_color && line.data[i] != 'm';
    }
    return size;
}

/* Starts a comment after the line, or its next part. */
static void begin_comment(Disassembler *l, bool *begun)
{
    if (!*begun) {
        size_t size = visible_size(text_str(&l->line));
        size_t column = align_up(MAX(MAX(size + 2, l->comment_column), COMMENT_COLUMN), COMMENT_ALIGNMENT);
        l->comment_column = MIN(column, LAST_SHARED_COLUMN);
        put_repeated(l->out, ' ', column - size);
    }
    put_char(l->out, *begun ? ',' : ';');
    *begun = true;
}

static void print_comments(Disassembler *l, Inst inst)
{
    bool begun = false, color = l->printer.color;
    if (l->options->offsets) {
        begin_comment(l, &begun);
        put(l->out, color ? " " COLOR_GREY "0x" : " 0x");
        put_hex(l->out, sizeof *inst * module_offset(l->printer.module, inst), 8);
        put(l->out, color ? COLOR_RESET : "");
    }
    if (l->options->comments && inst_opcode(inst) == OpDecorate)
        remember_decoration(l, inst);
    if (l->options->comments && inst_opcode(inst) == OpName) {
        begin_comment(l, &begun);
        put_format(l->out, " id %%%u", inst[Name_Target]);
    }
    uint32_t decorated = inst_result(inst) ? map_get(&l->decorations_of_id, inst_result(inst)) : 0;
    if (decorated) {
        begin_comment(l, &begun);
        put_str(l->out, text_str(&l->decorations.items[decorated - 1]));
    }
    if (!begun)
        l->comment_column = 0;
}

/* Prints the instruction that a filler stands for, if this is one. */
static bool print_if_unknown(Disassembler *l, Inst inst)
{
    Inst original = l->original ? l->original + module_offset(l->printer.module, inst) : inst;
    if (inst_opcode(original) == inst_opcode(inst))
        return false;
    put_repeated(l->out, ' ', l->printer.opcode_column);
    put_format(l->out, "OpUnknown(%u, %u)", inst_opcode(original), inst_size(original));
    for (uint32_t i = 1; i < inst_size(original); i++)
        put_format(l->out, " %u", original[i]);
    put(l->out, "  ; note: ID bound may be incorrect after reassembly\n");
    l->comment_column = 0;
    return true;
}

static void print_line(Disassembler *l, Inst inst, uint32_t nesting)
{
    if (print_if_unknown(l, inst))
        return;
    if (l->options->comments || l->options->offsets) {
        l->line.next = l->line.start;
        print_instruction(&l->printer, &l->line, inst, nesting);
        put_str(l->out, text_str(&l->line));
        print_comments(l, inst);
    } else {
        print_instruction(&l->printer, l->out, inst, nesting);
    }
    put_char(l->out, '\n');
}

static void print_titles(Disassembler *l, Inst begin, Inst end)
{
    if (!l->options->comments)
        return;
    EACH_INST_IN(inst, begin, end) {
        if (!l->original || l->original[module_offset(l->printer.module, inst)] == inst[0])
            print_title(l, inst);
    }
}

/* Prints a function's blocks, and returns the instruction after them. */
static Inst print_blocks(Disassembler *l, Inst first)
{
    Arena *arena = arena_new(l->job);
    Inst end;
    NestedBlocks blocks = nest_blocks(arena, l->printer.module, first, l->options->reorder_blocks, &end);
    print_titles(l, first, end);
    bool nested = l->options->nested_indent;
    VEC_EACH(NestedBlock, block, &blocks) {
        if (nested)
            put_char(l->out, '\n');
        EACH_INST_IN(inst, block->begin, block->end)
            print_line(l, inst, nested ? SPACES_PER_DEPTH * (block->depth + (inst != block->begin)) : 0);
    }
    arena_free(arena);
    return end;
}

void asm_disassemble(Job *job, const Module *module, const uint32_t *original, const WhorlDisassembleOptions *options,
                     Text *out)
{
    Disassembler l = {.job = job, .options = options, .original = original, .out = out, .line = text_in(job->arena)};
    l.printer = (Printer){
        .module = module,
        .names = id_names_new(job->arena, module, options->raw_ids ? NAMES_NONE : NAMES_FRIENDLY),
        .opcode_column = options->no_indent ? 0 : OPCODE_COLUMN,
        .color = options->color,
    };
    if (!options->no_header)
        print_header(out, module);
    for (Inst inst = module_begin(module); inst < module_end(module);) {
        if (inst_opcode(inst) == OpLabel && (options->nested_indent || options->reorder_blocks)) {
            inst = print_blocks(&l, inst);
        } else {
            print_titles(&l, inst, inst_next(inst));
            print_line(&l, inst, 0);
            inst = inst_next(inst);
        }
    }
}
