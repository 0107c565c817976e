#include "scan/candidates.h"

#include "scan/imports.h"
#include "source/glob.h"

#include <fnmatch.h>

#define NAME_LIMIT 120
#define LINE_LIMIT 400
#define SIEVE_SIZE 16384

/* Turns away nearly every word before it costs a look-up. */
typedef struct {
    guint8 slots[SIEVE_SIZE];
} Sieve;

typedef struct {
    Sieve sieve;
    GHashTable *by_last_word; /* to an array of Candidate without spans */
    gboolean word_bytes[256];
} Vocabulary;

typedef struct {
    const Vocabulary *vocabulary;
    Imports imports;
    const char *text;
    guint length;
    GArray *found;
} Search;

static guint sieve_slot(const char *word, gsize length)
{
    const guchar *bytes = (const guchar *)word;
    return (bytes[0] * 1021U + bytes[length / 2] * 131U + bytes[length - 1] * 17U +
            length * 4099U) %
           SIEVE_SIZE;
}

static const char *last_word(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name + (*name == '*');
}

static void learn(Vocabulary *vocabulary, const Rule *rule, const char *names)
{
    g_auto(GStrv) written = g_strsplit(names, " ", -1);
    g_autoptr(GPtrArray) expanded = g_ptr_array_new_with_free_func(g_free);
    for (char **name = written; *name; name++)
        glob_expand_braces(*name, expanded, NULL);
    for (guint i = 0; i < expanded->len; i++) {
        Candidate entry = {rule, .name = g_intern_string(expanded->pdata[i])};
        const char *word = last_word(entry.name);
        GArray *entries = g_hash_table_lookup(vocabulary->by_last_word, word);
        if (!entries) {
            entries = g_array_new(FALSE, FALSE, sizeof(Candidate));
            g_hash_table_insert(vocabulary->by_last_word, (gpointer)word, entries);
        }
        g_array_append_val(entries, entry);
        vocabulary->sieve.slots[sieve_slot(word, strlen(word))] = TRUE;
    }
}

static const Vocabulary *vocabulary_of(Dialect dialect)
{
    static Vocabulary *vocabularies[DIALECT_COUNT];
    if (g_once_init_enter(&vocabularies[dialect])) {
        Vocabulary *vocabulary = g_new0(Vocabulary, 1);
        vocabulary->by_last_word = g_hash_table_new(g_str_hash, g_str_equal);
        for (guint byte = 0; byte < 256; byte++)
            vocabulary->word_bytes[byte] = is_word_byte((char)byte);
        for (const Rule *const *rule = rules_all(); *rule; rule++)
            if ((*rule)->names[dialect])
                learn(vocabulary, *rule, (*rule)->names[dialect]);
        g_once_init_leave(&vocabularies[dialect], vocabulary);
    }
    return vocabularies[dialect];
}

static guint skip_space_back(const char *text, guint at)
{
    while (at > 0 && g_ascii_isspace(text[at - 1]))
        at--;
    return at;
}

/* Extends a word leftwards over its qualifiers, and spells the whole with plain dots. */
static GString *read_name(const char *text, Span *span)
{
    GString *name = g_string_new_len(text + span->start, span->end - span->start);
    while (name->len < NAME_LIMIT && span->start >= 2) {
        const char *before = text + span->start;
        guint separator = before[-1] == '.' ? 1 : (before[-1] == ':' && before[-2] == ':') * 2;
        if (!separator || before[-2] == '.')
            break;
        guint end = skip_space_back(text, span->start - separator), start = end;
        while (start > 0 && is_word_byte(text[start - 1]))
            start--;
        if (start == end)
            return g_string_prepend(name, "?.");
        g_string_prepend_len(g_string_prepend_c(name, '.'), text + start, end - start);
        span->start = start;
    }
    return name;
}

static gboolean line_fits(const Search *search, const Rule *rule, Span span)
{
    if (!rule->line)
        return TRUE;
    guint start = span.start;
    while (start > 0 && span.start - start < LINE_LIMIT && search->text[start - 1] != '\n')
        start--;
    return span_matches(search->text, (Span){start, MIN(span.end + LINE_LIMIT, search->length)},
                        rule->line);
}

static gboolean try_name(Search *search, const char *name, Span span)
{
    const GArray *entries = g_hash_table_lookup(search->vocabulary->by_last_word, last_word(name));
    const Rule *matched = NULL;
    for (guint i = 0; entries && i < entries->len; i++) {
        Candidate candidate = g_array_index(entries, Candidate, i);
        candidate.span = span;
        if (candidate.rule == matched || (*candidate.name == '?' && *name != '?') ||
            fnmatch(candidate.name, name, 0) != 0 || !line_fits(search, candidate.rule, span))
            continue;
        matched = candidate.rule;
        g_array_append_val(search->found, candidate);
    }
    return matched != NULL;
}

/* Async functions have the commonest names, and matter only where a statement starts by calling
 * one. */
static gboolean starts_with_call(const Search *search, Span span)
{
    guint start = span.start;
    while (start > 0 && (search->text[start - 1] == ' ' || search->text[start - 1] == '\t'))
        start--;
    return search->text[span.end] == '(' && (start == 0 || strchr("\n;{", search->text[start - 1]));
}

static void try_word(Search *search, Span span)
{
    g_autoptr(GString) name = read_name(search->text, &span);
    GHashTable *aliases = search->imports.aliases;
    const char *own = name->str + (g_str_has_prefix(name->str, "self.") ? strlen("self.") : 0);
    if (g_strcmp0(g_hash_table_lookup(aliases, own), OWN_ASYNC) == 0) {
        if (!starts_with_call(search, span) || !try_name(search, OWN_ASYNC, span))
            try_name(search, name->str, span);
        return;
    }
    gsize root_length = strcspn(name->str, ".");
    g_autofree char *root = g_strndup(name->str, root_length);
    const char *target = g_hash_table_lookup(aliases, root);
    g_autofree char *resolved = target ? g_strconcat(target, name->str + root_length, NULL) : NULL;
    if ((resolved && try_name(search, resolved, span)) || try_name(search, name->str, span))
        return;
    for (guint i = 0; !target && i < search->imports.opened->len; i++) {
        g_autofree char *whole = g_strjoin(".", search->imports.opened->pdata[i], name->str, NULL);
        if (try_name(search, whole, span))
            return;
    }
}

static gboolean is_known(const Search *search, Span span)
{
    char word[NAME_LIMIT];
    if (span.end - span.start >= sizeof word)
        return FALSE;
    memcpy(word, search->text + span.start, span.end - span.start);
    word[span.end - span.start] = '\0';
    return g_hash_table_contains(search->vocabulary->by_last_word, word) ||
           g_hash_table_contains(search->imports.aliases, word);
}

static void add_aliases(const Search *search, Sieve *sieve)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, search->imports.aliases);
    for (gpointer alias, target; g_hash_table_iter_next(&each, &alias, &target);)
        if (*(char *)alias &&
            g_hash_table_contains(search->vocabulary->by_last_word, last_word(target)))
            sieve->slots[sieve_slot(alias, strlen(alias))] = TRUE;
}

GArray *candidates_find(Dialect dialect, const char *text, gsize length)
{
    const Vocabulary *vocabulary = vocabulary_of(dialect);
    g_auto(Imports) imports = imports_read(dialect, text, length);
    Search search = {vocabulary, imports, text, length,
                     g_array_new(FALSE, FALSE, sizeof(Candidate))};
    Sieve sieve = vocabulary->sieve;
    add_aliases(&search, &sieve);
    for (guint at = 0; at < length; at++) {
        guint start = at;
        while (vocabulary->word_bytes[(guchar)text[at]])
            at++;
        if (at > start && sieve.slots[sieve_slot(text + start, at - start)] &&
            is_known(&search, (Span){start, at}))
            try_word(&search, (Span){start, at});
    }
    return search.found;
}
