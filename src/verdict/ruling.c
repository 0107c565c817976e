#include "verdict/ruling.h"

static void remark_free(gpointer data)
{
    Remark *remark = data;
    g_free(remark->id);
    g_free(remark->reason);
    g_clear_pointer(&remark->failure, failure_unref);
    json_decref(remark->entry);
    g_clear_pointer(&remark->diagnosis, diagnosis_free);
    g_free(remark->file);
    g_free(remark);
}

Ruling *ruling_new(void)
{
    Ruling *ruling = g_new0(Ruling, 1);
    ruling->remarks = g_ptr_array_new_with_free_func(remark_free);
    ruling->notes = g_ptr_array_new_with_free_func(g_free);
    ruling->tests = test_table_new();
    return ruling;
}

void ruling_free(Ruling *ruling)
{
    g_ptr_array_unref(ruling->remarks);
    g_ptr_array_unref(ruling->notes);
    g_free(ruling->problem);
    test_table_free(ruling->tests);
    g_clear_pointer(&ruling->run, run_free);
    g_free(ruling);
}

Remark *ruling_add(Ruling *ruling, RemarkKind kind, const char *id, json_t *entry,
                   const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Remark *remark = g_new(Remark, 1);
    *remark = (Remark){kind, kind < REMARK_FLAKY, g_strdup(id), g_strdup_vprintf(format, arguments),
                       .entry = json_incref(entry)};
    va_end(arguments);
    g_ptr_array_add(ruling->remarks, remark);
    return remark;
}

void ruling_note(Ruling *ruling, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(ruling->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

guint ruling_count(const Ruling *ruling, RemarkKind kind)
{
    guint count = 0;
    for (guint i = 0; i < ruling->remarks->len; i++)
        count += ((const Remark *)ruling->remarks->pdata[i])->kind == kind;
    return count;
}

guint ruling_count_blocking(const Ruling *ruling)
{
    guint count = 0;
    for (guint i = 0; i < ruling->remarks->len; i++)
        count += ((const Remark *)ruling->remarks->pdata[i])->blocks;
    return count;
}
