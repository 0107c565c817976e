/* Lists the smells in test code. Usage: scan [PATHS...] */
#include <jostle.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    (void)argc;
    char *error = NULL;
    jostle_scan *scan = jostle_scan_run((const char *const *)argv + 1, &error);
    if (!scan) {
        fprintf(stderr, "%s\n", error);
        jostle_free(error);
        return 2;
    }
    for (size_t i = 0; i < jostle_scan_count(scan); i++) {
        jostle_smell smell = jostle_scan_smell(scan, i);
        printf("%s:%u: %s %s\n", smell.file, smell.line, smell.rule, smell.message);
    }
    jostle_scan_free(scan);
    return 0;
}
