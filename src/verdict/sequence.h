#pragma once

#include <glib.h>

/* What a test's results say of it, from least to most serious. */
typedef enum {
    STANDING_UNSEEN, /* no run listed it */
    STANDING_SKIPPED,
    STANDING_NEW,
    STANDING_STABLE,
    STANDING_FIXED,
    STANDING_SUSPECT,
    STANDING_FLAKY,
    STANDING_FAILING,
    STANDING_REGRESSION,
    STANDING_COUNT,
} Standing;

/* "flaky", "stable-pass" and so on. */
const char *standing_name(Standing standing);

/* One run in which a test passed, failed or both. */
typedef struct {
    guint run;
    guint code; /* steps that share a number other than 0 tested the same code */
    gboolean passed, failed;
} Step;

typedef enum {
    TREND_STEADY,
    TREND_RISING, /* it fails more often than it did */
    TREND_FALLING,
} Trend;

typedef struct {
    Standing standing;
    gboolean proven; /* it has both passed and failed on the same code */
    guint since;     /* the run in which a regression, suspect or fixed test last turned red */
    guint until;     /* the run in which a fixed test turned green */
    Trend trend;
} Reading;

/* Reads at least one step, oldest first. */
Reading sequence_read(const Step *steps, guint count);
