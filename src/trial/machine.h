#pragma once

#include <glib.h>

/* The cores that we may use, within a container's quota. */
guint machine_cores(void);
double machine_free_megabytes(void);
/* The time that all cores together have spent idle since the machine started. */
double machine_idle_ms(void);
