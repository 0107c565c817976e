#include "scan/roles.h"

typedef struct {
    Role role;
    const char *pattern; /* for the header */
} Custom;

#define MARKED(names) "[@\\[,] ?(?:\\w+(?:\\.|::))*(?:" names ")\\b"

static const Custom named_customs[] = {
    {ROLE_TEAR_DOWN,
     "(?i:\\b(?:async)?tear_?down\\w*\\s*(?:\\(|$))|\\bDispose(?:Async)?\\(|" MARKED(
         "After\\w*|\\w*TearDown|\\w+Cleanup")},
    {ROLE_SET_UP,
     "(?i:\\b(?:async)?set_?up(?:_?class|_?module|_method|_function|test)?\\s*(?:\\(|$))|"
     "\\bTestMain\\(|" MARKED("fixture|Before\\w*|\\w*SetUp|\\w+Initialize")},
    {ROLE_TEST,
     "\\bdef test|^func (?:\\([^)]*\\) )?Test|\\bvoid test|" MARKED(
         "\\w*Test|TestCase\\w*|\\w*TestMethod|\\w*Fact|\\w*Theory") "|#\\[[\\w:]*test\\b"},
    {0},
};

static const Custom callback_customs[] = {
    {ROLE_TEAR_DOWN, "^(?:\\w+\\.)?(?:after(?:Each|All)?|After(?:Each|Suite)|teardown|"
                     "(?:Defer)?Cleanup|onTestFinished)\\b[\\w\\s.(:)]*$"},
    {ROLE_SET_UP, "^(?:\\w+\\.)?(?:before(?:Each|All)?|Before(?:Each|Suite)|setup|"
                  "around)\\b[\\w\\s.(:)]*$"},
    {ROLE_SUITE, "^(?:\\w+\\.)?(?:[fx]?describe|F?Describe|F?Context|shared_examples\\w*)\\b|"
                 "^(?:context|suite|feature)\\s*\\(?\\s*['\"`]"},
    {ROLE_TEST, "^(?:[fx]?it|test|specify|scenario|F?It|(?:t|tap|Deno|QUnit)\\.test|"
                "[ts]\\.Run)(?:\\.(?:only|skip|concurrent|serial|sequential|each|for|skipIf|"
                "runIf))*(?:\\s*[('\"`]|\\s*$)"},
    /* Ruby's loops are calls with a block. */
    {ROLE_LOOP, "^loop\\s*$|\\.(?:times|each|each_with_index|upto\\(.*\\))\\s*$"},
    {0},
};

static const Scope *enclosing_function(const Outline *outline, const Scope *scope)
{
    do
        scope = outline_parent(outline, scope);
    while (scope && (scope->role <= ROLE_SUITE || scope->role == ROLE_LOOP));
    return scope;
}

static Span title_of(const Outline *outline, const Scope *scope)
{
    Span title =
        span_find(outline->code, scope->header, "^[\\w.]+\\s*\\(?\\s*['\"`]( +)['\"`]\\s*[,)]?");
    return title.end ? title
                     : span_find(outline->code, scope->header, "describe[ (]([A-Z][\\w:]*)");
}

static void assign(const Outline *outline, Scope *scope)
{
    gboolean named = scope->role == ROLE_HELPER;
    gboolean nested = enclosing_function(outline, scope) != NULL;
    scope->role = nested ? ROLE_CALLBACK : ROLE_HELPER;
    if (named && nested)
        return;
    const Custom *custom = named ? named_customs : callback_customs;
    while (custom->pattern && !span_matches(outline->code, scope->header, custom->pattern))
        custom++;
    if (!custom->pattern)
        return;
    scope->role = custom->role;
    if (!named && (scope->role == ROLE_TEST || scope->role == ROLE_SUITE))
        scope->name = title_of(outline, scope);
}

void roles_assign(Outline *outline)
{
    for (guint i = 1; i < outline->scopes->len; i++) {
        Scope *scope = &g_array_index(outline->scopes, Scope, i);
        if (scope->role == ROLE_HELPER || scope->role == ROLE_CALLBACK)
            assign(outline, scope);
        if (scope->role == ROLE_SET_UP || scope->role == ROLE_TEAR_DOWN)
            g_array_append_val(outline->hooks, i);
    }
}

char *roles_test_name(const Outline *outline, const Scope *test, const char *path)
{
    if (!test->name.end)
        return NULL;
    Dialect dialect = outline->dialect;
    if (dialect != PYTHON && dialect != JAVASCRIPT) {
        /* Their runners put a package or a class where the file would be. */
        for (const Scope *outer = test; dialect == GO && outer;
             outer = outline_parent(outline, outer))
            test = outer->role == ROLE_TEST ? outer : test;
        return span_copy(outline->text, test->name);
    }
    g_autoptr(GString) name = g_string_new(NULL);
    for (const Scope *scope = test; scope; scope = outline_parent(outline, scope)) {
        if (scope->role != ROLE_TEST && scope->role != ROLE_SUITE)
            continue;
        if (!scope->name.end)
            return span_copy(outline->text, test->name);
        if (name->len)
            g_string_prepend(name, dialect == PYTHON ? "::" : " > ");
        g_string_prepend_len(name, outline->text + scope->name.start,
                             scope->name.end - scope->name.start);
    }
    return g_strconcat(path, "::", name->str, NULL);
}
