#include "system/embedded.h"

#include "system/files.h"

typedef struct {
    const char *name;
    const char *data;
    gsize length;
} EmbeddedFile;

/* Written by cmake/embed.cmake. */
extern const EmbeddedFile embedded_files[];

const char *embedded_get(const char *name, gsize *length)
{
    for (const EmbeddedFile *file = embedded_files; file->name; file++) {
        if (!g_str_equal(file->name, name))
            continue;
        if (length)
            *length = file->length;
        return file->data;
    }
    g_error("no embedded file is called '%s'", name);
}

gboolean embedded_extract(const char *prefix, const char *directory, GError **error)
{
    for (const EmbeddedFile *file = embedded_files; file->name; file++) {
        if (!g_str_has_prefix(file->name, prefix))
            continue;
        g_autofree char *path = g_build_filename(directory, file->name, NULL);
        if (!file_write_scratch(path, file->data, (gssize)file->length, error))
            return FALSE;
    }
    return TRUE;
}
