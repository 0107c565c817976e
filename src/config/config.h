#pragma once

#include "system/json.h"

#define CONFIG_FILE "jostle.json"
#define CONFIG_VERSION 1

/* The settings in `project`/jostle.json, without "version": an empty object if there is no such
 * file. A key is a flag's name, or a command's name with an object of flags for it alone. */
json_t *config_load(const char *project, GError **error);

/* The flag that a key stands for: "maxRuns" and "max_runs" both give "max-runs". */
char *config_flag_name(const char *key);
