#include "system/files.h"

#include "system/error.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static gboolean write_and_close(int fd, const char *data, gssize length, gboolean durable)
{
    gsize left = length < 0 ? strlen(data) : (gsize)length;
    while (left > 0) {
        gssize written = write(fd, data, left);
        if (written < 0 && errno != EINTR)
            break;
        data += MAX(written, 0);
        left -= MAX(written, 0);
    }
    gboolean whole = left == 0 && (!durable || fsync(fd) == 0);
    return close(fd) == 0 && whole;
}

static gboolean make_parent(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return g_mkdir_with_parents(folder, 0777) == 0 ||
           fail_errno(error, "cannot make the folder '%s'", folder);
}

gboolean file_write_scratch(const char *path, const char *data, gssize length, GError **error)
{
    if (!make_parent(path, error))
        return FALSE;
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return (fd >= 0 && write_and_close(fd, data, length, FALSE)) ||
           fail_errno(error, "cannot write '%s'", path);
}

gboolean file_write(const char *path, const char *data, gssize length, GError **error)
{
    struct stat old;
    gboolean exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return file_write_scratch(path, data, length, error);
    if (!make_parent(path, error))
        return FALSE;

    g_autofree char *resolved = realpath(path, NULL);
    const char *target = resolved ? resolved : path;
    g_autofree char *beside = g_strconcat(target, ".jostle-XXXXXX", NULL);
    int fd = g_mkstemp_full(beside, O_WRONLY | O_CLOEXEC, 0666);
    if (fd < 0)
        return fail_errno(error, "cannot write '%s'", path);
    if (exists) {
        /* Only root can keep another user's ownership. */
        G_GNUC_UNUSED int ignored = fchown(fd, old.st_uid, old.st_gid);
        fchmod(fd, old.st_mode & 07777);
    }
    if (write_and_close(fd, data, length, TRUE) && rename(beside, target) == 0)
        return TRUE;
    fail_errno(error, "cannot write '%s'", path);
    unlink(beside);
    return FALSE;
}

char *file_read_text(const char *path, gsize limit, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        fail_errno(error, "cannot read '%s'", path);
        return NULL;
    }
    if ((gsize)status.st_size > limit) {
        g_autofree char *size = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);
        fail_usage(error, "'%s' is larger than the limit of %s; is it the right file?", path, size);
        return NULL;
    }
    g_autofree char *bytes = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &bytes, &length, error))
        return NULL;

    gboolean wide = g_str_has_prefix(bytes, "\xFF\xFE") || g_str_has_prefix(bytes, "\xFE\xFF");
    gsize mark = g_str_has_prefix(bytes, "\xEF\xBB\xBF") ? 3 : 0;
    gsize text_length = 0;
    g_autofree char *text = g_convert(bytes + mark, (gssize)(length - mark), "UTF-8",
                                      wide ? "UTF-16" : "UTF-8", NULL, &text_length, NULL);
    if (text && strlen(text) == text_length)
        return g_steal_pointer(&text);
    fail_usage(error, "'%s' is not UTF-8 text; save it as UTF-8", path);
    return NULL;
}

gboolean file_exists_in(const char *directory, const char *name)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

gboolean path_is_within(const char *path, const char *folder)
{
    gsize length = g_str_equal(folder, "/") ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

static void remove_at(int parent, const char *name)
{
    struct stat status;
    if (unlinkat(parent, name, 0) == 0 ||
        fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISDIR(status.st_mode))
        return;
    /* Tests and overlays leave folders that even their owner cannot enter. */
    if ((status.st_mode & S_IRWXU) != S_IRWXU && fchmodat(parent, name, S_IRWXU, 0) != 0)
        return;
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (!g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, ".."))
            remove_at(fd, entry->d_name);
    closedir(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

void tree_remove(const char *path)
{
    remove_at(AT_FDCWD, path);
}

char *state_path(const char *project, const char *name, GError **error)
{
    g_autofree char *ignore = g_build_filename(project, ".jostle", ".gitignore", NULL);
    if (!g_file_test(ignore, G_FILE_TEST_EXISTS) && !file_write_scratch(ignore, "*\n", -1, error))
        return NULL;
    return g_build_filename(project, ".jostle", name, NULL);
}
