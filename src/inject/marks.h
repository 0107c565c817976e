#pragma once

#include <glib.h>

/* The comments around a runtime at the end of a file. */
#define MARK_BEGIN "// jostle:begin"
#define MARK_END "// jostle:end"
/* Comments at the top of a JavaScript file, since `npm test` often lints first. */
#define MARK_LINT_OFF "/* eslint-disable -- jostle */"
#define MARK_LINT_RULE "/* eslint unicorn/no-abusive-eslint-disable: 0 -- jostle */"

/* Whether the text holds one of our runtimes or our header, and so has been injected. */
gboolean marks_are_present(const char *text, gsize length);

/* The text without all that rewrite_file() adds. It needs no parse, so it keeps any edit, and
 * copes with a formatter's line breaks. `offsets`, if not NULL, gains the gsize of each mark. */
GString *marks_remove(const char *text, gsize length, GArray *offsets);

/* The same for what FlakeMonster adds. */
GString *marks_remove_flakemonster(const char *text, gsize length, GArray *offsets);
