#pragma once

#include "search/inquiry.h"

/* A suspected cause, as two conditions that differ by it, and what new trials said of them. */
typedef struct {
    Condition *failing, *passing;
    Tally failing_tally, passing_tally;
    gboolean forked; /* whether any of those trials was a fork */
    guint looks;     /* how often the counts were tested for a difference */
    char *repro;
} Contrast;

void contrast_clear(Contrast *contrast);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Contrast, contrast_clear)

gboolean contrast_is_clear(const Contrast *contrast);
double contrast_confidence(const Contrast *contrast);

/* Runs both sides in turn until they are clearly apart, or will not be. `riders` may be NULL; they
 * run in the same trials, and get their tallies (failing side, passing side) in it. */
gboolean confirm_measure(Inquiry *inquiry, Contrast *contrast, GHashTable *riders);

/* Sets `repro` if the failing side fails in a fresh process with the machine to itself. Adds that
 * trial, and a fresh one of the passing side if there is one, to the tallies. */
gboolean confirm_repro(Inquiry *inquiry, Contrast *contrast);
