#include "cli/delay-flags.h"
#include "cli/job.h"
#include "inject/catalog.h"
#include "report/report.h"
#include "system/error.h"
#include "system/files.h"

#define DEFAULT_RUNS 10
#define SEEDS_LISTED 10

extern const Command test_command;

/* Before the control runs, so that having nothing to inject costs no time. */
static gboolean check_sites(const Args *args, GError **error)
{
    g_auto(DelayPlan) plan = {0};
    if (!plan_from_options(args->values, &plan, error))
        return FALSE;
    g_autoptr(Catalog) catalog = catalog_from_options(".", args->values, plan.mode, error);
    if (catalog)
        say_skipped(catalog->skipped);
    return catalog != NULL;
}

/* Lets `repro TEST` find the same files again. */
static void save_globs(const Args *args, Findings *findings)
{
    static const char *const names[] = {"include", "exclude"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if (args_has(args, names[i]))
            json_object_set(findings->test_command, names[i],
                            json_object_get(args->values, names[i]));
}

/* Gathers the seed of each delayed run in which a test failed that had passed the control. */
typedef struct {
    const Run *control;
    GString *text;
    guint count;
    guint32 first;
} Seeds;

static void note_seed(const Run *run, G_GNUC_UNUSED guint index, gpointer data)
{
    Seeds *seeds = data;
    for (guint i = 0; i < run->outcomes->len; i++) {
        const Outcome *outcome = run_outcome(run, i);
        const Outcome *control = outcome->failure ? run_find(seeds->control, outcome->test) : NULL;
        if (!control || control->failure)
            continue;
        seeds->first = seeds->count ? seeds->first : run->seed;
        if (seeds->count++ < SEEDS_LISTED)
            g_string_append_printf(seeds->text, " %u", run->seed);
        return;
    }
}

static int test(const Args *args, GError **error)
{
    g_autoptr(GPtrArray) known = command_flags(&test_command);
    if (!delay_flags_settle(args, known, error) || !check_sites(args, error))
        return EXIT_ERROR;
    json_object_set_new(args->values, "factors", json_pack("[s]", "delays"));
    json_object_set_new(args->values, "runs",
                        json_integer(args_number(args, "runs", DEFAULT_RUNS)));
    g_auto(Job) job = {0};
    if (!job_begin(&job, "test", args, REPORT_FORMATS, error))
        return EXIT_ERROR;
    job.request.varies = TRUE;
    if (!job_open(&job, error))
        return EXIT_ERROR;
    const GPtrArray *unavailable = job.session->local->unavailable;
    if (unavailable->len > 0) {
        fail_unusable(error, "cannot inject %s", (char *)unavailable->pdata[0]);
        return EXIT_ERROR;
    }
    save_globs(args, job.session->findings);
    if (g_strcmp0(args_text(args, "mode"), "hardcore") == 0)
        g_ptr_array_add(job.session->findings->limits,
                        g_strdup("Hardcore mode yields between statements that run atomically "
                                 "today, so its schedules may be impossible."));
    Search *search = &job.session->search;
    search->seed_first = TRUE;
    g_autoptr(GString) listed = g_string_new(NULL);
    Seeds seeds = {search->plain, listed};
    search->on_run = note_seed;
    search->data = &seeds;
    search_hunt(search);
    if (seeds.count > 0)
        g_ptr_array_add(
            search->findings->limits,
            g_strdup_printf("Seeds of failing runs:%s. To replay one, add `--runs 1 --seed %u`.",
                            listed->str, seeds.first));
    const Suite *suite = job.session->suite;
    gboolean unreached = seeds.count == 0 && !file_exists_in(suite->folder, DELAYS_REACHED_FILE);
    if (unreached)
        g_ptr_array_add(search->findings->limits,
                        g_strdup("No delay was seen to run, so these runs may prove nothing. If "
                                 "the tests load a build, add the build to the test command."));
    int code = job_finish(&job, error);
    /* Code in a browser cannot tell us that it ran. */
    return code == EXIT_CLEAN && unreached && !g_str_equal(suite->runner->name, "playwright")
               ? EXIT_UNUSABLE
               : code;
}

static const Flag flags[] = {
    {"runs", 'r', FLAG_COUNT, "N", "Delayed runs after the control (default: 10)"},
    DELAY_FLAGS,
    SHARD_FLAG,
    {"max-runs", 0, FLAG_COUNT, "N", "Most trials to confirm one cause (default: 200)"},
    {0},
};

const Command test_command = {
    .name = "test",
    .usage = "[GLOBS] [flags] [-- TEST COMMAND]",
    .summary = "Rerun with delays at awaits, and name the line of each race",
    .description =
        "Runs the suite once as it is, then with seeded delays at the awaits of your\n"
        "JavaScript, TypeScript, Python or C#. Each test that flips is traced to the\n"
        "fewest lines. Without GLOBS it delays the project's own source, without tests,\n"
        "dependencies or build output. Your files stay as they are, unless --in-place.",
    .examples = "jostle test --cmd 'npm test'\n"
                "jostle test 'src/**/*.ts' --runs 30 --max-delay 200 -- npx vitest run\n"
                "jostle test --runs 1 --seed 3221704130\n",
    .flags = {flags, suite_flags, trial_flags, findings_flags},
    .run = test,
};
