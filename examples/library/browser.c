/* Reruns one plain-English browser test. Usage: browser URL */
#include <jostle.h>
#include <stdio.h>

static const char steps[] = "# Test: Greeting\n"
                            "go to /\n"
                            "verify page contains \"Welcome\"\n";

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    char *error = NULL;
    jostle_suite *suite = jostle_parse_suite(steps, "greeting", &error);
    jostle_check *check = suite ? jostle_detect_flaky(suite, argv[1], 2, &error) : NULL;
    char *report = check ? jostle_check_format(check, "json", &error) : NULL;
    fputs(report ? report : error, report ? stdout : stderr);
    int status = !report ? 3 : jostle_check_flaky_count(check) > 0;

    jostle_free(report);
    jostle_free(error);
    jostle_check_free(check);
    jostle_suite_free(suite);
    return status;
}
