#include "source/parse.h"

#include "system/error.h"

#include <sys/stat.h>
#include <time.h>

#define SIZE_LIMIT_MIB ((int)(SOURCE_SIZE_LIMIT >> 20))

typedef struct {
    const char *text;
    gsize length;
} Text;

char *source_read(const char *path, gsize *length, GError **error)
{
    struct stat status;
    char *text = NULL;
    if (stat(path, &status) != 0)
        fail_errno(error, "cannot read '%s'", path);
    else if (!S_ISREG(status.st_mode))
        fail_usage(error, "'%s' is not a regular file", path);
    else if ((gsize)status.st_size > SOURCE_SIZE_LIMIT)
        fail_usage(error, "'%s' is larger than the limit of %d MiB", path, SIZE_LIMIT_MIB);
    else
        g_file_get_contents(path, &text, length, error);
    return text;
}

static double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static bool is_overdue(TSParseState *state)
{
    return thread_seconds() > *(const double *)state->payload;
}

static const char *read_text(void *payload, uint32_t offset, G_GNUC_UNUSED TSPoint position,
                             uint32_t *count)
{
    const Text *input = payload;
    gsize start = MIN(offset, input->length);
    *count = input->length - start;
    return input->text + start;
}

TSTree *source_parse(const Language *language, const char *text, gsize length, GError **error)
{
    if (length > SOURCE_SIZE_LIMIT) {
        fail_usage(error, "it is larger than the limit of %d MiB", SIZE_LIMIT_MIB);
        return NULL;
    }
    if (memchr(text, 0, length)) {
        fail_usage(error, "it is not UTF-8 text");
        return NULL;
    }
    TSParser *parser = ts_parser_new();
    ts_parser_set_language(parser, language->grammar());
    Text input = {text, length};
    double deadline = thread_seconds() + SOURCE_PARSE_SECONDS;
    TSTree *tree = ts_parser_parse_with_options(parser, NULL,
                                                (TSInput){&input, read_text, TSInputEncodingUTF8},
                                                (TSParseOptions){&deadline, is_overdue});
    ts_parser_delete(parser);
    if (!tree)
        fail_usage(error, "parsing it as %s took more than the limit of %d s", language->name,
                   SOURCE_PARSE_SECONDS);
    return tree;
}
