#pragma once

#include "report/style.h"

#define REPLAY_FORMATS "text|json|markdown"

/* `replays` holds Replay. With `fixing`, passes are read as proof of a fix. */
void replays_render(GString *out, const GPtrArray *replays, gboolean fixing, const char *format,
                    const Style *style);
