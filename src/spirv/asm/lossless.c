/* Writing the lossless form: readable names, with the header and each id's number in comments. */
#include "spirv/asm/asm.h"
#include "spirv/asm/print.h"

static bool has_id_past_bound(const Module *module)
{
    bool found = module->bound == 0;
    for (uint32_t i = HEADER_WORDS; i < module->word_count; i++)
        found |= kind_is_id((Kind)module->kinds[i]) & (module->words[i] >= module->bound);
    return found;
}

void asm_write(Job *job, const Module *module, Text *out)
{
    Printer printer = {module, id_names_new(job->arena, module, NAMES_LOSSLESS), OPCODE_COLUMN, .lossless = true};
    put_format(out, "; SPIR-V\n; Version: 1.%u\n" ASM_FORMAT_MARK "%d generator 0x%08x schema %u %s %u\n",
               module->version >> 8 & 0xff, ASM_FORMAT_VERSION, module->words[HEADER_GENERATOR],
               module->words[HEADER_SCHEMA], has_id_past_bound(module) ? "exact-bound" : "bound", module->bound);
    EACH_INST(inst, module) {
        if (inst_opcode(inst) == OpFunction)
            put_char(out, '\n');
        print_instruction(&printer, out, inst, 0);
        if (inst_result(inst) && id_name(printer.names, inst_result(inst)).size) {
            put(out, "  " ASM_ID_MARK);
            put_unsigned(out, inst_result(inst));
        }
        put_char(out, '\n');
    }
}
