/* Times calls of the library in one process. A job starts from the binary's words, as its peer does. */
#include "timing.h"

#include <whorl/convert.h>
#include <whorl/emit.h>
#include <whorl/optimize.h>
#include <whorl/reflect.h>

static Binary binary;
static WhorlContext *context;
/* For the jobs that change a module which the program already has. */
static WhorlModule *kept;
static const WhorlVariable *resource;

static WhorlModule *read_module(void)
{
    WhorlReadOptions options = {sizeof options, .borrow = true};
    WhorlInput input = {binary.words, binary.count * sizeof *binary.words};
    WhorlModule *module = NULL;
    check(whorl_read_binary(context, input, &options, &module) == WHORL_OK);
    return module;
}

static void read_only(void)
{
    whorl_module_free(read_module());
}

static void validate(void)
{
    WhorlModule *module = read_module();
    check(whorl_validate(context, module, NULL) == WHORL_OK);
    whorl_module_free(module);
}

static void reflect(void)
{
    WhorlModule *module = read_module();
    WhorlReflection *reflection = NULL;
    check(whorl_reflect(context, module, &reflection) == WHORL_OK);
    whorl_reflection_free(reflection);
    whorl_module_free(module);
}

static void optimize(void)
{
    WhorlModule *module = read_module(), *optimized = NULL;
    check(whorl_optimize(context, module, NULL, &optimized) == WHORL_OK);
    whorl_module_free(optimized);
    whorl_module_free(module);
}

static void rebind(void)
{
    static uint32_t *volatile copy; /* Or the compiler would drop a copy that nothing reads. */
    copy = malloc(binary.count * sizeof *copy);
    check(copy != NULL);
    memcpy(copy, binary.words, binary.count * sizeof *copy);
    copy[resource->binding_word] = 1;
    free(copy);
}

static void finish(WhorlBuilder *b, bool as_built)
{
    WhorlModule *module = NULL;
    WhorlFinishOptions options = {sizeof options, .as_built = as_built};
    check(whorl_builder_finish(b, &options, &module) == WHORL_OK);
    whorl_module_free(module);
    whorl_builder_free(b);
}

/* The same change as `rebind`, through the builder. */
static void edit(void)
{
    WhorlBuilder *b = whorl_builder_from_module(context, kept);
    whorl_set_decoration(b, resource->id, WHORL_NO_MEMBER, WhorlDecorationBinding, (const uint32_t[]){1}, 1);
    finish(b, true);
}

/* A function with about as many words as the binary. */
static void build(void)
{
    enum { WORDS_OF_A_PRODUCT = 5 };
    WhorlBuilder *b = whorl_builder_new(context);
    WhorlId u32 = whorl_op_type_int(b, 32, 0);
    WhorlId function = whorl_op_function(b, u32, WhorlFunctionControlNone, whorl_op_type_function(b, u32, &u32, 1));
    WhorlId x = whorl_op_function_parameter(b, u32), power = x;
    whorl_op_label(b);
    for (size_t i = 0; i < binary.count / WORDS_OF_A_PRODUCT; i++)
        power = whorl_op_i_mul(b, u32, power, x);
    whorl_op_return_value(b, power);
    whorl_set_linkage(b, function, "power", WhorlLinkageTypeExport);
    whorl_op_memory_model(b, WhorlAddressingModelLogical, WhorlMemoryModelGLSL450);
    finish(b, false);
}

int main(int count, char **arguments)
{
    static const Call calls[] = {
        {"read", read_only}, {"validate", validate}, {"reflect", reflect}, {"optimize", optimize},
        {"rebind", rebind},  {"edit", edit},         {"build", build},     {0}};
    check(count == 3);
    binary = load_binary(arguments[2]);
    context = whorl_context_new(NULL);
    check(context != NULL);
    kept = read_module();
    WhorlReflection *reflection = NULL;
    check(whorl_reflect(context, kept, &reflection) == WHORL_OK && reflection->resource_count);
    resource = reflection->resources[0];
    return time_call(calls, arguments[1]);
}
