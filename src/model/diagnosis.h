#pragma once

#include "model/condition.h"

typedef enum {
    VERDICT_ORDER,
    VERDICT_PARALLELISM,
    VERDICT_RESOURCE,
    VERDICT_TIMING,
    VERDICT_CULTURE,
    VERDICT_TIME_ZONE,
    VERDICT_CLOCK,
    VERDICT_RANDOMNESS,
    VERDICT_FILE_ORDER,
    VERDICT_NETWORK,
    VERDICT_NOT_IDEMPOTENT,
    VERDICT_HOST_CRASH,
    VERDICT_CONSISTENTLY_FAILS,
    VERDICT_NOT_REPRODUCED,
    VERDICT_INCONCLUSIVE,
    VERDICT_COUNT,
} Verdict;

/* "OrderDependent" and so on. */
const char *verdict_name(Verdict verdict);
/* Ignores letter case. VERDICT_COUNT if there is none of that name. */
Verdict verdict_from_name(const char *name);

typedef struct {
    guint passed;
    guint failed;
} Tally;

/* One row of a diagnosis's evidence. */
typedef struct {
    char *condition; /* in words: "alone" */
    Tally tally;
    double interval[2]; /* of the failure rate: Wilson, 95% */
} Measurement;

/* Why one test flips. The arrays of strings are never NULL. */
typedef struct {
    char *id;
    Verdict verdict;
    GPtrArray *also; /* names of further verdicts, when it takes several factors at once */
    char *summary;   /* the cause in one sentence */
    double confidence;
    gboolean natural; /* it flips in plain reruns, not only when provoked */
    GPtrArray *culprits;
    GArray *evidence; /* of Measurement */
    GPtrArray *ruled_out;
    GPtrArray *not_tested;
    GPtrArray *next_steps;
    guint trials;
    char *message;     /* of the failure, or NULL */
    char *signature;   /* of the failure, or NULL */
    json_t *condition; /* under which it fails, in its JSON form, or NULL */
    char *repro;       /* NULL unless it was seen to fail in a fresh process */
    Tally repro_tally; /* how often the repro's condition failed */
} Diagnosis;

Diagnosis *diagnosis_new(const char *id);
void diagnosis_free(Diagnosis *diagnosis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diagnosis, diagnosis_free)

json_t *diagnosis_to_json(const Diagnosis *diagnosis);
/* NULL if `json` has another form. */
Diagnosis *diagnosis_from_json(const json_t *json);
