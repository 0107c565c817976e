#include "report/gate.h"

static void append_files(GString *out, json_t *files)
{
    g_string_append(out, "# Run this part once and commit the files, or have --write write them.\n"
                         "mkdir -p .quarantine\n");
    for (void *at = json_object_iter(files); at; at = json_object_iter_next(files, at))
        g_string_append_printf(out, "cat > %s <<'END'\n%sEND\n", json_object_iter_key(at),
                               json_string_value(json_object_iter_value(at)));
    g_string_append_c(out, '\n');
}

void filters_render(GString *out, const Filters *filters, gboolean with_files, const char *format)
{
    if (g_str_equal(format, "json")) {
        g_autoptr(json_t) document =
            json_pack("{si so so sO}", "version", 1, "gating", json_text(filters->gating),
                      "nightly", json_text(filters->nightly), "files", filters->files);
        json_append(out, document, TRUE);
        g_string_append_c(out, '\n');
        return;
    }
    gsize start = out->len;
    if (with_files && json_object_size(filters->files) > 0)
        append_files(out, filters->files);
    g_string_append_printf(out,
                           "# The gating run, without the quarantined tests:\n%s\n\n"
                           "# The nightly run, with only them:\n%s\n",
                           filters->gating, filters->nightly);
    if (g_str_equal(format, "markdown"))
        g_string_append(g_string_insert(out, (gssize)start, "```sh\n"), "```\n");
}
