/* Judges result files. Usage: analyze FILES... */
#include <jostle.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    char *error = NULL;
    jostle_report *report =
        argc > 1 ? jostle_analyze((const char *const *)argv + 1, 0, &error) : NULL;
    if (!report) {
        fprintf(stderr, "%s\n", error ? error : "name some result files");
        jostle_free(error);
        return 2;
    }
    for (size_t i = 0; i < jostle_report_count(report); i++) {
        jostle_finding found = jostle_report_finding(report, i);
        printf("%s is %s: %u passed, %u failed\n", found.id, found.standing, found.passed,
               found.failed);
    }
    char *text = jostle_report_format(report, "markdown", NULL);
    puts(text);
    jostle_free(text);
    jostle_report_free(report);
    return 0;
}
