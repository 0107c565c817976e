#include "results/junit-id.h"

static gboolean is_script(Span path)
{
    static const char *const endings[] = {".js",  ".ts",  ".jsx", ".tsx",
                                          ".mjs", ".cjs", ".mts", ".cts"};
    for (gsize i = 0; i < G_N_ELEMENTS(endings); i++)
        if (span_ends(path, endings[i]))
            return TRUE;
    return FALSE;
}

static void start_with_file(Reader *reader, Span file)
{
    g_autofree char *path = xml_copy(file);
    reader_start_id(reader, path);
}

/* Playwright names files from its test folder, and does not say which that is. */
static void start_with_spec(Reader *reader, Span file)
{
    static const char *const folders[] = {"", "tests/", "e2e/", "test/", "tests/e2e/"};
    g_autofree char *name = xml_copy(file);
    reader_start_id(reader, name);
    for (gsize i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_strconcat(folders[i], name, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS)) {
            reader_start_id(reader, path);
            return;
        }
    }
}

static void append_part(GString *id, Span part, const char *separator)
{
    if (part.length == 0)
        return;
    xml_append(id, part);
    g_string_append(id, separator);
}

static void append_suites(GString *id, const Suite *suite, const char *separator)
{
    if (suite->parent)
        append_suites(id, suite->parent, " > ");
    append_part(id, suite->name, separator);
}

static void make_script_prefix(Reader *reader, const Suite *suite, Span classname, Span file)
{
    if (suite->writer == WRITER_PLAYWRIGHT) {
        start_with_spec(reader, classname);
    } else if (is_script(classname) && (!file.length || !span_find(classname, " "))) {
        start_with_file(reader, classname);
    } else if (span_is(classname, "test") && suite->writer == WRITER_OTHER) {
        start_with_file(reader, file);
        append_suites(reader->id, suite, " > ");
    } else {
        start_with_file(reader, !file.length && is_script(suite->name) ? suite->name : file);
        append_part(reader->id, span_trim(classname), " > ");
    }
}

static void make_prefix(Reader *reader, const Suite *suite, Prefix *prefix)
{
    Span classname = prefix->classname;
    Span file = prefix->file.length ? prefix->file : suite->file;
    g_string_truncate(reader->id, 0);
    prefix->titled = FALSE;
    if (suite->writer == WRITER_JOSTLE) {
        append_part(reader->id, classname, "::");
    } else if (suite->writer == WRITER_PYTEST && classname.length) {
        g_autofree char *dotted = xml_copy(classname);
        g_autofree char *path = xml_copy(file);
        test_id_append_pytest_class(reader->id, dotted, path);
        g_string_append(reader->id, "::");
    } else if (suite->writer > WRITER_PYTEST || span_is(classname, "test") ||
               is_script(classname) || is_script(suite->name)) {
        make_script_prefix(reader, suite, classname, file);
        prefix->titled = suite->writer != WRITER_PLAYWRIGHT;
    } else if (span_ends(file, "_spec.rb")) {
        start_with_file(reader, file);
        prefix->titled = TRUE;
    } else if (classname.length) {
        append_part(reader->id, classname, "::");
    } else if (file.length) {
        start_with_file(reader, file);
        prefix->titled = is_script(file);
    } else {
        append_suites(reader->id, suite, "::");
    }
    reader_shorten_id(reader);
    g_string_assign(prefix->text, reader->id->str);
}

void junit_make_id(const Xml *xml, const Suite *suite, Prefix *prefix)
{
    Reader *reader = xml->reader;
    Span name = xml_attribute(xml, "name");
    Span classname = xml_attribute(xml, "classname");
    Span file = xml_attribute(xml, "file");
    if (suite->writer == WRITER_PYTEST && !classname.length) {
        /* A module that could not be collected. */
        g_autofree char *module = xml_copy(name);
        g_string_truncate(reader->id, 0);
        test_id_append_pytest_class(reader->id, module, NULL);
        return;
    }
    /* jest-junit repeats the whole title as the class. */
    if (suite->writer == WRITER_JEST && span_equal(classname, name))
        classname.length = 0;
    if (prefix->suite != suite->number || !span_equal(prefix->classname, classname) ||
        !span_equal(prefix->file, file)) {
        *prefix = (Prefix){suite->number, classname, file, prefix->text};
        make_prefix(reader, suite, prefix);
    }
    g_string_truncate(reader->id, 0);
    g_string_append_len(reader->id, prefix->text->str, (gssize)prefix->text->len);
    if (name.length)
        xml_append(reader->id, suite->writer == WRITER_JEST ? span_trim(name) : name);
    else
        g_string_append(reader->id, "(unnamed)");

    if (prefix->titled || suite->writer == WRITER_PLAYWRIGHT)
        g_string_replace(reader->id, " › ", " > ", 0);
    /* node:test escapes quotes twice. */
    if (span_is(classname, "test"))
        g_string_replace(reader->id, "&quot;", "\"", 0);
    if (suite->writer == WRITER_PLAYWRIGHT) {
        g_autofree char *project = xml_copy(suite->hostname);
        test_id_append_variant(reader->id, project);
    }
}
