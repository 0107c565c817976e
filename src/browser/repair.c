#include "browser/repair.h"

#include "browser/schedule.h"
#include "system/text.h"

/* A wait lets runs reach later steps, which may need waits of their own. */
#define MAX_ROUNDS 5
#define CONTEXT_LINES 3

/* Returns whether any wait is new. */
static gboolean add_waits(Repair *repair, const TestResult *result)
{
    gboolean added = FALSE;
    for (guint i = 0; i < result->plays->len; i++) {
        const Play *play = result->plays->pdata[i];
        const BrowserStep *step =
            play->came_true ? browser_test_step(result->test, play->steps_passed) : NULL;
        if (step)
            added |= g_hash_table_insert(repair->waits, GUINT_TO_POINTER(step->line),
                                         step_wait_for(step));
    }
    return added;
}

/* From the very lines that the patch holds, so that what is rerun is what the user gets. */
static BrowserTest *mend(const Repair *repair)
{
    const BrowserTest *test = repair->before->test;
    BrowserTest *mended = browser_test_new(test->name, test->line);
    for (guint i = 0; i < test->steps->len; i++) {
        const BrowserStep *step = browser_test_step(test, i);
        const char *line = g_hash_table_lookup(repair->waits, GUINT_TO_POINTER(step->line));
        BrowserStep *wait = line ? step_parse(line, step->line, NULL) : NULL;
        if (wait)
            g_ptr_array_add(mended->steps, wait);
        g_ptr_array_add(mended->steps, step_parse(step->instruction, step->line, NULL));
    }
    return mended;
}

static void judge(Repair *repair, const TestResult *rerun, guint runs)
{
    repair->after = rerun->score.tally;
    repair->works = repair->after.passed == runs;
    g_clear_pointer(&repair->still, g_free);
    for (guint i = 0; i < rerun->plays->len && !repair->still; i++) {
        const Play *play = rerun->plays->pdata[i];
        if (play->message)
            repair->still = g_strdup_printf(
                "line %u: %s", browser_test_step(rerun->test, play->steps_passed)->line,
                play->message);
    }
}

/* Leaves in `open` the repairs that have gained another wait. */
static void rerun(Driver *driver, FlakyCheck *check, const CheckOptions *options, GPtrArray *open,
                  guint round)
{
    check_say(options, "rerunning %u test%s with waits put in", open->len, plural(open->len));
    g_autoptr(GPtrArray) tests = g_ptr_array_new_with_free_func((GDestroyNotify)browser_test_free);
    for (guint i = 0; i < open->len; i++)
        g_ptr_array_add(tests, mend(open->pdata[i]));
    g_autofree char *label = g_strdup_printf("repair%u-run", round);
    g_autoptr(GPtrArray) results = schedule_run(driver, tests, options, label, &check->stopped);
    for (guint i = open->len; i-- > 0;) {
        judge(open->pdata[i], results->pdata[i], options->runs);
        if (round == MAX_ROUNDS || !add_waits(open->pdata[i], results->pdata[i]))
            g_ptr_array_remove_index(open, i);
    }
}

static char *patch_of(const FlakyCheck *check)
{
    g_autoptr(GHashTable) insertions = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < check->repairs->len; i++) {
        const Repair *repair = check->repairs->pdata[i];
        GHashTableIter waits;
        g_hash_table_iter_init(&waits, repair->waits);
        for (gpointer line, wait; repair->works && g_hash_table_iter_next(&waits, &line, &wait);)
            g_hash_table_insert(insertions, line, wait);
    }
    return g_hash_table_size(insertions) && check->suite->source
               ? patch_inserting(check->suite->source, check->suite->path, insertions)
               : NULL;
}

void repair_suite(Driver *driver, FlakyCheck *check, const CheckOptions *options)
{
    check->repairs = g_ptr_array_new_with_free_func((GDestroyNotify)repair_free);
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    for (guint i = 0; i < check->results->len; i++) {
        Repair *repair = g_new(Repair, 1);
        *repair =
            (Repair){check->results->pdata[i], g_hash_table_new_full(NULL, NULL, NULL, g_free)};
        if (!add_waits(repair, repair->before)) {
            repair_free(repair);
            continue;
        }
        g_ptr_array_add(check->repairs, repair);
        g_ptr_array_add(open, repair);
    }
    for (guint round = 1; open->len && !check->stopped; round++)
        rerun(driver, check, options, open, round);
    check->patch = patch_of(check);
}

/* The lines of a file without their line feeds. The last is empty if the file ends with one. */
typedef struct {
    char **lines;
    guint count;
    GHashTable *insertions;
    guint inserted;
} Patcher;

static const char *insertion_at(const Patcher *patcher, guint index)
{
    return g_hash_table_lookup(patcher->insertions, GUINT_TO_POINTER(index + 1));
}

/* Writes the hunk whose first insertion is before line `first`, and returns the line after it. */
static guint append_hunk(GString *out, Patcher *patcher, guint first)
{
    guint start = first - MIN(first, CONTEXT_LINES), last = first,
          inserted_before = patcher->inserted;
    for (guint i = first; i < patcher->count && i <= last + 2 * CONTEXT_LINES; i++)
        last = insertion_at(patcher, i) ? i : last;
    guint end = MIN(last + CONTEXT_LINES, patcher->count);

    g_autoptr(GString) body = g_string_new(NULL);
    for (guint i = start; i < end; i++) {
        const char *line = patcher->lines[i];
        if (insertion_at(patcher, i)) {
            g_string_append_printf(body, "+%.*s%s%s\n", (int)strspn(line, " \t"), line,
                                   insertion_at(patcher, i),
                                   g_str_has_suffix(patcher->lines[0], "\r") ? "\r" : "");
            patcher->inserted++;
        }
        g_string_append_printf(body, " %s\n%s", line,
                               patcher->lines[i + 1] ? "" : "\\ No newline at end of file\n");
    }
    g_string_append_printf(out, "@@ -%u,%u +%u,%u @@\n%s", start + 1, end - start,
                           start + 1 + inserted_before,
                           end - start + patcher->inserted - inserted_before, body->str);
    return end;
}

char *patch_inserting(const char *source, const char *path, GHashTable *insertions)
{
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    Patcher patcher = {lines, g_strv_length(lines) - g_str_has_suffix(source, "\n"), insertions};
    GString *out = g_string_new(NULL);
    /* The tab tells `patch` where a name with spaces ends. */
    const char *end = strchr(path, ' ') ? "\t" : "";
    const char *name = path + (*path == '/');
    g_string_append_printf(out, "--- a/%s%s\n+++ b/%s%s\n", name, end, name, end);
    for (guint i = 0; i < patcher.count;)
        i = insertion_at(&patcher, i) ? append_hunk(out, &patcher, i) : i + 1;
    return g_string_free(out, FALSE);
}
