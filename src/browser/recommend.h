#pragma once

#include "browser/check.h"

/* Adds a Recommendation for each way in which a step of the test was seen to fail. */
void recommend(const TestResult *result, GPtrArray *recommendations);
