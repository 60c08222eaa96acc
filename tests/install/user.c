/* A user's program: it converts assembly to MLIR through whichever libwhorl it was built with. */
#include <stdio.h>
#include <whorl/convert.h>

/* libwhorl has an internal function of this name, which must not clash with it. */
int report(const char *text);

int report(const char *text)
{
    return puts(text) == EOF;
}

int main(void)
{
    static const char text[] = "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450";
    WhorlContext *context = whorl_context_new(NULL);
    WhorlBuffer *mlir = whorl_buffer_new(context);
    WhorlInput input = {text, sizeof text - 1, "text"};
    WhorlStatus status = whorl_convert(context, input, WHORL_FORM_MLIR, NULL, whorl_buffer_sink(mlir));
    int failed = status != WHORL_OK || report(whorl_buffer_data(mlir));
    whorl_buffer_free(mlir);
    whorl_context_free(context);
    return failed;
}
