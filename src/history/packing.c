#include "history/packing.h"

static void put_number(GString *out, guint64 number)
{
    for (; number >= 0x80; number >>= 7)
        g_string_append_c(out, (char)(number | 0x80));
    g_string_append_c(out, (char)number);
}

static void put_failure(GString *out, const Failure *failure, const Failure *last)
{
    gboolean same = last && last->kind == failure->kind &&
                    g_str_equal(last->signature, failure->signature) &&
                    g_str_equal(last->message, failure->message);
    put_number(out, same ? 0 : failure->kind + 1);
    const char *texts[] = {failure->type, failure->message, failure->place};
    for (gsize i = 0; !same && i < G_N_ELEMENTS(texts); i++)
        g_string_append_len(out, texts[i], (gssize)strlen(texts[i]) + 1);
}

GString *outcomes_pack(const Run *run, const guint32 *stored_ids)
{
    GString *out = g_string_sized_new(4 * run->outcomes->len);
    gint64 last_id = 0;
    const Failure *last_failure = NULL;
    for (guint i = 0; i < run->outcomes->len; i++) {
        const Outcome *outcome = run_outcome(run, i);
        gint64 step = stored_ids[outcome->test] - last_id;
        last_id += step;
        put_number(out, (step < 0 ? -2 * step - 1 : 2 * step) * 4 + outcome->status);
        put_number(out, (guint64)(CLAMP(outcome->duration_ms, 0, 1e12) * 100 + 0.5));
        if (outcome->status == STATUS_FAILED) {
            put_failure(out, outcome->failure, last_failure);
            last_failure = outcome->failure;
        }
    }
    return out;
}

typedef struct {
    const guint8 *at, *end;
    gboolean damaged;
} Cursor;

static guint64 take_number(Cursor *cursor)
{
    guint64 number = 0;
    for (guint shift = 0; cursor->at < cursor->end && shift < 56; shift += 7) {
        number |= (guint64)(*cursor->at & 0x7F) << shift;
        if (*cursor->at++ < 0x80)
            return number;
    }
    cursor->damaged = TRUE;
    return 0;
}

static const char *take_text(Cursor *cursor)
{
    const char *text = (const char *)cursor->at;
    const guint8 *zero = memchr(text, 0, cursor->end - cursor->at);
    cursor->damaged |= !zero;
    cursor->at = zero ? zero + 1 : cursor->end;
    return zero ? text : "";
}

static Failure *take_failure(Cursor *cursor, const Failure *last)
{
    guint64 kind = take_number(cursor);
    if (kind == 0 && last)
        return failure_ref(last);
    cursor->damaged |= kind == 0 || kind > FAILURE_TIMEOUT + 1;
    const char *type = take_text(cursor);
    const char *message = take_text(cursor);
    return failure_restore((FailureKind)(kind - 1), type, message, take_text(cursor));
}

gboolean outcomes_unpack(const guint8 *bytes, gsize length, Run *run)
{
    if (length == 0)
        return TRUE;
    Cursor cursor = {bytes, bytes + length};
    guint32 id = 0;
    Failure *last_failure = NULL;
    while (cursor.at < cursor.end && !cursor.damaged) {
        guint64 head = take_number(&cursor);
        id += head & 4 ? ~(guint32)(head >> 3) : (guint32)(head >> 3);
        double milliseconds = (double)take_number(&cursor) / 100;
        Status status = head & 3;
        if (status == STATUS_FAILED)
            last_failure = take_failure(&cursor, last_failure);
        run_add(run, id, status, milliseconds, status == STATUS_FAILED ? last_failure : NULL);
    }
    return !cursor.damaged;
}
