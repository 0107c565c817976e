#pragma once

#include "browser/page.h"
#include "browser/step.h"

/* Looks once. If the step's claim is false, fails with FAULT_UNTRUE and what is so instead. `base`
 * is the base address, or NULL. */
gboolean claim_check(Page *page, const BrowserStep *step, const char *base, GError **error);

/* Looks until the claim holds. Fails as claim_check() does once `milliseconds` have passed. */
gboolean claim_await(Page *page, const BrowserStep *step, const char *base, double milliseconds,
                     GError **error);

/* The line of the page that is most like what the step looked for, or NULL. */
char *claim_nearest_text(Page *page, const BrowserStep *step);
