/* VSTest's --filter. Each framework keeps the arguments of a case in another property. */
#include "runners/filters.h"

#include "model/tests.h"
#include "system/text.h"

static void append_term(GString *filter, const char *property, gboolean wanted, const char *value)
{
    g_string_append_printf(filter, "%s%s", property, wanted ? "=" : "!=");
    for (const char *at = value; *at; at++) {
        /* The filter passes through MSBuild, as a property. */
        if (strchr("%,;\"", *at))
            g_string_append_printf(filter, "%%%02X", *at);
        else
            g_string_append_printf(filter, "%s%c", strchr("\\()&|=!~", *at) ? "\\" : "", *at);
    }
}

static void append_test(GString *filter, const char *id, gboolean wanted)
{
    const char *name = test_id_name(id);
    g_autofree char *class_name = test_id_file(id);
    g_autofree char *whole = g_strconcat(class_name, *class_name ? "." : "", name, NULL);
    gboolean is_mstest_case = g_regex_match_simple("^\\w+ \\(", name, 0, 0);
    gboolean is_xunit_case = g_regex_match_simple("^\\w+(?:<.*>)?\\(\\w+: ", name, 0, 0);
    if (!is_mstest_case) {
        append_term(filter, is_xunit_case ? "DisplayName" : "FullyQualifiedName", wanted, whole);
        return;
    }
    whole[strlen(whole) - strlen(strchr(name, ' '))] = '\0';
    append_term(g_string_append_c(filter, '('), "FullyQualifiedName", wanted, whole);
    append_term(g_string_append_c(filter, wanted ? '&' : '|'), "Name", wanted, name);
    g_string_append_c(filter, ')');
}

static char *command_for(const GPtrArray *ids, gboolean wanted)
{
    g_autoptr(GString) filter = g_string_new(NULL);
    for (guint i = 0; i < ids->len; i++)
        append_test(g_string_append(filter, i == 0   ? ""
                                            : wanted ? "|"
                                                     : "&"),
                    ids->pdata[i], wanted);
    return shell_join((char *[]){"dotnet", "test", "--filter", filter->str, NULL});
}

void filters_for_dotnet(Filters *filters, const GPtrArray *ids)
{
    filters->gating = command_for(ids, FALSE);
    filters->nightly = command_for(ids, TRUE);
}
