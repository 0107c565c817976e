#pragma once

#include "system/json.h"

/* Regular expressions. People's editors curl quotes, and not always in pairs. */
#define DOUBLE_QUOTE "[\"“”„]"
#define SINGLE_QUOTE "['‘’]"
#define QUOTED "(?:" DOUBLE_QUOTE ".*" DOUBLE_QUOTE "|" SINGLE_QUOTE ".*" SINGLE_QUOTE ")"

/* Matches all of `text`, in any letter case, or returns NULL. `pattern` must be a literal. */
GMatchInfo *phrase_match(const char *pattern, const char *text);
/* A named group without the quotes around it, or NULL if it is empty or took no part. */
char *phrase_part(const GMatchInfo *match, const char *group);

/* Reads words that point at elements, such as `the first "Add" button`, into the Target of
 * assets/page.js. NULL if they are no such words. */
json_t *target_parse(const char *words);
/* Whether it has quotes, a role or a selector, and so is more than any run of words. */
gboolean target_is_explicit(const json_t *target);
