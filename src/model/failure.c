#include "model/failure.h"

/* Enough for people; a test can put megabytes into an assertion's message. */
#define MESSAGE_BYTES 1000
#define SIGNATURE_BYTES 200

static char *clean_message(const char *text)
{
    g_autoptr(GString) kept = g_string_new(NULL);
    for (const char *at = text ? text : ""; *at && kept->len < MESSAGE_BYTES; at++) {
        if (at[0] == '\033' && at[1] == '[' && at[2 + strspn(at + 2, "0123456789;")])
            at += 2 + strspn(at + 2, "0123456789;");
        else if (!g_ascii_iscntrl(*at) || *at == '\n' || *at == '\t')
            g_string_append_c(kept, *at);
    }
    return g_strstrip(g_utf8_make_valid(kept->str, (gssize)kept->len));
}

static char *signature_of(const Failure *failure)
{
    GString *signature = g_string_new(failure->type);
    g_string_append(signature, ": ");
    for (const char *at = failure->message; *at && *at != '\n'; at++) {
        if (signature->len >= SIGNATURE_BYTES && (*at & 0xC0) != 0x80)
            break;
        if (!g_ascii_isdigit(*at))
            g_string_append_c(signature, *at);
        else if (!g_ascii_isdigit(at[1]))
            g_string_append_c(signature, 'N');
    }
    return g_string_free(signature, FALSE);
}

Failure *failure_new(FailureKind kind, const char *type, const char *message,
                     G_GNUC_UNUSED const char *trace)
{
    Failure *failure = g_atomic_rc_box_new0(Failure);
    failure->kind = kind;
    failure->type = clean_message(type);
    failure->message = clean_message(message);
    failure->place = g_strdup("");
    failure->signature = signature_of(failure);
    return failure;
}

Failure *failure_ref(const Failure *failure)
{
    return g_atomic_rc_box_acquire((Failure *)failure);
}

static void failure_clear(gpointer data)
{
    Failure *failure = data;
    g_free(failure->type);
    g_free(failure->message);
    g_free(failure->place);
    g_free(failure->signature);
}

void failure_unref(Failure *failure)
{
    g_atomic_rc_box_release_full(failure, failure_clear);
}

gboolean failure_is_alike(const Failure *a, const Failure *b)
{
    return a->kind == b->kind && g_str_equal(a->signature, b->signature);
}
