#include "system/git.h"

#include "system/process.h"

#define TIMEOUT_MS 120000

char *git_output(const char *folder, GError **error, ...)
{
    g_autoptr(Launch) launch = launch_new((char *[]){"git", NULL}, folder, NULL);
    launch_setenv(launch, "GIT_OPTIONAL_LOCKS", "0");
    va_list arguments;
    va_start(arguments, error);
    for (const char *argument; (argument = va_arg(arguments, const char *));)
        launch_add_arg(launch, argument);
    va_end(arguments);
    return process_output(launch, TIMEOUT_MS, error);
}
