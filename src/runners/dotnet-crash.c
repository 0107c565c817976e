#include "runners/dotnet-crash.h"

#include "system/files.h"

char *dotnet_output(const Attempt *attempt)
{
    g_autofree char *path = launch_scratch_path(attempt->launch, "output.log");
    char *output = NULL;
    return g_file_get_contents(path, &output, NULL, NULL) ? output : g_strdup("");
}

/* The runtime prints the stack at an overflow, a FailFast and a fatal error. The test is the
 * outermost of the assembly's methods that reflection called. */
static char *method_on_last_stack(const Assembly *assembly, const Attempt *attempt)
{
    g_autofree char *output = dotnet_output(attempt);
    const char *stack = NULL;
    static const char *const headings[] = {"Stack overflow.", "Process terminated.",
                                           "Fatal error."};
    for (gsize i = 0; !stack && i < G_N_ELEMENTS(headings); i++)
        stack = g_strrstr(output, headings[i]);

    g_autoptr(GRegex) frame =
        g_regex_new("^ +at (([^\\s(+]+)[^\\s(]*)\\.([^\\s(.]+)\\(.*\\n"
                    " +at (System\\.Reflection|System\\.RuntimeMethodHandle|\\S*InvokeStub_)",
                    G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    char *id = NULL;
    for (g_regex_match(frame, stack ? stack : "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        if (!g_hash_table_contains(assembly->classes, parts[2]) ||
            g_regex_match_simple("setup|teardown|init|cleanup|dispose|^ctor$|^MoveNext$", parts[3],
                                 G_REGEX_RAW | G_REGEX_CASELESS, 0))
            continue;
        g_free(id);
        id = g_strconcat(parts[1], "::", parts[3], NULL);
    }
    return id;
}

static gboolean is_of_method(const char *id, const char *method)
{
    return g_str_has_prefix(id, method) && strchr("( <", id[strlen(method)]);
}

void dotnet_crash_attribute(const Assembly *assembly, const Attempt *attempt, const char *report,
                            const char *only_id, Run *run)
{
    TestTable *tests = assembly->own->tests;
    g_autofree char *method = method_on_last_stack(assembly, attempt);
    gboolean lags = file_exists_in(report, "lags");
    const char *culprit = NULL;
    guint suspects = 0;
    for (guint i = run->outcomes->len; i-- > 0;) {
        const Outcome *outcome = run_outcome(run, i);
        if (!outcome->failure || outcome->failure->kind != FAILURE_CRASH)
            continue;
        const char *id = test_table_id(tests, outcome->test);
        if (method ? is_of_method(id, method) : !lags) {
            culprit = id;
            suspects++;
        }
        g_array_remove_index(run->outcomes, i);
    }
    if (only_id && run->outcomes->len == 0)
        culprit = only_id;
    else if (suspects != 1)
        culprit = suspects == 0 ? method : NULL;

    Failure *failure = failure_of_unfinished(&attempt->end);
    g_clear_pointer(&run->problem, g_free);
    if (!culprit) {
        run_set_problem(run, "the test process died (%s), in a test that cannot be told",
                        failure->message);
        failure_unref(failure);
        return;
    }
    run_set_problem(run, "the test process died in '%s' (%s)", culprit, failure->message);
    float last_ms = run->outcomes->len ? run_outcome(run, run->outcomes->len - 1)->start_ms : 0;
    run_add(run, test_table_add(tests, culprit), STATUS_FAILED, 0, failure)->start_ms = last_ms;
}
