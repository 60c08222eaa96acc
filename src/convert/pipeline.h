/* Every form that needs no LLVM, to and from the module. */
#ifndef WHORL_CONVERT_PIPELINE_H
#define WHORL_CONVERT_PIPELINE_H

#include "base/text.h"
#include "convert/forms.h"
#include "spirv/module/module.h"

/* The module has an arena of its own. Unless `options->borrow` is set, it holds copies of all that it refers to. */
Module *convert_read(Job *job, Source source, const WhorlReadOptions *options);

/* faulty_debug.c */
/* The same for options with `drop_faulty_debug_info`. If `validates`, any other fault ends the job. */
Module *convert_read_forgiving(Job *job, Source source, const WhorlReadOptions *options, bool validates);

/* mlir.c */
/* The module has an arena of its own; its source map refers to the source's name and text. `module_name` may
 * be NULL. */
Module *convert_from_mlir(Job *job, const Source *source, WhorlEnv env, const char *module_name);
/* `form` is MLIR or the llvm dialect. */
void convert_to_mlir(Job *job, const Module *module, WhorlForm form, Text *out);
void convert_within_mlir(Job *job, const Source *source, WhorlForm form, const WhorlConvertOptions *options, Text *out);

#endif
