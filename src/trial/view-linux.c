#include "trial/view.h"

#include "system/files.h"
#include "trial/tree.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mount.h>
#include <unistd.h>

static void add_overlay(const View *view, const ViewOptions *options, Recipe *recipe, guint index)
{
    const Stage *stage = view->stage;
    g_autofree char *work = g_strdup_printf("%s/w%u", view->name, index);
    mkdirat(stage->layers_fd, work, 0700);
    if (!options->builds)
        stage_make_layer(stage, view->name, index);
    g_autofree char *warm =
        options->builds ? g_strdup("") : g_strdup_printf("cached/%u:built/%u:", index, index);
    /* Only the real root may record renamed folders. Others need `userxattr` to remove one. */
    g_autofree char *layers =
        g_strdup_printf("lowerdir=%slower/%u,upperdir=%s/%u,workdir=%s,index=off,%s", warm, index,
                        options->builds ? "built" : view->name, index, work,
                        stage->privileged ? "metacopy=off,redirect_dir=on" : "userxattr");
    recipe_mount(recipe, "jostle", stage_cover(stage, index)->path, "overlay", 0, layers);
}

static void add_covers(const View *view, const ViewOptions *options, Recipe *recipe)
{
    const Stage *stage = view->stage;
    for (guint i = 0; i < stage->covers->len; i++) {
        const Cover *cover = stage_cover(stage, i);
        g_autofree char *source = NULL;
        if (options->copy && g_str_equal(cover->path, stage->tree))
            source = g_strconcat("shared", options->copy + strlen(stage->folder), NULL);
        else if (options->copy && !cover->wanted && path_is_within(cover->path, stage->tree))
            continue;
        else if (!cover->overlaid)
            source = g_strdup_printf("lower/%u", i);

        if (source)
            recipe_mount(recipe, source, cover->path, NULL, MS_BIND | MS_REC, NULL);
        else
            add_overlay(view, options, recipe, i);
    }
    recipe_mount(recipe, "shared", stage->folder, NULL, MS_BIND, NULL);
}

/* A socket seen through an overlay leads nowhere, so each is mounted over its own image. */
static void add_sockets(const Stage *stage, const ViewOptions *options, Recipe *recipe)
{
    for (guint i = 0; options->sockets && i < options->sockets->len; i++) {
        const char *path = options->sockets->pdata[i];
        g_autofree char *source = options->decoys ? g_strdup_printf("decoys/%u", i) : NULL;
        for (guint c = stage->covers->len; !source && c-- > 0;)
            if (path_is_within(path, stage_cover(stage, c)->path))
                source =
                    g_strdup_printf("lower/%u%s", c, path + strlen(stage_cover(stage, c)->path));
        if (source)
            recipe_try_bind(recipe, source, path);
    }
}

static Recipe *view_recipe(View *view, const ViewOptions *options)
{
    const Stage *stage = view->stage;
    Recipe *recipe = stage_recipe(stage, CLONE_NEWNS);
    add_covers(view, options, recipe);
    add_sockets(stage, options, recipe);

    /* A fork has no capabilities in the stage's user namespace, but all in a child of it. */
    gboolean nested = options->for_fork && stage->user_fd >= 0;
    recipe_unshare(recipe, (nested ? CLONE_NEWUSER | CLONE_NEWNS : 0) |
                               (options->private_network ? CLONE_NEWNET : 0));
    if (stage->user_fd >= 0)
        recipe_open(recipe, "/proc/self/ns/user", O_RDONLY, &view->namespaces[NAMESPACE_USER]);
    recipe_open(recipe, "/proc/self/ns/mnt", O_RDONLY, &view->namespaces[NAMESPACE_MOUNT]);
    recipe_open(recipe, "/", O_PATH, &view->root_fd);
    if (options->private_network)
        recipe_open(recipe, "/proc/self/ns/net", O_RDONLY, &view->namespaces[NAMESPACE_NETWORK]);
    if (options->private_network && options->decoys) {
        recipe_open(recipe, "/proc/self/net/snmp", O_RDONLY, &view->counter_fds[0]);
        if (g_file_test("/proc/self/net/snmp6", G_FILE_TEST_EXISTS))
            recipe_open(recipe, "/proc/self/net/snmp6", O_RDONLY, &view->counter_fds[1]);
    }
    return recipe;
}

static View *try_view(Stage *stage, const ViewOptions *options, Cover **refused, GError **error)
{
    View *view = g_new(View, 1);
    *view = (View){stage, g_strdup_printf("v%d", g_atomic_int_add(&stage->next_view, 1)),
                   .namespaces = {-1, -1, -1}, .root_fd = -1, .counter_fds = {-1, -1}};
    mkdirat(stage->layers_fd, view->name, 0700);
    g_autoptr(Recipe) recipe = view_recipe(view, options);
    if (!recipe_run(recipe, error)) {
        *refused = stage_find_cover(stage, recipe_failed_mount(recipe));
        view_free(view);
        return NULL;
    }
    view->root = g_strdup_printf("/proc/self/fd/%d", view->root_fd);
    return view;
}

gboolean view_probe(Stage *stage, GError **error)
{
    for (;;) {
        Cover *refused = NULL;
        g_autoptr(GError) failure = NULL;
        View *view = try_view(stage, &(ViewOptions){0}, &refused, &failure);
        if (view) {
            view_free(view);
            return TRUE;
        }
        if (!refused || !refused->overlaid) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return FALSE;
        }
        refused->overlaid = FALSE;
    }
}

View *view_new(Stage *stage, const ViewOptions *options, GError **error)
{
    Cover *refused = NULL;
    return try_view(stage, options, &refused, error);
}

static void unmount(View *view)
{
    fd_clear(&view->root_fd);
    fd_clear(&view->counter_fds[0]);
    fd_clear(&view->counter_fds[1]);
    for (int i = 0; i < NAMESPACE_COUNT; i++)
        fd_clear(&view->namespaces[i]);
}

void view_free(View *view)
{
    unmount(view);
    g_autofree char *writes = g_build_filename(view->stage->layers, view->name, NULL);
    tree_remove(writes);
    g_free(view->name);
    g_free(view->root);
    g_free(view);
}

void view_enter(const View *view, Launch *launch)
{
    memcpy(launch->namespaces, view->namespaces, sizeof view->namespaces);
}

static void walk(const char *path, const char *stored, WriteVisitor visit, gpointer data)
{
    g_autoptr(GDir) listing = g_dir_open(stored, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        g_autofree char *stored_child = g_build_filename(stored, name, NULL);
        struct stat status;
        /* A character device is the overlay's mark for something deleted. */
        if (lstat(stored_child, &status) != 0 || S_ISCHR(status.st_mode))
            continue;
        if (visit(child, stored_child, S_ISDIR(status.st_mode), data) && S_ISDIR(status.st_mode))
            walk(child, stored_child, visit, data);
    }
}

void view_walk_writes(const View *view, WriteVisitor visit, gpointer data)
{
    for (guint i = 0; i < view->stage->covers->len; i++) {
        g_autofree char *stored = stage_layer_path(view->stage, view->name, i);
        walk(stage_cover(view->stage, i)->path, stored, visit, data);
    }
}

typedef struct {
    const char *const *patterns;
    const char *covered;
    const char *cached; /* that folder's layer */
} Harvest;

static void make_parents(const Harvest *harvest, const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);
    if (g_str_equal(parent, harvest->covered))
        return;
    make_parents(harvest, parent);
    struct stat status = {.st_mode = 0755, .st_uid = geteuid(), .st_gid = getegid()};
    stat(parent, &status);
    g_autofree char *made = g_strconcat(harvest->cached, parent + strlen(harvest->covered), NULL);
    folder_make_like(made, &status);
}

static gboolean harvest_one(const char *path, const char *stored, G_GNUC_UNUSED gboolean is_folder,
                            gpointer data)
{
    const Harvest *harvest = data;
    const char *pattern = path_match(path, harvest->patterns);
    if (!pattern)
        return TRUE;
    /* A cache in a folder that the tests made would bring that folder back. */
    g_autofree char *parent = g_path_get_dirname(path);
    if (strchr(pattern, '/') || g_file_test(parent, G_FILE_TEST_IS_DIR)) {
        make_parents(harvest, path);
        g_autofree char *kept = g_strconcat(harvest->cached, path + strlen(harvest->covered), NULL);
        rename(stored, kept);
    }
    return FALSE;
}

void view_keep_caches(View *view, const char *const *patterns)
{
    unmount(view);
    for (guint i = 0; i < view->stage->covers->len; i++) {
        g_autofree char *stored = stage_layer_path(view->stage, view->name, i);
        g_autofree char *cached = stage_layer_path(view->stage, "cached", i);
        Harvest harvest = {patterns, stage_cover(view->stage, i)->path, cached};
        walk(harvest.covered, stored, harvest_one, &harvest);
    }
}
