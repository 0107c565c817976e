#pragma once

#include "search/survey.h"

/* Explains how a test behaved in the survey. `expected` is the failure to prefer, or NULL. `others`
 * are tests still to be diagnosed, which may share this one's trials; it may be NULL. Sets
 * `doubted` if the test never failed but beside other trials. */
Diagnosis *diagnose(Survey *survey, TestIndex test, const Failure *expected, const GArray *others,
                    const char **doubt);

/* A test can fail in several ways, each with its own cause. Adds a diagnosis for those of its other
 * failures whose causes differ from the last one in `diagnoses`. */
void diagnose_other_failures(Survey *survey, TestIndex test, const GArray *others,
                             GPtrArray *diagnoses);
