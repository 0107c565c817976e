#include "trial/stage.h"

#include "system/error.h"
#include "system/files.h"
#include "trial/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

Cover *stage_find_cover(const Stage *stage, const char *path)
{
    for (guint i = 0; path && i < stage->covers->len; i++)
        if (g_str_equal(stage_cover(stage, i)->path, path))
            return stage_cover(stage, i);
    return NULL;
}

static void add_cover(Stage *stage, const char *path, gboolean wanted)
{
    g_autofree char *real = path ? realpath(path, NULL) : NULL;
    Cover cover = {.wanted = wanted};
    if (!real || g_str_equal(real, "/") || stage_find_cover(stage, real) ||
        stat(real, &cover.status) != 0)
        return;
    cover.overlaid = S_ISDIR(cover.status.st_mode) && (wanted || access(real, W_OK) == 0);
    cover.path = g_steal_pointer(&real);
    g_array_append_val(stage->covers, cover);
}

static int compare_covers(gconstpointer a, gconstpointer b)
{
    return strcmp(((const Cover *)a)->path, ((const Cover *)b)->path);
}

static void find_covers(Stage *stage)
{
    const char *wanted[] = {stage->tree, g_getenv("HOME"), "/tmp", g_get_tmp_dir()};
    for (gsize i = 0; i < G_N_ELEMENTS(wanted); i++)
        add_cover(stage, wanted[i], TRUE);

    /* An overlay hides the mounts below it, such as a container's volume for node_modules. */
    guint wanted_count = stage->covers->len;
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    char buffer[8192];
    for (struct mntent entry; mounts && getmntent_r(mounts, &entry, buffer, sizeof buffer);)
        for (guint i = 0; i < wanted_count; i++)
            if (path_is_within(entry.mnt_dir, stage_cover(stage, i)->path))
                add_cover(stage, entry.mnt_dir, FALSE);
    if (mounts)
        endmntent(mounts);
    g_array_sort(stage->covers, compare_covers);
}

char *stage_layer_path(const Stage *stage, const char *layer, guint cover)
{
    return g_strdup_printf("%s/%s/%u", stage->layers, layer, cover);
}

void stage_make_layer(const Stage *stage, const char *layer, guint cover)
{
    g_autofree char *path = stage_layer_path(stage, layer, cover);
    if (S_ISDIR(stage_cover(stage, cover)->status.st_mode))
        folder_make_like(path, &stage_cover(stage, cover)->status);
    else
        file_write_scratch(path, "", 0, NULL);
}

static gboolean make_namespaces(Stage *stage, gboolean own_user, GError **error)
{
    g_autoptr(Recipe) recipe = recipe_new();
    recipe_unshare(recipe, CLONE_NEWNS | (own_user ? CLONE_NEWUSER : 0));
    recipe_mount(recipe, NULL, "/", NULL, MS_REC | MS_SLAVE, NULL);
    recipe_mount(recipe, "jostle", stage->mount_point, "tmpfs", 0, "mode=0700");
    if (own_user)
        recipe_open(recipe, "/proc/self/ns/user", O_RDONLY, &stage->user_fd);
    recipe_open(recipe, "/proc/self/ns/mnt", O_RDONLY, &stage->mount_fd);
    recipe_open(recipe, stage->mount_point, O_RDONLY | O_DIRECTORY, &stage->layers_fd);
    return recipe_run(recipe, error);
}

Recipe *stage_recipe(const Stage *stage, int unshared)
{
    Recipe *recipe = recipe_new();
    recipe_join(recipe, stage->user_fd);
    recipe_join(recipe, stage->mount_fd);
    recipe_unshare(recipe, unshared);
    /* Paths relative to this stay good when /tmp is covered, and need no escaping in options. */
    recipe_chdir(recipe, stage->mount_point);
    return recipe;
}

static gboolean bind_on_stage(const Stage *stage, const char *source, const char *target, int flags)
{
    g_autoptr(Recipe) recipe = stage_recipe(stage, 0);
    recipe_mount(recipe, source, target, NULL, MS_BIND | flags, NULL);
    return recipe_run(recipe, NULL);
}

static gboolean bind_lower_layers(Stage *stage, GError **error)
{
    static const char *const layers[] = {"lower", "built", "cached"};
    for (gsize layer = 0; layer < G_N_ELEMENTS(layers); layer++) {
        mkdirat(stage->layers_fd, layers[layer], 0700);
        for (guint i = 0; i < stage->covers->len; i++)
            stage_make_layer(stage, layers[layer], i);
    }
    for (guint i = 0; i < stage->covers->len; i++) {
        Cover *cover = stage_cover(stage, i);
        g_autofree char *lower = g_strdup_printf("lower/%u", i);
        /* Without privilege, a folder with mounts in it can only be bound whole. */
        cover->overlaid &= bind_on_stage(stage, cover->path, lower, 0);
        if (!cover->overlaid)
            bind_on_stage(stage, cover->path, lower, MS_REC);
    }
    mkdirat(stage->layers_fd, "decoys", 0700);
    mkdirat(stage->layers_fd, "shared", 0700);
    return bind_on_stage(stage, stage->folder, "shared", 0) ||
           fail_unusable(error, "cannot bind %s", stage->folder);
}

static gboolean in_first_user_namespace(void)
{
    g_autofree char *map = NULL;
    return g_file_get_contents("/proc/self/uid_map", &map, NULL, NULL) && strstr(map, "4294967295");
}

Stage *stage_open(const char *tree, const char *folder, GError **error)
{
    Stage *stage = g_new0(Stage, 1);
    stage->tree = g_strdup(tree);
    stage->folder = g_strdup(folder);
    stage->mount_point = g_build_filename(folder, "layers", NULL);
    stage->covers = g_array_new(FALSE, FALSE, sizeof(Cover));
    stage->user_fd = stage->mount_fd = stage->layers_fd = -1;
    mkdir(stage->mount_point, 0700);
    find_covers(stage);

    gboolean as_we_are = make_namespaces(stage, FALSE, NULL);
    stage->privileged = as_we_are && in_first_user_namespace();
    if (as_we_are || make_namespaces(stage, TRUE, error)) {
        stage->layers = g_strdup_printf("/proc/self/fd/%d", stage->layers_fd);
        if (bind_lower_layers(stage, error))
            return stage;
    }
    stage_free(stage);
    return NULL;
}

void stage_free(Stage *stage)
{
    fd_clear(&stage->layers_fd);
    fd_clear(&stage->mount_fd);
    fd_clear(&stage->user_fd);
    for (guint i = 0; i < stage->covers->len; i++)
        g_free(stage_cover(stage, i)->path);
    g_array_unref(stage->covers);
    g_free(stage->tree);
    g_free(stage->folder);
    g_free(stage->mount_point);
    g_free(stage->layers);
    g_free(stage);
}

gboolean stage_protects_tree(const Stage *stage)
{
    for (guint i = 0; i < stage->covers->len; i++) {
        const Cover *cover = stage_cover(stage, i);
        gboolean holds_data = S_ISDIR(cover->status.st_mode) || S_ISREG(cover->status.st_mode);
        gboolean read_only = !cover->wanted && access(cover->path, W_OK) != 0 && errno == EROFS;
        if (path_is_within(cover->path, stage->tree) && !cover->overlaid && holds_data &&
            !read_only)
            return FALSE;
    }
    return TRUE;
}

char *stage_shared_folders(const Stage *stage)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < stage->covers->len; i++) {
        const Cover *cover = stage_cover(stage, i);
        if (cover->wanted && !cover->overlaid && !g_str_equal(cover->path, stage->tree))
            g_string_append_printf(names, "%s%s", names->len ? " and " : "", cover->path);
    }
    return names->len ? g_strdup(names->str) : NULL;
}
