#include "report/scan-report.h"

#include "system/text.h"

#include <limits.h>

static void append_heading(GString *out, const ScanFinding *finding, const Style *style)
{
    const char *colours[] = {[SEVERITY_INFO] = style->cyan,
                             [SEVERITY_WARNING] = style->yellow,
                             [SEVERITY_ERROR] = style->red};
    g_autofree char *file = text_clean(finding->file, PATH_MAX);
    g_string_append_printf(out, "%s%s:%u:%u:%s %s%s %s%s %s\n    %s\n", style->bold, file,
                           finding->line, finding->column, style->reset, colours[finding->severity],
                           severity_name(finding->severity), finding->rule->id, style->reset,
                           finding->message, finding->source);
}

static void append_field(GString *out, const char *label, const char *value, const Style *style)
{
    g_string_append_printf(out, "  %s%-8s%s %s\n", style->dim, label, style->reset, value);
}

static void append_advice(GString *out, const ScanFinding *finding, const Style *style)
{
    append_field(out, "Why", finding->rule->why, style);
    append_field(out, "Fix", finding->rule->fix, style);
    g_autofree char *command = scan_confirm_command(finding);
    g_autofree char *shown = text_clean(command ?: "jostle hunt", PATH_MAX);
    append_field(out, "Confirm", shown, style);
    g_string_append_c(out, '\n');
}

static void append_summary(GString *out, const Scan *scan, const Style *style)
{
    guint errors = scan_count(scan, SEVERITY_ERROR), warnings = scan_count(scan, SEVERITY_WARNING);
    g_string_append(out, style->bold);
    if (scan->findings->len == 0)
        g_string_append(out, "No smells");
    else
        g_string_append_printf(out, "%u error%s, %u warning%s and %u info", errors, plural(errors),
                               warnings, plural(warnings), scan_count(scan, SEVERITY_INFO));
    g_string_append_printf(out, " in %u test file%s.%s", scan->files->len, plural(scan->files->len),
                           style->reset);
    if (scan->suppressed)
        g_string_append_printf(out, " %u suppressed by comments.", scan->suppressed);
    if (scan->baselined)
        g_string_append_printf(out, " %u in the baseline.", scan->baselined);
    if (scan->skipped->len)
        g_string_append_printf(out, " %u could not be scanned.", scan->skipped->len);
    g_string_append_c(out, '\n');
}

void scan_render_text(GString *out, const Scan *scan, const Style *style)
{
    const ScanFinding *last = NULL;
    /* The worst come last, where a terminal leaves them in view. */
    for (Severity severity = SEVERITY_INFO; severity <= SEVERITY_ERROR; severity++) {
        for (guint i = 0; i < scan->findings->len; i++) {
            const ScanFinding *finding = scan->findings->pdata[i];
            if (finding->severity != severity)
                continue;
            append_heading(out, last = finding, style);
            if (severity != SEVERITY_INFO)
                append_advice(out, finding, style);
        }
        if (last && severity == SEVERITY_INFO)
            g_string_append_c(out, '\n');
    }
    append_summary(out, scan, style);
    if (last)
        g_string_append_printf(
            out, "`jostle explain %s` gives the reason, and a bad and a good example.\n",
            last->rule->id);
}

static void append_example(GString *out, const Rule *rule, gboolean good, const Style *style)
{
    g_autofree char *example = rule_example(rule, good);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(example), "\n", -1);
    g_string_append_printf(out, "\n%s%s:%s\n", good ? style->green : style->red,
                           good ? "Good" : "Bad", style->reset);
    for (char **line = lines; *line; line++)
        g_string_append_printf(out, "%s%s\n", **line ? "    " : "", *line);
}

gboolean scan_explain_rule(GString *out, const char *id, const Style *style)
{
    const Rule *rule = rule_find(id);
    if (!rule)
        return FALSE;
    g_string_append_printf(out, "%s%s %s%s\n%s.\n\n", style->bold, rule->id, rule->name,
                           style->reset, rule->summary);
    append_field(out, "Why", rule->why, style);
    append_field(out, "Fix", rule->fix, style);
    append_example(out, rule, FALSE, style);
    append_example(out, rule, TRUE, style);
    g_string_append_printf(
        out, "\nTo accept one, put the comment `jostle-ignore %s` on its line or above it.\n",
        rule->id);
    return TRUE;
}
