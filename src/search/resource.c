#include "search/resource.h"

/* Only errors that say "someone else has it". A file that is merely missing is ordinary pollution.
 */
static const struct {
    const char *error;
    const char *kind;
    const char *name; /* finds which one, in its first group */
} conflicts[] = {
    {"EADDRINUSE|address already in use|Only one usage of each socket", "port",
     "(?:[\\d\\]:]:|localhost:|', |port )(\\d{2,5})\\b"},
    {"database (table )?is locked|SQLITE_BUSY|deadlock detected|could not obtain lock|"
     "(table|relation|database) \\S+ already exists|UNIQUE constraint failed|duplicate key value",
     "database", "(?:table|relation|database|failed:) (\\S+?)(?: already|$)"},
    {"EEXIST|File exists|FileExistsError|FileAlreadyExists|file \\S+ already exists|"
     "being used by another process|ETXTBSY|Text file busy|OverlappingFileLock",
     "file", "(?:'|\"|mkdir |open )([^'\":\\n]+)[':\"]"},
};

static char *first_group(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static char *port_seen_taken(const Run *run)
{
    for (guint i = 0; i < run->sightings->len; i++) {
        const Sighting *sighting = &g_array_index(run->sightings, Sighting, i);
        if (sighting->kind == SIGHTING_PORT)
            return first_group("(\\d+)$", sighting->what);
    }
    return NULL;
}

char *resource_in_conflict(const Run *run, TestIndex test)
{
    const Failure *failure = run_find(run, test)->failure;
    g_autofree char *text = g_strjoin(": ", failure->type, failure->message, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(conflicts); i++) {
        if (!g_regex_match_simple(conflicts[i].error, text, G_REGEX_CASELESS, 0))
            continue;
        g_autofree char *name = first_group(conflicts[i].name, text);
        if (!name && g_str_equal(conflicts[i].kind, "port"))
            name = port_seen_taken(run);
        return name ? g_strjoin(" ", conflicts[i].kind, name, NULL)
                    : g_strconcat("a ", conflicts[i].kind, NULL);
    }
    return NULL;
}
