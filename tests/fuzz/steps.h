/* The public calls that take a module, for the targets that give them valid and invalid ones. */
#ifndef WHORL_TESTS_FUZZ_STEPS_H
#define WHORL_TESTS_FUZZ_STEPS_H

#include "base/common.h"
#include "fuzz.h"

#include <whorl/inspect.h>
#include <whorl/llvm.h>
#include <whorl/passes.h>
#include <whorl/reflect.h>

static void run_passes(WhorlContext *context, const WhorlModule *module)
{
    WhorlModule *results[10] = {0};
    const WhorlModule *twice[] = {module, module};
    outcome(context, whorl_infer_requirements(context, module, NULL, &results[0]));
    outcome(context, whorl_strip_debug(context, module, &results[1]));
    outcome(context, whorl_compact_ids(context, module, &results[2]));
    outcome(context, whorl_specialize(context, module, &(WhorlSpecValue){.text = "1"}, 1, &results[3]));
    outcome(context, whorl_keep_entry_point(context, module, "main", &results[4]));
    outcome(context, whorl_structurize(context, module, &results[5]));
    outcome(context, whorl_link(context, twice, 2, NULL, &results[6]));
    outcome(context, whorl_strip_nonsemantic(context, module, &results[7]));
    outcome(context, whorl_freeze_spec_constants(context, module, &results[8]));
    outcome(context, whorl_trim_capabilities(context, module, &results[9]));
    for (size_t i = 0; i < COUNT_OF(results); i++)
        whorl_module_free(results[i]);
}

static void run_mlir(WhorlContext *context, const WhorlModule *module)
{
    WhorlBuffer *text = whorl_buffer_new(context);
    if (outcome(context, whorl_write(context, module, WHORL_FORM_MLIR, whorl_buffer_sink(text))))
        outcome(context, whorl_convert(context, input_of(text), WHORL_FORM_BINARY, NULL, NO_OUTPUT));
    outcome(context, whorl_write(context, module, WHORL_FORM_LLVM_DIALECT, NO_OUTPUT));
    whorl_buffer_free(text);
}

/* With its debug information, by default and for a driver, whose built-ins the module's size picks. */
static void run_bitcode(WhorlContext *context, const WhorlModule *module)
{
    size_t count;
    whorl_module_words(module, &count);
    WhorlLlvmWriteOptions options = {
        sizeof options, .builtins = count % 2 ? WHORL_LLVM_OPENCL_1_2 : WHORL_LLVM_OPENCL_2_0,
        .features = WHORL_LLVM_FOR_A_DRIVER | WHORL_LLVM_ARGUMENT_NAMES | WHORL_LLVM_ARGUMENT_TYPE_STRINGS};
    outcome(context, whorl_write_bitcode(context, module, NULL, NO_OUTPUT));
    outcome(context, whorl_write_bitcode(context, module, &options, NO_OUTPUT));
}

static void run_reports(WhorlContext *context, const WhorlModule *module)
{
    WhorlIndex *index = NULL;
    outcome(context, whorl_index_new(context, module, &index));
    whorl_index_free(index);
    outcome(context, whorl_write_info(context, module, false, NO_OUTPUT));
    outcome(context, whorl_write_info(context, module, true, NO_OUTPUT));
    outcome(context, whorl_write_flow_graph(context, module, NULL, NO_OUTPUT));
    outcome(context, whorl_write_call_graph(context, module, NO_OUTPUT));
}

#endif
