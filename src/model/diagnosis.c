#include "model/diagnosis.h"

static const char *const verdict_names[VERDICT_COUNT] = {
    [VERDICT_ORDER] = "OrderDependent",
    [VERDICT_PARALLELISM] = "ParallelismDependent",
    [VERDICT_RESOURCE] = "ResourceConflict",
    [VERDICT_TIMING] = "TimingSensitive",
    [VERDICT_CULTURE] = "CultureDependent",
    [VERDICT_TIME_ZONE] = "TimeZoneDependent",
    [VERDICT_CLOCK] = "ClockDependent",
    [VERDICT_RANDOMNESS] = "RandomnessDependent",
    [VERDICT_FILE_ORDER] = "FileOrderDependent",
    [VERDICT_NETWORK] = "NetworkDependent",
    [VERDICT_NOT_IDEMPOTENT] = "NotIdempotent",
    [VERDICT_HOST_CRASH] = "HostCrash",
    [VERDICT_CONSISTENTLY_FAILS] = "ConsistentlyFails",
    [VERDICT_NOT_REPRODUCED] = "NotReproduced",
    [VERDICT_INCONCLUSIVE] = "Inconclusive",
};

const char *verdict_name(Verdict verdict)
{
    return verdict_names[verdict];
}

Verdict verdict_from_name(const char *name)
{
    Verdict verdict = 0;
    while (verdict < VERDICT_COUNT && g_ascii_strcasecmp(name, verdict_names[verdict]) != 0)
        verdict++;
    return verdict;
}

static void measurement_clear(gpointer data)
{
    Measurement *measurement = data;
    g_free(measurement->condition);
}

Diagnosis *diagnosis_new(const char *id)
{
    Diagnosis *diagnosis = g_new0(Diagnosis, 1);
    diagnosis->id = g_strdup(id);
    diagnosis->verdict = VERDICT_INCONCLUSIVE;
    diagnosis->also = g_ptr_array_new_with_free_func(g_free);
    diagnosis->culprits = g_ptr_array_new_with_free_func(g_free);
    diagnosis->ruled_out = g_ptr_array_new_with_free_func(g_free);
    diagnosis->not_tested = g_ptr_array_new_with_free_func(g_free);
    diagnosis->next_steps = g_ptr_array_new_with_free_func(g_free);
    diagnosis->evidence = g_array_new(FALSE, FALSE, sizeof(Measurement));
    g_array_set_clear_func(diagnosis->evidence, measurement_clear);
    return diagnosis;
}

void diagnosis_free(Diagnosis *diagnosis)
{
    g_free(diagnosis->id);
    g_free(diagnosis->summary);
    g_free(diagnosis->message);
    g_free(diagnosis->signature);
    g_free(diagnosis->repro);
    g_ptr_array_unref(diagnosis->also);
    g_ptr_array_unref(diagnosis->culprits);
    g_ptr_array_unref(diagnosis->ruled_out);
    g_ptr_array_unref(diagnosis->not_tested);
    g_ptr_array_unref(diagnosis->next_steps);
    g_array_unref(diagnosis->evidence);
    json_decref(diagnosis->condition);
    g_free(diagnosis);
}

static json_t *strings_to_json(const GPtrArray *strings)
{
    json_t *array = json_array();
    for (guint i = 0; i < strings->len; i++) {
        g_autofree char *valid = g_utf8_make_valid(strings->pdata[i], -1);
        json_array_append_new(array, json_string(valid));
    }
    return array;
}

json_t *diagnosis_to_json(const Diagnosis *diagnosis)
{
    json_t *evidence = json_array();
    for (guint i = 0; i < diagnosis->evidence->len; i++) {
        const Measurement *row = &g_array_index(diagnosis->evidence, Measurement, i);
        json_array_append_new(evidence,
                              json_pack("{ss si si s[ff]}", "condition", row->condition, "passed",
                                        row->tally.passed, "failed", row->tally.failed, "interval",
                                        row->interval[0], row->interval[1]));
    }
    g_autofree char *repro = diagnosis->repro ? g_utf8_make_valid(diagnosis->repro, -1) : NULL;
    /* clang-format off */
    return json_pack("{ss ss ss so ss? sf ss so so so so si s{ss? ss?} sO? ss? sb s{si si} so}",
        "id", diagnosis->id,
        "name", test_id_name(diagnosis->id),
        "verdict", verdict_name(diagnosis->verdict),
        "also", strings_to_json(diagnosis->also),
        "summary", diagnosis->summary,
        "confidence", diagnosis->confidence,
        "exposure", diagnosis->natural ? "natural" : "provoked",
        "culprits", strings_to_json(diagnosis->culprits),
        "evidence", evidence,
        "ruledOut", strings_to_json(diagnosis->ruled_out),
        "notTested", strings_to_json(diagnosis->not_tested),
        "trials", diagnosis->trials,
        "failure", "message", diagnosis->message, "signature", diagnosis->signature,
        "condition", diagnosis->condition,
        "repro", repro,
        "reproVerified", repro != NULL,
        "reproTrials", "passed", diagnosis->repro_tally.passed,
                       "failed", diagnosis->repro_tally.failed,
        "nextSteps", strings_to_json(diagnosis->next_steps));
    /* clang-format on */
}

static void strings_from_json(GPtrArray *strings, const json_t *object, const char *key)
{
    const json_t *array = json_object_get(object, key);
    for (gsize i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            g_ptr_array_add(strings, g_strdup(json_string_value(json_array_get(array, i))));
}

static char *copy_string(const json_t *object, const char *key)
{
    return g_strdup(json_string_value(json_object_get(object, key)));
}

static Tally tally_from_json(const json_t *object)
{
    return (Tally){(guint)json_integer_value(json_object_get(object, "passed")),
                   (guint)json_integer_value(json_object_get(object, "failed"))};
}

Diagnosis *diagnosis_from_json(const json_t *json)
{
    const char *id = json_string_value(json_object_get(json, "id"));
    const char *verdict = json_string_value(json_object_get(json, "verdict"));
    if (!id || !verdict || verdict_from_name(verdict) == VERDICT_COUNT)
        return NULL;

    Diagnosis *diagnosis = diagnosis_new(id);
    diagnosis->verdict = verdict_from_name(verdict);
    diagnosis->summary = copy_string(json, "summary");
    diagnosis->confidence = json_number_value(json_object_get(json, "confidence"));
    diagnosis->natural =
        g_strcmp0(json_string_value(json_object_get(json, "exposure")), "natural") == 0;
    diagnosis->trials = (guint)json_integer_value(json_object_get(json, "trials"));
    diagnosis->message = copy_string(json_object_get(json, "failure"), "message");
    diagnosis->signature = copy_string(json_object_get(json, "failure"), "signature");
    diagnosis->repro = copy_string(json, "repro");
    diagnosis->repro_tally = tally_from_json(json_object_get(json, "reproTrials"));
    json_t *condition = json_object_get(json, "condition");
    diagnosis->condition = json_is_object(condition) ? json_incref(condition) : NULL;
    strings_from_json(diagnosis->also, json, "also");
    strings_from_json(diagnosis->culprits, json, "culprits");
    strings_from_json(diagnosis->ruled_out, json, "ruledOut");
    strings_from_json(diagnosis->not_tested, json, "notTested");
    strings_from_json(diagnosis->next_steps, json, "nextSteps");

    const json_t *evidence = json_object_get(json, "evidence");
    for (gsize i = 0; i < json_array_size(evidence); i++) {
        const json_t *item = json_array_get(evidence, i);
        const json_t *interval = json_object_get(item, "interval");
        Measurement row = {copy_string(item, "condition"),
                           tally_from_json(item),
                           {json_number_value(json_array_get(interval, 0)),
                            json_number_value(json_array_get(interval, 1))}};
        if (row.condition)
            g_array_append_val(diagnosis->evidence, row);
    }
    return diagnosis;
}
