#include "cli/output.h"

#include "system/error.h"
#include "system/files.h"

#include <stdio.h>
#include <unistd.h>

static const char *format_of(const char *path)
{
    static const struct {
        const char *extension;
        const char *format;
    } known[] = {{".sarif", "sarif"}, {".sarif.json", "sarif"}, {".json", "json"},
                 {".md", "markdown"}, {".html", "html"},        {".htm", "html"},
                 {".xml", "junit"}};
    g_autofree char *lower = g_ascii_strdown(path, -1);
    for (gsize i = 0; i < G_N_ELEMENTS(known); i++)
        if (g_str_has_suffix(lower, known[i].extension))
            return known[i].format;
    return "text";
}

static gboolean check_writable(const char *path, GError **error)
{
    if (!*path || g_file_test(path, G_FILE_TEST_IS_DIR))
        return fail_usage(error, "--output needs a file's name, not '%s'", path);
    g_autofree char *existing = g_strdup(path);
    while (!g_file_test(existing, G_FILE_TEST_EXISTS) && !g_str_equal(existing, ".")) {
        g_autofree char *child = existing;
        existing = g_path_get_dirname(child);
    }
    return access(existing, W_OK) == 0 || fail_errno(error, "cannot write '%s'", path);
}

gboolean output_choose(const Args *args, const char *formats, Output *output, GError **error)
{
    const char *path = args_text(args, "output");
    output->path = g_strcmp0(path, "-") == 0 ? NULL : path;
    output->style = style_for(output->path ? -1 : STDOUT_FILENO);
    const char *format = args_text(args, "format");
    output->format = g_intern_string(format ? format : format_of(path ? path : ""));

    g_auto(GStrv) offered = g_strsplit(formats, "|", -1);
    if (!g_strv_contains((const char *const *)offered, output->format))
        return fail_usage(error, "this command cannot write %s to '%s'; use --format %s",
                          output->format, path, formats);
    return !output->path || check_writable(output->path, error);
}

gboolean output_write(const Output *output, const GString *text, GError **error)
{
    if (output->path)
        return file_write(output->path, text->str, (gssize)text->len, error);
    return (fwrite(text->str, 1, text->len, stdout) == text->len && fflush(stdout) == 0) ||
           fail_errno(error, "cannot write the results");
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "jostle: %s\n", line);
}
