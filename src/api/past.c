#include "api/past.h"

#include "api/saved.h"
#include "api/shards.h"
#include "history/origin.h"
#include "results/results.h"

/* A report's own time may lack a zone, and be this much out. */
#define ZONE_SLACK (14 * 60 * 60)

/* One run of a report by jostle, on its way to evidence or history. */
typedef struct {
    const json_t *report;
    const char *path;
    const char *key; /* tells the report from others */
    void (*take)(const Run *run, const Origin *origin, gpointer data);
    gpointer data;
} Retelling;

static void replay_run(const Run *run, const json_t *entry, gpointer data)
{
    const Retelling *replay = data;
    gboolean same_code =
        !json_is_false(json_object_get(json_object_get(replay->report, "analysis"), "sameCode"));
    const char *source = json_text_at(entry, "source");
    const char *code = same_code ? replay->key : json_text_at(entry, "code");
    Origin origin = {(char *)(source ? source : replay->path),
                     (char *)json_text_at(entry, "commit"),
                     (char *)json_text_at(entry, "branch"),
                     (char *)json_text_at(entry, "variant"),
                     (char *)code,
                     json_integer_value(json_object_get(entry, "time"))};
    replay->take(run, &origin, replay->data);
}

static gboolean is_provoked(const json_t *report)
{
    return json_is_true(json_object_get(report, "provoked"));
}

/* A later report's diagnoses of a test take the place of an earlier one's. */
static void take_diagnoses(Findings *findings, const json_t *report)
{
    const json_t *list = json_object_get(report, "diagnoses");
    GPtrArray *all = findings->diagnoses;
    guint earlier = all->len;
    for (gsize i = 0; i < json_array_size(list); i++) {
        Diagnosis *diagnosis = diagnosis_from_json(json_array_get(list, i));
        if (!diagnosis)
            continue;
        for (guint at = earlier; at-- > 0;) {
            if (g_str_equal(((Diagnosis *)all->pdata[at])->id, diagnosis->id)) {
                g_ptr_array_remove_index(all, at);
                earlier--;
            }
        }
        g_ptr_array_add(all, diagnosis);
    }
    json_t *command = json_object_get(report, "testCommand");
    if (command && !json_is_null(command)) {
        json_decref(findings->test_command);
        findings->test_command = json_incref(command);
    }
}

typedef struct {
    Findings *findings;
    GPtrArray *notes;
    GPtrArray *provoked; /* reports whose runs are used only if there are no natural ones */
    GPtrArray *shards;   /* reports that are merged once all have been read */
    guint inputs;
    gboolean one_code; /* whether all the runs so far tested the same code */
    gint64 last_time;
    gboolean warned;
} Gathering;

static void take_into_evidence(const Run *run, const Origin *origin, gpointer evidence)
{
    evidence_add_run_from(evidence, run, origin);
}

static void take_runs(Gathering *gathering, const json_t *report, const char *path)
{
    Findings *findings = gathering->findings;
    g_autofree char *key = g_strdup_printf("report %u", gathering->inputs);
    Retelling replay = {report, path, key, take_into_evidence, findings->evidence};
    results_replay(report, findings->tests, replay_run, &replay);
    gathering->one_code =
        gathering->inputs++ == 0 &&
        !json_is_false(json_object_get(json_object_get(report, "analysis"), "sameCode"));
    findings->base_seed = json_integer_value(json_object_get(report, "baseSeed"));
    findings->trials += json_integer_value(json_object_get(report, "trials"));

    /* What the report could not say still holds, unless other runs make up for it. */
    const json_t *limits = json_object_get(report, "limits");
    g_ptr_array_set_size(findings->limits, 0);
    for (gsize i = 0; gathering->inputs == 1 && i < json_array_size(limits); i++)
        if (json_is_string(json_array_get(limits, i)))
            g_ptr_array_add(findings->limits,
                            g_strdup(json_string_value(json_array_get(limits, i))));
    if (!findings->stopped)
        findings->stopped = g_strdup(json_text_at(report, "stopped"));
}

/* A report beside result files tells of the same runs, so then only its diagnoses are new. */
static void take_report(Gathering *gathering, json_t *report, const char *path, gboolean with_runs)
{
    take_diagnoses(gathering->findings, report);
    if (is_provoked(report))
        g_ptr_array_add(gathering->provoked, json_incref(report));
    else if (with_runs)
        take_runs(gathering, report, path);
}

static gboolean take_shards(Gathering *gathering, GError **error)
{
    if (gathering->shards->len == 0)
        return TRUE;
    g_autoptr(json_t) whole = shards_merge(gathering->shards, gathering->notes, error);
    if (whole)
        take_report(gathering, whole, NULL, TRUE);
    return whole != NULL;
}

static gboolean gather(const Input *input, gpointer data, G_GNUC_UNUSED GError **error)
{
    Gathering *gathering = data;
    for (guint i = 0; i < input->reports->len; i++) {
        json_t *report = input->reports->pdata[i];
        if (report_is_shard(report))
            g_ptr_array_add(gathering->shards, json_incref(report));
        else
            take_report(gathering, report, input->path, !input->run);
    }
    if (!input->run)
        return TRUE;
    Origin origin = {.source = (char *)input->path, .time = input->time};
    evidence_add_run_from(gathering->findings->evidence, input->run, &origin);
    gathering->findings->trials++;
    gathering->inputs++;
    gathering->one_code = FALSE;
    g_ptr_array_set_size(gathering->findings->limits, 0);
    if (input->time && input->time < gathering->last_time && !gathering->warned) {
        gathering->warned = TRUE;
        g_ptr_array_add(gathering->notes,
                        g_strdup_printf("'%s' is dated before the run given ahead of it; runs must "
                                        "come oldest first",
                                        input->path));
    }
    gathering->last_time = input->time;
    return TRUE;
}

Findings *findings_from_files(const char *command, const Inputs *inputs, gboolean same_commit,
                              GError **error)
{
    g_autoptr(Findings) findings = findings_new(command);
    g_autoptr(GPtrArray) provoked = g_ptr_array_new_with_free_func((GDestroyNotify)json_decref);
    g_autoptr(GPtrArray) shards = g_ptr_array_new_with_free_func((GDestroyNotify)json_decref);
    Gathering gathering = {findings, inputs->notes, provoked, shards,
                           .warned = same_commit || !inputs->notes};
    if (!inputs_read(inputs, findings->tests, gather, &gathering, error) ||
        !take_shards(&gathering, error))
        return NULL;
    findings->provoked = gathering.inputs == 0;
    for (guint i = 0; findings->provoked && i < provoked->len; i++)
        take_runs(&gathering, provoked->pdata[i], NULL);
    findings->recorded = !gathering.one_code && !findings->provoked;
    findings_analyse(findings, same_commit || !findings->recorded);
    return g_steal_pointer(&findings);
}

static gboolean take_last_hunt(Findings *findings, const char *project, GError **error)
{
    g_autoptr(GPtrArray) all = saved_load(project, error);
    for (guint i = 0; all && i < all->len; i++) {
        Saved *saved = all->pdata[i];
        if (saved->fixed)
            continue;
        g_ptr_array_add(findings->diagnoses, saved->diagnosis);
        /* The list frees what it holds. */
        saved->diagnosis = diagnosis_new("");
    }
    return all != NULL;
}

Findings *findings_from_history(const char *command, const char *project, const HistoryQuery *query,
                                gboolean with_last_hunt, GError **error)
{
    g_autoptr(Findings) findings = findings_new(command);
    findings->provoked = query->provoked;
    findings->recorded = !query->provoked;
    findings->rolling = TRUE;
    if (history_exists(project)) {
        g_autoptr(History) history = history_open(project, error);
        if (!history || !history_load(history, query, findings->tests, findings->evidence, error))
            return NULL;
    }
    if (with_last_hunt && !take_last_hunt(findings, project, error))
        return NULL;
    findings->trials = evidence_run_count(findings->evidence);
    findings_analyse(findings, query->provoked);
    return g_steal_pointer(&findings);
}

typedef struct {
    const char *project;
    History *history;
    TestTable *tests;
    const Origin *given;
    Origin here;
    gint64 committed;
    guint offered;
    /* For the input at hand: */
    char *identity;
    gboolean provoked;
    GError **error;
} Adding;

static void take_into_history(const Run *run, const Origin *found, gpointer data)
{
    Adding *adding = data;
    const Origin *given = adding->given;
    Origin origin = *found;
    origin.commit = given->commit ? given->commit : found->commit;
    origin.code = given->commit ? given->commit : found->code;
    origin.branch = given->branch   ? given->branch
                    : found->branch ? found->branch
                                    : adding->here.branch;
    origin.variant = given->variant   ? given->variant
                     : found->variant ? found->variant
                                      : adding->here.variant;
    g_autofree char *digest =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, adding->identity, -1);
    /* The next run of the same report needs another. */
    g_free(adding->identity);
    adding->identity = g_strdup(digest);
    adding->offered++;
    if (!adding->history && !*adding->error)
        adding->history = history_open(adding->project, adding->error);
    if (!*adding->error)
        history_add(adding->history, adding->tests, run, &origin, adding->provoked, digest,
                    adding->error);
}

/* Two runs may well write the same bytes, unless those hold the time. */
static char *identity_of(const Input *input, const Origin *given)
{
    gboolean unique = input->time || !input->run;
    g_autofree char *path = g_canonicalize_filename(input->path, NULL);
    return g_strdup_printf("%s\n%s\n%s\n%s\n%" G_GINT64_FORMAT, input->digest,
                           given->commit ? given->commit : "", given->variant ? given->variant : "",
                           unique ? "" : path, unique || given->commit ? 0 : input->modified);
}

static gboolean add_input(const Input *input, gpointer data, GError **error)
{
    Adding *adding = data;
    adding->error = error;
    g_free(adding->identity);
    adding->identity = identity_of(input, adding->given);
    for (guint i = 0; !input->run && i < input->reports->len; i++) {
        Retelling replay = {input->reports->pdata[i], input->path, input->digest, take_into_history,
                            adding};
        adding->provoked = is_provoked(replay.report);
        results_replay(replay.report, adding->tests, replay_run, &replay);
    }
    if (!input->run || !input->run->parsed)
        return !*error;

    /* Old results must not pass for today's commit: a regression would then look like a flake. */
    gint64 modified = input->modified / 1000000000;
    Origin origin = {.source = (char *)input->path, .time = input->time ? input->time : modified};
    if (input->is_last && modified >= adding->committed &&
        origin.time + ZONE_SLACK >= adding->committed) {
        origin.commit = adding->here.commit;
        origin.code = adding->here.code;
    }
    adding->provoked = FALSE;
    take_into_history(input->run, &origin, adding);
    return !*error;
}

gboolean history_add_files(const char *project, const Inputs *inputs, const Origin *given,
                           Added *added, GError **error)
{
    g_autoptr(TestTable) tests = test_table_new();
    Adding adding = {project, NULL, tests, given};
    origin_detect(project, &adding.here);
    if (adding.here.commit && !given->commit)
        adding.committed = origin_commit_time(project, adding.here.commit);
    Inputs with_digests = *inputs;
    with_digests.digests = TRUE;
    gboolean done = inputs_read(&with_digests, tests, add_input, &adding, error) &&
                    (!adding.history || history_flush(adding.history, error));
    added->added = adding.history ? history_written(adding.history) : 0;
    added->known = adding.offered - added->added;
    g_clear_pointer(&adding.history, history_free);
    origin_clear(&adding.here);
    g_free(adding.identity);
    return done;
}
