#include "search/leads.h"

static gboolean fail_together(const Survey *survey, TestIndex a, TestIndex b)
{
    for (guint i = 0; i < survey->samples->len; i++) {
        const Run *run = survey_sample(survey, i)->run;
        if (status_in(run, a, NULL) != status_in(run, b, NULL))
            return FALSE;
    }
    return TRUE;
}

GHashTable *find_riders(const Inquiry *inquiry, const Condition *changed, const GArray *others)
{
    GHashTable *riders = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    gboolean runs_last =
        !changed->tests || condition_test(changed, changed->tests->len - 1) == inquiry->test;
    /* Where we cannot order them, a rider could run first and change the outcome. */
    gboolean orderly =
        !changed->tests || (inquiry->lab->abilities & CAN_ORDER) || changed->tests->len == 1;
    if (!others || !runs_last || !orderly || condition_workers(changed) > 1 ||
        inquiry->failure->kind != FAILURE_ERROR || inquiry->calibrated)
        return riders;
    for (guint i = 0; i < others->len; i++) {
        TestIndex other = g_array_index(others, TestIndex, i);
        if (fail_together(inquiry->survey, inquiry->test, other))
            g_hash_table_insert(riders, GUINT_TO_POINTER(other), g_new0(Tally, 2));
    }
    for (guint i = 0; changed->tests && i < changed->tests->len; i++)
        g_hash_table_remove(riders, GUINT_TO_POINTER(condition_test(changed, i)));
    return riders;
}

Condition *lead_for(const Inquiry *inquiry, const Lead *lead)
{
    g_autoptr(Condition) changed = condition_copy(lead->changed);
    if (!changed->tests)
        return g_steal_pointer(&changed);
    condition_set_tests(changed, (TestIndex *)changed->tests->data, changed->tests->len);
    for (guint i = 0; i < changed->tests->len; i++) {
        TestIndex *test = &g_array_index(changed->tests, TestIndex, i);
        if (*test == inquiry->test)
            return NULL;
        *test = *test == lead->test ? inquiry->test : *test;
    }
    return g_steal_pointer(&changed);
}

Condition *follow_leads(Inquiry *inquiry, const Trial *sample)
{
    for (guint i = inquiry->survey->leads->len, tried = 0; i-- > 0 && tried < 2;) {
        const Lead *lead = inquiry->survey->leads->pdata[i];
        if (status_in(sample->run, lead->test, NULL) != inquiry->wanted || !lead->changed->tests ||
            lead->changed->tests->len == 1 ||
            lead->changed_fails != (inquiry->wanted == STATUS_FAILED))
            continue;
        tried++;
        g_autoptr(Condition) changed = lead_for(inquiry, lead);
        if (changed && inquiry_hits(inquiry, changed))
            return g_steal_pointer(&changed);
    }
    return NULL;
}
