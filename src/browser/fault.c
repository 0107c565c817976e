#include "browser/fault.h"

#include "system/text.h"

#define MESSAGE_BYTES 2000

gboolean fail_step(GError **error, Fault fault, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *clean = text_clean(message, MESSAGE_BYTES);
    g_set_error_literal(error, FAULT_ERROR, (int)fault, clean);
    return FALSE;
}

const char *fault_name(Fault fault)
{
    static const char *const names[] = {
        [FAULT_NONE] = "none",
        [FAULT_UNTRUE] = "untrue",
        [FAULT_TIMEOUT] = "timeout",
        [FAULT_MISSING] = "missing",
        [FAULT_BLOCKED] = "blocked",
        [FAULT_AMBIGUOUS] = "ambiguous",
        [FAULT_LOAD] = "load",
        [FAULT_HUNG] = "hung",
        [FAULT_PAGE_CRASH] = "page-crash",
        [FAULT_OTHER] = "other",
        [FAULT_SERVER_DOWN] = "server-down",
        [FAULT_BROWSER_GONE] = "browser-crash",
    };
    return names[fault];
}
