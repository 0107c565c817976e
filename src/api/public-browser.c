/* A jostle_suite is a BrowserSuite, and a jostle_check a FlakyCheck. */
#include "api/browser.h"
#include "api/public.h"

jostle_suite *jostle_parse_suite(const char *text, const char *name, char **error)
{
    GError *failure = NULL;
    BrowserSuite *suite = browser_parse_suite(name, text, &failure);
    return public_result(suite, failure, error);
}

void jostle_suite_free(jostle_suite *suite)
{
    if (suite)
        browser_suite_free((BrowserSuite *)suite);
}

jostle_check *jostle_detect_flaky(const jostle_suite *suite, const char *base_url, unsigned runs,
                                  char **error)
{
    CheckOptions options = browser_default_options();
    options.base_url = base_url;
    options.runs = runs ? runs : options.runs;
    GError *failure = NULL;
    FlakyCheck *check = browser_detect_flaky((const BrowserSuite *)suite, &options, &failure);
    return public_result(check, failure, error);
}

size_t jostle_check_flaky_count(const jostle_check *check)
{
    return ((const FlakyCheck *)check)->flaky;
}

char *jostle_check_format(const jostle_check *check, const char *format, char **error)
{
    if (!public_check_format(format, BROWSER_FORMATS, error))
        return NULL;
    GString *text = g_string_new(NULL);
    browser_format_report(text, (const FlakyCheck *)check, format, style_for(-1));
    return g_string_free(text, FALSE);
}

void jostle_check_free(jostle_check *check)
{
    if (check)
        flaky_check_free((FlakyCheck *)check);
}
