#include "quarantine/propose.h"

#include "quarantine/entry.h"
#include "quarantine/record.h"
#include "runners/generic.h"
#include "system/error.h"
#include "verdict/statistics.h"

/* Failures in one run, with no pass, that mark a break and not bad luck. */
#define FAILURES_OF_A_BREAK 3

static const char *code_of(const Findings *findings, guint run)
{
    return evidence_run(findings->evidence, run)->origin.code;
}

static gboolean is_same_code(const Findings *findings, guint a, guint b)
{
    return findings->analysis->same_code ||
           (code_of(findings, a) && g_strcmp0(code_of(findings, a), code_of(findings, b)) == 0);
}

/* A flaky test can break too. Its failure is a flake's only if a pass shows that it went away.
 * Where the code is known, a `strict` reader wants that pass on the same code. */
static gboolean went_away(const Findings *findings, const Judgement *judgement, guint run,
                          gboolean strict)
{
    Cell then = judgement_cell(findings, judgement, run);
    gboolean may_be_break =
        (strict && code_of(findings, run)) || (then.failed >= FAILURES_OF_A_BREAK && !then.passed);
    for (guint other = 0; other < evidence_run_count(findings->evidence); other++)
        if (judgement_cell(findings, judgement, other).passed &&
            (other == run || (other > run && !may_be_break) || is_same_code(findings, run, other)))
            return TRUE;
    return FALSE;
}

static void learn(const Edit *edit, json_t *entry, const char *signature, const char *commit)
{
    g_autofree char *code =
        sources_line(edit->sources, entry_id(entry), signature_place(signature), commit);
    entry_learn(entry, signature, code);
}

/* Takes the signatures of the test's flaky failures and, `with_latest`, that of its latest. One
 * that is there already stays as it is, since its line may have moved by now. */
static void learn_failures(const Edit *edit, json_t *entry, const Judgement *judgement,
                           gboolean with_latest)
{
    const Findings *findings = edit->findings;
    gboolean strict = json_object_get(entry, "signatures") != NULL;
    g_autoptr(GPtrArray) failures = judgement_failures(findings, judgement);
    guint latest = 0;
    for (guint i = 0; i < failures->len; i++)
        latest = MAX(latest, ((const FailureCount *)failures->pdata[i])->last_run);
    for (guint i = 0; i < failures->len; i++) {
        const FailureCount *seen = failures->pdata[i];
        const Failure *failure = seen->failure;
        const Origin *origin = &evidence_run(findings->evidence, seen->last_run)->origin;
        if (failure->kind != FAILURE_ERROR || g_str_equal(failure->message, FAILURE_NOT_KEPT))
            continue;
        if ((with_latest && seen->last_run == latest) ||
            (!entry_has_signature(entry, failure->signature) &&
             went_away(findings, judgement, seen->last_run, strict)))
            learn(edit, entry, failure->signature,
                  g_strcmp0(origin->code, origin->commit) == 0 ? origin->commit : NULL);
    }
    for (guint i = 0; i < findings->diagnoses->len; i++) {
        const Diagnosis *diagnosis = findings->diagnoses->pdata[i];
        if (g_str_equal(diagnosis->id, entry_id(entry)) && diagnosis->signature &&
            diagnosis->verdict != VERDICT_HOST_CRASH &&
            diagnosis->verdict != VERDICT_CONSISTENTLY_FAILS &&
            !entry_has_signature(entry, diagnosis->signature))
            learn(edit, entry, diagnosis->signature, NULL);
    }
}

/* The clean runs since the test last failed, on other code, if they are enough to release it. */
static guint runs_since_fix(const Findings *findings, const Judgement *judgement)
{
    guint count = evidence_run_count(findings->evidence);
    guint end = count;
    while (end > 0 && !judgement_cell(findings, judgement, end - 1).failed)
        end--;
    Tally before = {0};
    guint clean = 0;
    for (guint run = 0; run < count; run++) {
        Cell cell = judgement_cell(findings, judgement, run);
        before.failed += cell.failed > 0;
        before.passed += run < end && cell.passed && !cell.failed;
        clean += run >= end && cell.passed && !(end && is_same_code(findings, run, end - 1));
    }
    return !findings->provoked && clean >= runs_to_release(before) ? clean : 0;
}

/* Why the test must not be listed, or NULL. */
static char *objection(const Edit *edit, const Judgement *judgement)
{
    static const char *const leads[STANDING_COUNT] = {
        [STANDING_REGRESSION] = "a regression",
        [STANDING_FAILING] = "always failing",
        [STANDING_NEW] = "new and failing",
        [STANDING_SUSPECT] = "only a suspect",
        [STANDING_FIXED] = "fixed",
    };
    const char *lead = leads[judgement->reading.standing];
    if (lead) {
        g_autofree char *reason = edit->explain(edit->findings, judgement);
        return g_strdup_printf("%s: %s", lead, reason);
    }
    Tally tally = judgement->tally;
    gboolean flips = judgement->diagnosis && judgement->diagnosis->natural;
    if (!tally.passed && tally.failed && (!flips || tally.failed >= FAILURES_OF_A_BREAK))
        return g_strdup("always failing: it has failed in every plain run");
    return NULL;
}

static void set_text(json_t *entry, const char *key, const char *text)
{
    if (text)
        json_object_set_new(entry, key, json_text(text));
}

static char *find_owner(const Edit *edit, const json_t *entry)
{
    g_autofree char *file = sources_file(edit->sources, entry_id(entry), "");
    /* An id with a package or class in place of the file. */
    const json_t *signatures = json_object_get(entry, "signatures");
    for (gsize i = 0; !file && i < json_array_size(signatures); i++)
        file = sources_file(edit->sources, entry_id(entry),
                            signature_place(json_string_value(json_array_get(signatures, i))));
    return file ? sources_owner(edit->sources, file) : NULL;
}

static void set_terms(const Edit *edit, json_t *entry)
{
    g_autofree char *today = day_from_now(0);
    g_autofree char *usual = day_from_now(DEFAULT_QUARANTINE_DAYS);
    g_autofree char *owner = edit->owner || json_text_at(entry, "owner") ? g_strdup(edit->owner)
                                                                         : find_owner(edit, entry);
    set_text(entry, "since", json_text_at(entry, "since") ? NULL : today);
    set_text(entry, "expires", edit->expires ? edit->expires : entry_is_live(entry) ? NULL : usual);
    set_text(entry, "owner", owner);
    set_text(entry, "ticket", edit->ticket);
}

static void set_measures(const Edit *edit, json_t *entry, const Judgement *judgement)
{
    const Diagnosis *diagnosis = judgement->diagnosis;
    if (diagnosis && diagnosis->verdict <= VERDICT_HOST_CRASH && !json_text_at(entry, "cause")) {
        g_autofree char *cause =
            g_strjoin(": ", verdict_name(diagnosis->verdict), diagnosis->summary, NULL);
        set_text(entry, "cause", cause);
    }
    Tally tally = judgement->tally;
    if (json_object_get(entry, "runs") || edit->findings->provoked || !tally.failed ||
        !tally.passed)
        return;
    json_object_set_new(entry, "failed", json_integer(tally.failed));
    json_object_set_new(entry, "runs", json_integer(tally_total(tally)));
    set_text(entry, "variant",
             judgement->variant && *judgement->variant ? judgement->variant : NULL);
}

static void remark_on(const Edit *edit, json_t *entry, const json_t *before, const char *reason)
{
    RemarkKind kind = !before                     ? REMARK_ADDED
                      : json_equal(entry, before) ? REMARK_LISTED
                                                  : REMARK_UPDATED;
    gboolean is_mute = json_array_size(json_object_get(entry, "signatures")) == 0;
    ruling_add(edit->ruling, kind, entry_id(entry), entry, "%s%s", reason,
               is_mute ? "; no signature is known, so the gate will forgive nothing yet" : "");
}

static void propose(const Edit *edit, const Judgement *judgement)
{
    const char *id = test_table_id(edit->findings->tests, judgement->test);
    json_t *entry = list_find(edit->list, id);
    g_autofree char *refusal = objection(edit, judgement);
    guint clean = refusal ? 0 : runs_since_fix(edit->findings, judgement);
    if (clean)
        refusal = g_strdup_printf("fixed: it has passed the last %u runs", clean);
    else if (g_str_equal(id, WHOLE_COMMAND_ID) && !refusal)
        refusal = g_strdup("this is the whole suite; give --results to show the tests in it");
    else if (entry && !entry_is_live(entry) && !refusal)
        refusal = g_strdup("its entry has expired; only 'jostle quarantine add' renews one");
    g_autoptr(json_t) before = json_deep_copy(entry);
    g_autoptr(GError) full = NULL;
    if (refusal || (!entry && !(entry = list_add(edit->list, id, &full)))) {
        ruling_add(edit->ruling, REMARK_REFUSED, id, NULL, "%s", refusal ? refusal : full->message);
        return;
    }
    learn_failures(edit, entry, judgement, FALSE);
    if (!before)
        set_terms(edit, entry);
    set_measures(edit, entry, judgement);
    g_autofree char *reason = edit->explain(edit->findings, judgement);
    remark_on(edit, entry, before, reason);
}

void propose_all(const Edit *edit)
{
    for (Standing standing = STANDING_COUNT; standing-- > 0;) {
        const GPtrArray *judgements = edit->findings->analysis->lists[standing];
        for (guint i = 0; i < judgements->len; i++)
            if (judgement_is_finding(judgements->pdata[i]) || standing == STANDING_FIXED)
                propose(edit, judgements->pdata[i]);
    }
}

gboolean propose_one(const Edit *edit, const char *id, const json_t *signatures, GError **error)
{
    const Findings *findings = edit->findings;
    TestIndex test = test_table_find(findings->tests, id);
    const Judgement *judgement =
        test < findings->analysis->judgement_count ? &findings->analysis->judgements[test] : NULL;
    json_t *entry = list_find(edit->list, id);
    g_autoptr(json_t) before = json_deep_copy(entry);
    if (!entry && !(entry = list_add(edit->list, id, error)))
        return FALSE;

    /* Renewing an entry must not let in a break that came since. */
    gboolean renews =
        before && (edit->expires || edit->owner || edit->ticket || !entry_is_live(before));
    for (gsize i = 0; i < json_array_size(signatures); i++)
        learn(edit, entry, json_string_value(json_array_get(signatures, i)), NULL);
    if (judgement && !signatures)
        learn_failures(edit, entry, judgement, !renews);
    set_terms(edit, entry);
    if (judgement)
        set_measures(edit, entry, judgement);
    g_autofree char *doubt =
        judgement && judgement_is_finding(judgement) ? objection(edit, judgement) : NULL;
    if (doubt)
        ruling_note(edit->ruling,
                    "The history calls '%s' %s. The gate forgives it only if a rerun passes.", id,
                    doubt);
    remark_on(edit, entry, before, judgement ? "listed by hand" : "no recorded run has this id");
    return TRUE;
}
