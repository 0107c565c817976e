#include "results/xml.h"

typedef struct {
    Span test_id, name, started;
    Status status;
    double milliseconds;
    Failure *failure;
    guint position;
    TestIndex test;
} Result;

typedef struct {
    char *class_name, *method;
} Definition;

typedef struct {
    Xml *xml;
    GArray *results;
    GHashTable *definitions; /* by testId; they may come before or after the results */
    Span outcome;
    char *complaint; /* the first error of the run that is not about one test */
} Trx;

static void definition_free(gpointer data)
{
    Definition *definition = data;
    g_free(definition->class_name);
    g_free(definition->method);
    g_free(definition);
}

/* A missing outcome means Error, and one that is not known is never a pass. */
static Status status_of(Span outcome)
{
    static const char *const skips[] = {"NotExecuted", "NotRunnable", "Inconclusive", "Pending"};
    if (span_is(outcome, "Passed") || span_is(outcome, "PassedButRunAborted") ||
        span_is(outcome, "Warning") || span_is(outcome, "Completed"))
        return STATUS_PASSED;
    for (gsize i = 0; i < G_N_ELEMENTS(skips); i++)
        if (span_is(outcome, skips[i]))
            return STATUS_SKIPPED;
    return STATUS_FAILED;
}

static void read_results(Trx *trx);

static void read_result(Trx *trx)
{
    Xml *xml = trx->xml;
    Span outcome = xml_attribute(xml, "outcome");
    Result result = {xml_attribute(xml, "testId"),
                     xml_attribute(xml, "testName"),
                     xml_attribute(xml, "startTime"),
                     status_of(outcome),
                     1000 * span_seconds(xml_attribute(xml, "duration")),
                     .position = trx->results->len};
    for (guint depth = xml->depth; xml_child(xml, depth);) {
        if (span_is(xml->name, "InnerResults"))
            read_results(trx);
        else if (span_is(xml->name, "Output"))
            while (xml_child(xml, depth + 1))
                if (span_is(xml->name, "ErrorInfo") && !result.failure)
                    result.failure = xml_dotnet_failure(xml);
    }
    /* The rows of a data-driven test stand for it. */
    if (trx->results->len > result.position) {
        g_clear_pointer(&result.failure, failure_unref);
        return;
    }
    if (result.status == STATUS_FAILED && !result.failure) {
        g_autofree char *word = xml_copy(outcome);
        result.failure = failure_new(FAILURE_ERROR, NULL, word, NULL);
    }
    g_array_append_val(trx->results, result);
}

static void read_results(Trx *trx)
{
    for (guint depth = trx->xml->depth; xml_child(trx->xml, depth);)
        if (span_ends(trx->xml->name, "Result") || span_is(trx->xml->name, "TestResultAggregation"))
            read_result(trx);
}

static void read_definitions(Trx *trx)
{
    Xml *xml = trx->xml;
    for (guint depth = xml->depth; xml_child(xml, depth);) {
        Span id = xml_attribute(xml, "id");
        while (xml_child(xml, depth + 1)) {
            if (!span_is(xml->name, "TestMethod"))
                continue;
            Definition *definition = g_new(Definition, 1);
            *definition = (Definition){xml_copy(xml_attribute(xml, "className")),
                                       xml_copy(xml_attribute(xml, "name"))};
            g_hash_table_insert(trx->definitions, span_copy(id), definition);
        }
    }
}

static void read_summary(Trx *trx)
{
    Xml *xml = trx->xml;
    trx->outcome = xml_attribute(xml, "outcome");
    for (guint depth = xml->depth; xml_child(xml, depth);) {
        for (gboolean infos = span_is(xml->name, "RunInfos"); infos && xml_child(xml, depth + 1);) {
            if (trx->complaint || !span_is(xml_attribute(xml, "outcome"), "Error"))
                continue;
            /* xUnit repeats each failure here, and the Testing Platform its code for failures. */
            g_autofree char *text = xml_text(xml);
            if (!strstr(text, "[FAIL]") && !strstr(text, "'2'"))
                trx->complaint = g_steal_pointer(&text);
        }
    }
}

static int compare_spans(Span a, Span b)
{
    int order = a.length && b.length ? memcmp(a.start, b.start, MIN(a.length, b.length)) : 0;
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

static int by_identity(gconstpointer left, gconstpointer right)
{
    const Result *a = left;
    const Result *b = right;
    int order = compare_spans(a->test_id, b->test_id);
    return order ? order : compare_spans(a->started, b->started);
}

static int by_start(gconstpointer left, gconstpointer right)
{
    const Result *a = left;
    const Result *b = right;
    int order = compare_spans(a->started, b->started);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

/* The file's own order changes from run to run, and namesakes must keep their numbers. */
static void add_results(Trx *trx)
{
    Reader *reader = trx->xml->reader;
    g_array_sort(trx->results, by_identity);
    for (guint i = 0; i < trx->results->len; i++) {
        Result *result = &g_array_index(trx->results, Result, i);
        g_autofree char *test_id = span_copy(result->test_id);
        g_autofree char *name = xml_copy(result->name);
        const Definition *known = g_hash_table_lookup(trx->definitions, test_id);
        g_string_truncate(reader->id, 0);
        test_id_append_dotnet(reader->id, known ? known->class_name : NULL,
                              known ? known->method : NULL, name);
        result->test = reader_next_namesake(reader);
    }
    g_array_sort(trx->results, by_start);
    for (guint i = 0; i < trx->results->len; i++) {
        const Result *result = &g_array_index(trx->results, Result, i);
        reader_add(reader, result->test, result->status, result->milliseconds, result->failure);
    }
}

void read_trx(Xml *xml)
{
    g_autoptr(GArray) results = g_array_new(FALSE, FALSE, sizeof(Result));
    g_autoptr(GHashTable) definitions =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, definition_free);
    Trx trx = {xml, results, definitions};
    for (guint depth = xml->depth; xml_child(xml, depth);) {
        if (span_is(xml->name, "Results"))
            read_results(&trx);
        else if (span_is(xml->name, "TestDefinitions"))
            read_definitions(&trx);
        else if (span_is(xml->name, "ResultSummary"))
            read_summary(&trx);
        else if (span_is(xml->name, "Times"))
            reader_note_time(xml->reader, xml_attribute(xml, "start"));
    }
    add_results(&trx);

    /* The complaint is in the user's language, so any that is not xUnit's own counts. */
    g_autofree char *complaint = trx.complaint;
    gboolean failed = trx.outcome.length && status_of(trx.outcome) == STATUS_FAILED;
    gboolean explained = span_is(trx.outcome, "Failed") && xml->reader->failures &&
                         (!complaint || strstr(complaint, "[xUnit.net"));
    if (failed && !explained)
        reader_quote_problem(xml->reader, "the test run did not end normally", complaint);
}
