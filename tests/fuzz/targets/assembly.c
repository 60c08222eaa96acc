/* Assembly, and the places that the validator's errors have in it. */
#include "tokens.h"

#include <whorl/assembly.h>
#include <whorl/validate.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    WhorlContext *context = whorl_context_new(NULL);
    whorl_context_set_max_errors(context, 2); /* Most of the time would go into suggestions for the later ones. */
    WhorlAssembleOptions options = {sizeof options, .preserve_numeric_ids = size % 2};
    outcome(context, whorl_assemble(context, (WhorlInput){data, size}, &options, NO_OUTPUT));
    WhorlModule *module = read_form(context, data, size, WHORL_FORM_ASSEMBLY);
    if (module)
        outcome(context, whorl_validate(context, module, NULL));
    whorl_module_free(module);
    whorl_context_free(context);
    return 0;
}
