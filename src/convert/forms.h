/* Telling an input's form by its content. */
#ifndef WHORL_CONVERT_FORMS_H
#define WHORL_CONVERT_FORMS_H

#include "base/report.h"
#include "base/vec.h"

#include <whorl/convert.h>

/* The input's bytes, without a byte-order mark. Refuses an input that is too large. */
Source source_of_input(Job *job, WhorlInput input);
WhorlForm form_of_bytes(Str bytes);
/* Fails with the likeliest reason why the input has no form that whorl knows. */
_Noreturn void fail_on_unknown_form(Job *job, const Source *source);
/* "UTF-16" or "UTF-32", by a byte-order mark or by the zeros in ASCII; NULL for anything else. */
const char *wide_encoding_of(Str bytes);

/* Skips spaces and C's comments. */
Str skip_c_blanks(Str text);
/* Skips to the end of the line. */
Str skip_line(Str text);

bool is_hex_text(Str text);
/* The words of hex text, in the host's order. */
Words words_of_hex_text(Arena *arena, const Source *source);

#endif
