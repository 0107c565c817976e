#include "report/diagnosis.h"
#include "system/text.h"
#include "verdict/advice.h"
#include "verdict/statistics.h"

#define LABEL_WIDTH 13
#define LINE_WIDTH 100
#define BROKEN_SHOWN_IN_FULL 3

char *strings_join(const GPtrArray *strings, const char *separator)
{
    GString *joined = g_string_new(NULL);
    for (guint i = 0; i < strings->len; i++)
        g_string_append_printf(joined, "%s%s", i ? separator : "", (char *)strings->pdata[i]);
    return g_string_free(joined, FALSE);
}

char *diagnosis_title(const Diagnosis *diagnosis)
{
    g_autofree char *also = strings_join(diagnosis->also, " + ");
    return g_strconcat(verdict_name(diagnosis->verdict), *also ? " + " : "", also, NULL);
}

char *diagnosis_standing(const Diagnosis *diagnosis)
{
    const char *exposure = diagnosis->natural ? "flips in plain reruns" : "shows when provoked";
    if (diagnosis->verdict == VERDICT_INCONCLUSIVE)
        return g_strdup(exposure);
    if (diagnosis->verdict >= VERDICT_HOST_CRASH)
        return g_strdup_printf("confidence %.1f%%", diagnosis->confidence * 100);
    return g_strdup_printf("confidence %.1f%%, %s", diagnosis->confidence * 100, exposure);
}

/* A field of one line, which is never broken: people copy ids and commands. */
static void append_field(GString *out, const char *label, const char *text, const Style *style)
{
    g_autofree char *clean = text_clean(text, G_MAXSIZE);
    g_string_append_printf(out, "  %s%-*s%s%s\n", style->dim, LABEL_WIDTH - 2, label, style->reset,
                           clean);
}

static void append_prose(GString *out, const char *label, const char *text, const Style *style)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    g_autoptr(GString) line = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        g_string_append_printf(line, "%s%s", line->len ? " " : "", *word);
        if (word[1] && line->len + strlen(word[1]) < LINE_WIDTH - LABEL_WIDTH)
            continue;
        append_field(out, label, line->str, style);
        g_string_truncate(line, 0);
        label = "";
    }
}

static void append_list(GString *out, const char *label, const GPtrArray *items, const Style *style)
{
    g_autofree char *joined = strings_join(items, ", ");
    append_prose(out, label, joined, style);
}

static void append_evidence(GString *out, const Diagnosis *diagnosis, const Style *style)
{
    if (diagnosis->evidence->len > 0)
        append_field(out, "Evidence", "passed  failed  95% interval  condition", style);
    for (guint i = 0; i < diagnosis->evidence->len; i++) {
        const Measurement *row = &g_array_index(diagnosis->evidence, Measurement, i);
        g_autofree char *line = g_strdup_printf(
            "%6u  %6u  %3.0f%% to %3.0f%%  %s", row->tally.passed, row->tally.failed,
            row->interval[0] * 100, row->interval[1] * 100, row->condition);
        append_field(out, "", line, style);
    }
}

static char *first_line(const char *text)
{
    g_autofree char *line = g_strndup(text, strcspn(text, "\n"));
    return text_clean(line, 200);
}

static void append_heading(GString *out, const Diagnosis *diagnosis, const Style *style)
{
    g_autofree char *title = diagnosis_title(diagnosis);
    g_autofree char *id = text_clean(diagnosis->id, G_MAXSIZE);
    const char *colour = diagnosis->verdict == VERDICT_NOT_REPRODUCED ? style->green
                         : diagnosis->verdict == VERDICT_INCONCLUSIVE ? style->yellow
                                                                      : style->red;
    g_string_append_printf(out, "%s%s%s%s  %s%s%s\n", style->bold, colour, title, style->reset,
                           style->bold, id, style->reset);
}

static void append_failure(GString *out, const Diagnosis *diagnosis, const Style *style)
{
    g_autofree char *line = first_line(diagnosis->message ? diagnosis->message : "");
    if (*line)
        append_field(out, "Failure", line, style);
}

void text_append_diagnosis(GString *out, const Diagnosis *diagnosis, const Style *style)
{
    append_heading(out, diagnosis, style);
    append_prose(out, "Cause", diagnosis->summary ? diagnosis->summary : "", style);
    for (guint i = 0; i < diagnosis->culprits->len; i++)
        append_field(out, i ? "" : "Culprit", diagnosis->culprits->pdata[i], style);
    append_failure(out, diagnosis, style);
    append_evidence(out, diagnosis, style);
    g_autofree char *standing = diagnosis_standing(diagnosis);
    g_autofree char *effort =
        g_strdup_printf("%s; %u trial%s", standing, diagnosis->trials, plural(diagnosis->trials));
    append_field(out, "", effort, style);
    append_list(out, "Ruled out", diagnosis->ruled_out, style);
    append_list(out, "Not tested", diagnosis->not_tested, style);
    if (diagnosis->repro) {
        append_field(out, "Repro", diagnosis->repro, style);
        g_autofree char *rate =
            g_strdup_printf("verified in a fresh process; its condition failed %u of %u times",
                            diagnosis->repro_tally.failed, tally_total(diagnosis->repro_tally));
        append_field(out, "", rate, style);
    }
    for (guint i = 0; i < diagnosis->next_steps->len; i++) {
        const char *step = diagnosis->next_steps->pdata[i];
        (strstr(step, ": jostle ") ? append_field : append_prose)(out, i ? "" : "Next", step,
                                                                  style);
    }
    g_string_append_c(out, '\n');
}

void text_append_verdict(GString *out, Verdict verdict, gboolean with_fix, const Style *style)
{
    g_string_append_printf(out, "%s%s%s\n", style->bold, verdict_name(verdict), style->reset);
    append_prose(out, "Meaning", advice_meaning(verdict), style);
    if (with_fix)
        append_prose(out, "Usual fix", advice_fix(verdict), style);
}

void text_append_diagnoses(GString *out, const Findings *findings, const Style *style)
{
    guint broken = 0;
    for (guint i = 0; i < findings->diagnoses->len; i++) {
        const Diagnosis *diagnosis = findings->diagnoses->pdata[i];
        /* Suites with dozens of broken tests are common, and would bury the flaky ones. */
        if (diagnosis->verdict == VERDICT_CONSISTENTLY_FAILS && ++broken > BROKEN_SHOWN_IN_FULL) {
            append_heading(out, diagnosis, style);
            append_failure(out, diagnosis, style);
        } else {
            text_append_diagnosis(out, diagnosis, style);
        }
    }
    if (broken > BROKEN_SHOWN_IN_FULL)
        g_string_append(out, "\n'jostle explain TEST' shows any of these in full.\n\n");
}
