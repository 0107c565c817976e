#pragma once

#include "model/run.h"

/* A run's outcomes as about three bytes each. Numbers are LEB128. An outcome is
 *
 *   number   the step from the last test's id, zigzagged, times 4, plus the Status
 *   number   the duration, in hundredths of a millisecond
 *
 * and then, for a failure, either 0 for "the same as the last" or its FailureKind plus 1 followed
 * by its type, message and place, each ending with a zero byte. */

/* `stored_ids` is by TestIndex. */
GString *outcomes_pack(const Run *run, const guint32 *stored_ids);

/* Adds to `run`, with the stored ids in place of TestIndex. FALSE if the bytes are damaged. */
gboolean outcomes_unpack(const guint8 *bytes, gsize length, Run *run);
