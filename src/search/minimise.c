#include "search/minimise.h"

/* Beyond this, the search is following noise. It keeps what it has not looked into. */
#define MOST_SPLITS 7

typedef struct {
    guint start, end;
} Range;

typedef struct {
    const Oracle *oracle;
    guint count;
    gboolean *kept; /* the smallest set seen to show the effect */
    guint splits;
} Search;

static void mark(Search *search, Range range, gboolean kept)
{
    for (guint i = range.start; i < range.end; i++)
        search->kept[i] = kept;
}

/* What is kept, but of `range` only `part`. */
static GArray *set_with(const Search *search, Range range, Range part)
{
    GArray *set = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < search->count; i++)
        if (i >= range.start && i < range.end ? i >= part.start && i < part.end : search->kept[i])
            g_array_append_val(set, i);
    return set;
}

static gboolean is_enough(const Search *search, Range range, Range part)
{
    g_autoptr(GArray) set = set_with(search, range, part);
    return search->oracle->first_hit(search->oracle->data, &set, 1) == 0;
}

static Range keep_only(Search *search, Range range, Range part)
{
    mark(search, range, FALSE);
    mark(search, part, TRUE);
    return part;
}

static guint middle_of(Range range)
{
    return range.start + (range.end - range.start) / 2;
}

/* Bets that the range holds just one needed item, which takes one try for each halving. */
static Range guess_single(Search *search, Range range)
{
    Range part = range;
    while (part.end - part.start > 1) {
        Range later = {middle_of(part), part.end};
        if (is_enough(search, range, later))
            part = range = keep_only(search, range, later);
        else
            part.end = later.start;
    }
    return part.end != range.end && is_enough(search, range, part) ? keep_only(search, range, part)
                                                                   : range;
}

static void narrow(Search *search, Range range)
{
    while (range.end - range.start > 1) {
        /* The later half first: the nearer a polluter is, the fewer cleaners can come between. */
        Range halves[] = {{middle_of(range), range.end}, {range.start, middle_of(range)}};
        g_autoptr(GArray) later = set_with(search, range, halves[0]);
        g_autoptr(GArray) earlier = set_with(search, range, halves[1]);
        int hit = search->oracle->first_hit(search->oracle->data, (GArray *[]){later, earlier}, 2);
        if (hit >= 0) {
            range = keep_only(search, range, halves[hit]);
            continue;
        }
        g_autoptr(GArray) both = set_with(search, range, range);
        if (search->oracle->doubt(search->oracle->data, both))
            continue;
        for (guint i = 0; i < 2 && search->splits++ < 2 * MOST_SPLITS; i++)
            narrow(search, guess_single(search, halves[i]));
        return;
    }
}

GArray *minimise(guint count, const Oracle *oracle)
{
    g_autofree gboolean *kept = g_new(gboolean, count);
    Search search = {oracle, count, kept};
    Range all = {0, count};
    mark(&search, all, TRUE);
    narrow(&search, all);
    return set_with(&search, (Range){0}, (Range){0});
}
