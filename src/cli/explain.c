#include "api/saved.h"
#include "cli/command.h"
#include "cli/output.h"
#include "report/diagnosis.h"
#include "report/scan-report.h"
#include "system/error.h"
#include "verdict/advice.h"

#define FORMATS "text|json|markdown"

/* `diagnosis` may be NULL. */
static void render(GString *out, const Output *output, Verdict verdict, const Diagnosis *diagnosis)
{
    if (g_str_equal(output->format, "json")) {
        g_autoptr(json_t) document =
            json_pack("{si ss ss ss so*}", "version", 1, "verdict", verdict_name(verdict),
                      "meaning", advice_meaning(verdict), "fix", advice_fix(verdict), "diagnosis",
                      diagnosis ? diagnosis_to_json(diagnosis) : NULL);
        json_append(out, document, TRUE);
        g_string_append_c(out, '\n');
    } else if (g_str_equal(output->format, "markdown")) {
        if (diagnosis)
            markdown_append_diagnosis(out, diagnosis);
        g_string_append_printf(out, "**%s.** %s %s\n", verdict_name(verdict),
                               advice_meaning(verdict), diagnosis ? "" : advice_fix(verdict));
    } else {
        if (diagnosis)
            text_append_diagnosis(out, diagnosis, output->style);
        text_append_verdict(out, verdict, !diagnosis, output->style);
    }
}

static gboolean describe(GString *out, const Output *output, const char *what, GError **error)
{
    if (verdict_from_name(what) != VERDICT_COUNT) {
        render(out, output, verdict_from_name(what), NULL);
        return TRUE;
    }
    if (scan_explain_rule(out, what, output->style))
        return g_str_equal(output->format, "text") ||
               fail_usage(error, "a rule is explained as text only; leave out --format");
    g_autoptr(GPtrArray) all = saved_load(".", error);
    g_autoptr(GPtrArray) saved = all ? saved_find(all, what, error) : NULL;
    /* JSON is one document, so it has the main diagnosis only. */
    for (guint i = 0; saved && i < (g_str_equal(output->format, "json") ? 1 : saved->len); i++) {
        const Diagnosis *diagnosis = ((const Saved *)saved->pdata[i])->diagnosis;
        render(out, output, diagnosis->verdict, diagnosis);
    }
    if (!saved && !*error)
        fail_usage(error,
                   "'%s' is no verdict, scan rule or diagnosed test; 'jostle explain' lists "
                   "the verdicts",
                   what);
    return saved != NULL;
}

static int explain(const Args *args, GError **error)
{
    Output output;
    g_autoptr(GString) text = g_string_new(NULL);
    if (!output_choose(args, args->operands[0] ? FORMATS : "text", &output, error))
        return EXIT_ERROR;
    for (Verdict verdict = 0; !args->operands[0] && verdict < VERDICT_COUNT; verdict++)
        text_append_verdict(text, verdict, FALSE, output.style);
    g_autofree char *what = g_strjoinv(" ", args->operands);
    if (*what && !describe(text, &output, what, error))
        return EXIT_ERROR;
    return output_write(&output, text, error) ? EXIT_CLEAN : EXIT_ERROR;
}

static const Flag flags[] = {OUTPUT_FLAGS(FORMATS), {0}};

const Command explain_command = {
    .name = "explain",
    .usage = "[TEST | VERDICT | RULE] [flags]",
    .summary = "Say what a diagnosis, verdict or scan rule means",
    .description =
        "For a test, shows its last diagnosis with the evidence. For a verdict or a rule\n"
        "of 'jostle scan', says what it means and how such a flake is usually fixed.",
    .examples = "jostle explain test_checkout\n"
                "jostle explain OrderDependent\n"
                "jostle explain FLK001\n",
    .flags = {flags},
    .run = explain,
};
