#include "runners/filters.h"

#include "system/embedded.h"
#include "system/error.h"

#define FOLDER ".quarantine/"

/* The flags of pytest and the Node runners match prefixes, ignore case or ignore the file. So these
 * load a few lines that compare whole ids. */
static const struct {
    const char *name;
    const char *command;
    const char *assets[3];
    void (*compose)(Filters *filters, const GPtrArray *ids);
} frameworks[] = {
    {"pytest",
     "PYTHONPATH=\"$PWD/" FOLDER "${PYTHONPATH:+:$PYTHONPATH}\" pytest -p jostle_quarantine",
     {"jostle_quarantine.py"}},
    {"jest", "npx jest --testRunner ./" FOLDER "jest.cjs", {"choose.cjs", "jest.cjs"}},
    {"vitest",
     "npx vitest run --reporter default --reporter ./" FOLDER "vitest.mjs",
     {"choose.cjs", "vitest.mjs"}},
    {"playwright",
     "npx playwright test --add-reporter ./" FOLDER "playwright.cjs",
     {"choose.cjs", "playwright.cjs"}},
    {"mocha", "npx mocha --require ./" FOLDER "mocha.cjs", {"choose.cjs", "mocha.cjs"}},
    {"go", "go test ./...", .compose = filters_for_go},
    {"dotnet", "dotnet test", .compose = filters_for_dotnet},
};

static void add_files(Filters *filters, const char *const *assets, const GPtrArray *ids)
{
    g_autoptr(json_t) list = json_texts((char **)ids->pdata, ids->len);
    g_autoptr(GString) text = g_string_new(NULL);
    json_append(text, list, TRUE);
    json_object_set_new(filters->files, FOLDER "ids.json", json_sprintf("%s\n", text->str));
    for (; *assets; assets++) {
        g_autofree char *name = g_strconcat("runners/filters/", *assets, NULL);
        g_autofree char *path = g_strconcat(FOLDER, *assets, NULL);
        json_object_set_new(filters->files, path, json_text(embedded_get(name, NULL)));
    }
}

Filters *filters_new(const char *framework, const GPtrArray *ids, GError **error)
{
    gsize row = 0;
    g_autoptr(GString) names = g_string_new(NULL);
    for (; row < G_N_ELEMENTS(frameworks) && g_ascii_strcasecmp(frameworks[row].name, framework);
         row++)
        g_string_append_printf(names, "%s%s", row ? ", " : "", frameworks[row].name);
    if (row == G_N_ELEMENTS(frameworks)) {
        fail_usage(error, "--framework takes one of %s, not '%s'", names->str, framework);
        return NULL;
    }
    Filters *filters = g_new0(Filters, 1);
    filters->files = json_object();
    if (!frameworks[row].compose) {
        add_files(filters, frameworks[row].assets, ids);
        filters->gating = g_strdup(frameworks[row].command);
        filters->nightly = g_strconcat("QUARANTINE=only ", frameworks[row].command, NULL);
    } else if (ids->len > 0) {
        frameworks[row].compose(filters, ids);
    } else {
        filters->gating = g_strdup(frameworks[row].command);
        filters->nightly = g_strdup("true");
    }
    return filters;
}

void filters_free(Filters *filters)
{
    g_free(filters->gating);
    g_free(filters->nightly);
    json_decref(filters->files);
    g_free(filters);
}
