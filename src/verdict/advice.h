#pragma once

#include "model/diagnosis.h"

/* What a verdict means, and how such a flake is usually fixed. One or two sentences each. */
const char *advice_meaning(Verdict verdict);
const char *advice_fix(Verdict verdict);
