/* A script such as `PYTHONPATH=src pytest` overwrites the variable that loads jostle's plugin.
 * JOSTLE_KEEP_PYTHONPATH, a separator and then a value, names what to put back. */

#include "hook.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define KEEP "JOSTLE_KEEP_"

/* Works on `environ` itself, because bash has a setenv of its own. */
static void add_entry(char *entry, size_t count)
{
    char **longer = calloc(count + 2, sizeof *longer);
    if (!longer)
        return;
    memcpy(longer, environ, count * sizeof *longer);
    longer[count] = entry;
    environ = longer;
}

static void keep_in_variable(const char *name, int length, const char *separator, const char *value)
{
    size_t i = 0;
    while (environ[i] && (strncmp(environ[i], name, length) != 0 || environ[i][length] != '='))
        i++;
    const char *present = environ[i] ? environ[i] + length + 1 : "";
    char *entry = NULL;
    if (strstr(present, value) || asprintf(&entry, "%.*s=%s%.*s%s", length, name, present,
                                           *present ? 1 : 0, separator, value) < 0)
        return;
    if (environ[i])
        environ[i] = entry;
    else
        add_entry(entry, i);
}

void restore_kept_variables(void)
{
    for (size_t i = 0; environ[i]; i++) {
        const char *equals = strchr(environ[i], '=');
        if (strncmp(environ[i], KEEP, strlen(KEEP)) != 0 || !equals || !equals[1])
            continue;
        const char *name = environ[i] + strlen(KEEP);
        keep_in_variable(name, (int)(equals - name), equals + 1, equals + 2);
    }
}
