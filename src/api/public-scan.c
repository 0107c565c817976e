/* A jostle_scan is a Scan. */
#include "api/public.h"
#include "api/scan.h"
#include "report/scan-report.h"

jostle_scan *jostle_scan_run(const char *const *paths, char **error)
{
    GError *failure = NULL;
    Scan *scan = scan_project(&(ScanOptions){{(char *const *)paths}}, &failure);
    return public_result(scan, failure, error);
}

size_t jostle_scan_count(const jostle_scan *scan)
{
    return ((const Scan *)scan)->findings->len;
}

jostle_smell jostle_scan_smell(const jostle_scan *scan, size_t index)
{
    const ScanFinding *found = ((const Scan *)scan)->findings->pdata[index];
    return (jostle_smell){found->rule->id, severity_name(found->severity),
                          found->file,     found->line,
                          found->column,   found->message,
                          found->rule->fix};
}

char *jostle_scan_format(const jostle_scan *scan, const char *format, char **error)
{
    if (!public_check_format(format, SCAN_FORMATS, error))
        return NULL;
    GString *text = g_string_new(NULL);
    scan_render(text, (const Scan *)scan, format, style_for(-1));
    return g_string_free(text, FALSE);
}

void jostle_scan_free(jostle_scan *scan)
{
    if (scan)
        scan_free((Scan *)scan);
}
