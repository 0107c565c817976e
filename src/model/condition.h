#pragma once

#include "model/tests.h"

#include <jansson.h>

#define MAX_SETTINGS 16

/* A factor that is away from its neutral value. Both strings are interned. */
typedef struct {
    const char *factor;
    const char *value;
} Setting;

/* Which tests run, and under what. */
typedef struct {
    /* Of TestIndex. NULL runs the whole suite as the user's command does. A list runs just those
     * tests, one at a time unless "workers" is set, and in this order as far as the runner can be
     * told one. A list is never changed once it is here, so copies share it. */
    GArray *tests;
    Setting settings[MAX_SETTINGS];
    guint setting_count;
    /* For what a factor leaves to chance within one value, such as where jitter falls. */
    guint32 seed;
} Condition;

/* Factors that the adapters carry out. */
#define FACTOR_ORDER "order"     /* the seed of the runner's own shuffle, where it takes no order */
#define FACTOR_WORKERS "workers" /* how many workers */
#define FACTOR_REPEAT "repeat"   /* one of these two: */
#define REPEAT_IN_PROCESS "process"
#define REPEAT_ON_DISK "disk"

Condition *condition_new(void);
Condition *condition_copy(const Condition *condition);
void condition_free(Condition *condition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Condition, condition_free)

/* NULL is the neutral value. */
const char *condition_get(const Condition *condition, const char *factor);
void condition_set(Condition *condition, const char *factor, const char *value);
void condition_set_tests(Condition *condition, const TestIndex *tests, guint count);

static inline TestIndex condition_test(const Condition *condition, guint position)
{
    return g_array_index(condition->tests, TestIndex, position);
}

/* What an adapter is asked for. Workers: 0 leaves them as the user has them, 1 turns them off. */
guint condition_workers(const Condition *condition);
/* The seed for the runner's own shuffle, or 0 for none. */
guint32 condition_shuffle(const Condition *condition);
/* Whether each test runs twice in a row in one process. */
gboolean condition_repeats(const Condition *condition);

/* {"tests": [ids] or null, "factors": {name: value}, "seed": N} */
json_t *condition_to_json(const Condition *condition, TestTable *table);
/* NULL if `json` has another form. */
Condition *condition_from_json(const json_t *json, TestTable *table);

/* The seed of run `index`. Run 0 has the base seed itself, so a printed seed replays its run. */
guint32 seed_derive(guint32 base, guint32 index);
