/* Maven Surefire, through its report files. */
#include "runners/direct.h"
#include "runners/generic.h"
#include "runners/suite.h"
#include "system/files.h"
#include "system/json.h"
#include "system/text.h"

/* Linux allows 128 KiB in one argument or variable. */
#define LONGEST_SELECTION 120000

static const char *const reports[] = {"**/target/surefire-reports/TEST-*.xml",
                                      "**/target/failsafe-reports/TEST-*.xml", NULL};

static char *propose(const char *project)
{
    if (!file_exists_in(project, "pom.xml"))
        return NULL;
    return g_strdup(file_exists_in(project, "mvnw") ? "./mvnw test" : "mvn test");
}

/* "a.B#c+d,a.E#f". A method is chosen with all its parameters. A display name cannot be chosen, so
 * its class is. */
static char *selection_of(Suite *suite, const Condition *condition, gboolean by_method)
{
    g_autoptr(json_t) classes = json_object();
    for (guint i = 0; i < condition->tests->len; i++) {
        const char *id = test_table_id(suite->tests, condition_test(condition, i));
        g_autofree char *owner = test_id_file(id);
        g_autofree char *method = g_strndup(test_id_name(id), strcspn(test_id_name(id), "[({"));
        if (!json_object_get(classes, owner))
            json_object_set_new(classes, owner, json_object());
        gboolean named = by_method && *method && !strpbrk(method, " ,+#!*");
        json_object_set_new(json_object_get(classes, owner), named ? method : "*", json_true());
    }
    GString *selection = g_string_new("-Dtest=");
    for (void *at = json_object_iter(classes); at;) {
        json_t *methods = json_object_iter_value(at);
        g_string_append(selection, json_object_iter_key(at));
        void *first = json_object_get(methods, "*") ? NULL : json_object_iter(methods);
        for (void *each = first; each; each = json_object_iter_next(methods, each))
            g_string_append_printf(selection, "%c%s", each == first ? '#' : '+',
                                   json_object_iter_key(each));
        at = json_object_iter_next(classes, at);
        g_string_append(selection, at ? "," : "");
    }
    if (!by_method || selection->len < LONGEST_SELECTION)
        return g_string_free(selection, FALSE);
    g_string_free(selection, TRUE);
    return selection_of(suite, condition, FALSE);
}

static void add_properties(GStrvBuilder *words, Suite *suite, const Condition *condition)
{
    /* Only recent releases shuffle from a seed. These two put each pair of classes both ways. */
    if (condition_shuffle(condition))
        g_strv_builder_add(words, condition_shuffle(condition) % 2
                                      ? "-Dsurefire.runOrder=reversealphabetical"
                                      : "-Dsurefire.runOrder=alphabetical");
    if (!condition->tests)
        return;
    g_autofree char *selection = selection_of(suite, condition, TRUE);
    /* Most modules have none of the tests. */
    g_strv_builder_add_many(words, selection, "-Dsurefire.failIfNoSpecifiedTests=false",
                            "-DfailIfNoTests=false", NULL);
}

static gboolean prepare(Suite *suite, Attempt *attempt, G_GNUC_UNUSED GError **error)
{
    result_files_note(attempt, reports);
    if (attempt->watch_only)
        return TRUE;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "-Dmaven.test.failure.ignore=true",
                            "-Dsurefire.rerunFailingTestsCount=0",
                            "-Dsurefire.skipAfterFailureCount=0", NULL);
    add_properties(words, suite, attempt->condition);
    g_auto(GStrv) properties = g_strv_builder_end(words);
    g_autofree char *options = g_strjoinv(" ", properties);
    if (direct_position(suite, "mvn*") >= 0)
        direct_add_arguments(suite, attempt->launch, properties);
    else
        launch_keep_env(attempt->launch, "MAVEN_OPTS", options, ' ');
    return TRUE;
}

typedef struct {
    TestTable *tests;
    GHashTable *ranks; /* by class */
} Order;

static int compare_classes(gconstpointer a, gconstpointer b, gpointer data)
{
    const Order *order = data;
    g_autofree char *left = test_id_file(test_table_id(order->tests, ((const Outcome *)a)->test));
    g_autofree char *right = test_id_file(test_table_id(order->tests, ((const Outcome *)b)->test));
    return GPOINTER_TO_INT(g_hash_table_lookup(order->ranks, left)) -
           GPOINTER_TO_INT(g_hash_table_lookup(order->ranks, right));
}

/* The files come by name. Only the output says in which order the classes ran. */
static void sort_as_run(Suite *suite, Run *run, const char *output)
{
    g_auto(GStrv) parts =
        g_regex_split_simple("\\bRunning (\\S+)$", output, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
    g_autoptr(GHashTable) ranks = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 1, count = (int)g_strv_length(parts); i < count; i += 2)
        g_hash_table_insert(ranks, parts[i], GINT_TO_POINTER(i));
    g_array_sort_with_data(run->outcomes, compare_classes, &(Order){suite->tests, ranks});
}

static void collect(Suite *suite, Attempt *attempt, Run *run)
{
    g_autofree char *output = direct_output(attempt);
    result_files_read(suite, attempt, reports, run);
    sort_as_run(suite, run, output);
    if (strstr(output, "The forked VM terminated"))
        run_set_problem(run, "the test JVM died");
    /* While measuring, tests cannot fail the build, so something else did. */
    if (attempt->end.exit_code != 0 &&
        (!attempt->watch_only ||
         g_regex_match_simple(
             "\\.\\.\\. SKIPPED|Failed to execute goal (?!\\S*(surefire|failsafe))", output,
             G_REGEX_RAW, 0)))
        run_set_problem(run, "the build stopped before its end");
    if (!attempt->watch_only && run_count(run, STATUS_FAILED) > 0)
        direct_restore_exit_code(attempt, run, 1);
}

static char *repro(Suite *suite, const Condition *condition)
{
    if (direct_position(suite, "mvn*") < 0)
        return NULL;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    add_properties(words, suite, condition);
    g_auto(GStrv) properties = g_strv_builder_end(words);
    GString *line = g_string_new(suite->line);
    for (char **property = properties; *property; property++)
        shell_append(line, *property);
    return g_string_free(line, FALSE);
}

const Runner maven_runner = {
    .name = "maven",
    .pattern = "(?<![\\w.-])mvnw?(?![\\w/.-])",
    .propose = propose,
    .abilities = CAN_SELECT | CAN_SHUFFLE,
    .caches = (const char *const[]){".m2", "target/classes", "target/test-classes",
                                    "target/generated-*", "target/maven-status", NULL},
    .litter = (const char *const[]){"surefire*", "failsafe-reports", "hsperfdata_*", NULL},
    .prepare = prepare,
    .collect = collect,
    .repro = repro,
};
