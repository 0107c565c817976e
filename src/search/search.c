#include "search/search.h"

void search_add_evidence(const Search *search, const Run *run)
{
    guint index = evidence_run_count(search->findings->evidence);
    evidence_add_run(search->findings->evidence, run);
    if (search->on_run)
        search->on_run(run, index, search->data);
}

void search_remember(const Search *search, const Run *run, gboolean provoked)
{
    if (search->remember)
        search->remember(run, provoked, search->memory);
}
