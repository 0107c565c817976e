#pragma once

#include "model/failure.h"
#include "quarantine/sources.h"
#include "system/json.h"
#include "verdict/findings.h"

/* One quarantined test. Only "id" is required, and keys of the user's own are kept.
 *   id
 *   since, expires   days in UTC, as 2027-01-31; it is live on the day that it expires
 *   owner, ticket, cause
 *   failed, runs     its rate when it was listed
 *   variant          the system or browser on which that was measured
 *   signatures       the failures that are forgiven
 *   lines            place -> the code there, by which a failure is known after its line moves */

/* Checks an entry that a person may have typed, and brings it into the form above. */
gboolean entry_check(json_t *entry, GError **error);
/* For two lines of one id, as a merge leaves them. */
void entry_merge(json_t *entry, json_t *twin);

static inline const char *entry_id(const json_t *entry)
{
    return json_text_at(entry, "id");
}

gboolean entry_is_live(const json_t *entry);
Tally entry_rate(const json_t *entry);

gboolean entry_knows(const json_t *entry, const Failure *failure, Sources *sources);
gboolean entry_has_signature(const json_t *entry, const char *signature);
/* `code` is what stood at the signature's place, or NULL. */
void entry_learn(json_t *entry, const char *signature, const char *code);

/* The day that is `days` from now. */
char *day_from_now(int days);
gboolean day_is_valid(const char *day);

/* "cart.py:12" in "KeyError: 'x' @ cart.py:12", or an empty string at the signature's end. */
const char *signature_place(const char *signature);
