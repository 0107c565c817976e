#include "search/orders.h"

#include "model/condition.h"

typedef struct {
    TestIndex test;
    const char *rest; /* of its id, below the group being arranged */
} Entry;

typedef struct {
    guint row;
    gboolean mirrored;
    guint32 seed;
    GArray *out;
} Design;

/* Cuts the next group's name off the entry. Parameters belong to the last name, whatever is in
 * them. */
static char *take_group(Entry *entry, gboolean *in_path)
{
    const char *start = entry->rest;
    const char *at = start;
    for (; *at && (*in_path || (*at != '[' && *at != '(')); at++) {
        gsize separator = g_str_has_prefix(at, "::") ? 2
                          : *in_path                 ? *at == '/'
                                                     : g_str_has_prefix(at, " > ") * 3;
        if (separator) {
            entry->rest = at + separator;
            *in_path &= *at == '/';
            return g_strndup(start, at - start + separator);
        }
    }
    entry->rest = "";
    return g_strdup(start);
}

/* Williams's construction: row r is r, r+1, r-1, r+2, r-2... An odd count gets one empty seat. */
static guint seat_in_row(guint position, guint row, guint seats)
{
    guint step = (position + 1) / 2;
    return (row + (position % 2 ? step : seats - step)) % seats;
}

typedef struct {
    GArray *entries;
    gboolean in_path;
} Group;

static void arrange(const Design *design, const Group *parent, guint32 seed)
{
    if (parent->entries->len == 1 || !*g_array_index(parent->entries, Entry, 0).rest) {
        for (guint i = 0; i < parent->entries->len; i++)
            g_array_append_val(design->out, g_array_index(parent->entries, Entry, i).test);
        return;
    }
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(Group));
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < parent->entries->len; i++) {
        Entry entry = g_array_index(parent->entries, Entry, i);
        Group group = {.in_path = parent->in_path};
        g_autofree char *name = take_group(&entry, &group.in_path);
        group.entries = g_hash_table_lookup(known, name);
        if (!group.entries) {
            group.entries = g_array_new(FALSE, FALSE, sizeof(Entry));
            g_hash_table_insert(known, g_steal_pointer(&name), group.entries);
            g_array_append_val(groups, group);
        }
        g_array_append_val(group.entries, entry);
    }

    /* Every row seats the groups alike, or the rows would not make up one square. */
    Group *seated = (Group *)groups->data;
    for (guint i = groups->len; i > 1; i--) {
        guint other = seed_derive(seed, i) % i;
        Group moved = seated[i - 1];
        seated[i - 1] = seated[other];
        seated[other] = moved;
    }
    guint seats = groups->len + groups->len % 2;
    for (guint position = 0; position < seats; position++) {
        guint seat =
            seat_in_row(design->mirrored ? seats - 1 - position : position, design->row, seats);
        if (seat == groups->len)
            continue;
        arrange(design, &seated[seat], seed_derive(~seed, seat + 1));
        g_array_unref(seated[seat].entries);
    }
}

GArray *order_design(TestTable *table, const GArray *tests, guint index, guint32 seed)
{
    GArray *order = g_array_sized_new(FALSE, FALSE, sizeof(TestIndex), tests->len);
    if (index == 0 || tests->len == 0) {
        for (guint i = tests->len; i-- > 0;)
            g_array_append_val(order, g_array_index(tests, TestIndex, i));
        return order;
    }
    g_autoptr(GArray) entries = g_array_sized_new(FALSE, FALSE, sizeof(Entry), tests->len);
    for (guint i = 0; i < tests->len; i++) {
        TestIndex test = g_array_index(tests, TestIndex, i);
        Entry entry = {test, test_table_id(table, test)};
        g_array_append_val(entries, entry);
    }
    /* The second half of the square is the first half mirrored. */
    arrange(&(Design){(index - 1) / 2, index % 2 == 0, seed, order}, &(Group){entries, TRUE}, seed);
    return order;
}
