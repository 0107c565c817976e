#pragma once

#include "trial/local.h"

/* A LocalLab's `native_repro` and `replay_repro`. */
char *repro_line_native(Lab *lab, const Condition *condition);
char *repro_line_replay(Lab *lab, const Condition *condition, TestIndex test, guint runs);

/* Those of the suite's options that a replay needs too. */
json_t *suite_replay_options(const Suite *suite);
