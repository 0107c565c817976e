#pragma once

#include "search/confirm.h"

/* Put what an inquiry found into a Diagnosis. */

Diagnosis *conclude_cause(const Inquiry *inquiry, const Contrast *contrast);

/* For the verdicts that name no cause. `shown` is the failing condition, with its repro if that
 * was verified; it may be empty. */
Diagnosis *conclude_without_cause(const Inquiry *inquiry, Verdict verdict, const Contrast *shown);

/* "after test_a, in the time zone UTC", or "alone". */
char *condition_describe(const Lab *lab, const Condition *condition, TestIndex test);
