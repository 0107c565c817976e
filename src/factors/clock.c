/* The date and the time of day. A value is a local time, "2028-02-29T23:59", or half an hour before
 * that year's change in the trial's time zone, "2028-dst-start" or "2028-dst-end". */

#include "factors/factor.h"
#include "factors/preload.h"
#include "preload-interface.h"
#include "system/error.h"

#include <stdio.h>

#define HOUR 3600
#define DAY (24 * HOUR)
/* The library tells dates from monotonic times by their size. */
#define FIRST_YEAR 1981
#define LAST_YEAR 2200

typedef enum {
    FIRST_DAY,
    MIDDLE_WEDNESDAY,
    MIDDLE_SATURDAY,
    MIDDLE_SUNDAY,
    LAST_DAY,
    LAST_DAY_ON_WEEKEND,
    LEAP_DAY,
    DST_START,
    DST_END,
} DayRule;

typedef struct {
    GDateMonth month; /* G_DATE_BAD_MONTH: any */
    DayRule rule;
    const char *time;
} Moment;

/* Each month, each edge of a day and both halves of the day. Whether a change of daylight saving
 * matters depends on the run's time zone, so those come twice. */
static const Moment moments[] = {
    {G_DATE_DECEMBER, LAST_DAY, "23:59"},
    {G_DATE_MARCH, FIRST_DAY, "00:00"},
    {G_DATE_FEBRUARY, LEAP_DAY, "12:00"},
    {G_DATE_MARCH, DST_START},
    {G_DATE_BAD_MONTH, LAST_DAY_ON_WEEKEND, "23:59"},
    {G_DATE_JANUARY, FIRST_DAY, "00:00"},
    {G_DATE_OCTOBER, DST_END},
    {G_DATE_JULY, MIDDLE_SUNDAY, "09:05"},
    {G_DATE_MAY, LAST_DAY, "18:30"},
    {G_DATE_AUGUST, MIDDLE_SATURDAY, "03:10"},
    {G_DATE_MARCH, DST_START},
    {G_DATE_JANUARY, LAST_DAY, "13:00"},
    {G_DATE_NOVEMBER, MIDDLE_WEDNESDAY, "11:11"},
    {G_DATE_OCTOBER, DST_END},
    {G_DATE_APRIL, LAST_DAY, "23:30"},
    {G_DATE_JUNE, FIRST_DAY, "06:00"},
    {G_DATE_SEPTEMBER, MIDDLE_SUNDAY, "00:30"},
    {G_DATE_OCTOBER, LAST_DAY, "21:45"},
    {G_DATE_MARCH, LAST_DAY, "15:00"},
    {G_DATE_FEBRUARY, LAST_DAY, "23:59"},
};

static gboolean is_on_day(const GDate *date, DayRule rule)
{
    GDateWeekday weekday = g_date_get_weekday(date);
    gboolean is_middle = g_date_get_day(date) >= 14 && g_date_get_day(date) <= 20;
    switch (rule) {
    case MIDDLE_WEDNESDAY:
        return is_middle && weekday == G_DATE_WEDNESDAY;
    case MIDDLE_SATURDAY:
        return is_middle && weekday == G_DATE_SATURDAY;
    case MIDDLE_SUNDAY:
        return is_middle && weekday == G_DATE_SUNDAY;
    case LAST_DAY:
        return g_date_is_last_of_month(date);
    case LAST_DAY_ON_WEEKEND:
        return g_date_is_last_of_month(date) && weekday >= G_DATE_SATURDAY;
    case LEAP_DAY:
        return g_date_get_day(date) == 29;
    default:
        return g_date_is_first_of_month(date);
    }
}

static char *format_moment(const GDate *date, const char *time)
{
    return g_strdup_printf("%d-%02d-%02dT%s", g_date_get_year(date), g_date_get_month(date),
                           g_date_get_day(date), time);
}

static char *next_moment(GDate date, const Moment *moment)
{
    while ((moment->month && g_date_get_month(&date) != moment->month) ||
           !is_on_day(&date, moment->rule))
        g_date_add_days(&date, 1);
    if (moment->time)
        return format_moment(&date, moment->time);
    return g_strdup_printf("%d-dst-%s", g_date_get_year(&date),
                           moment->rule == DST_START ? "start" : "end");
}

/* The clock only goes forward, since in the past every file would come from the future. */
static gboolean open_clock(const FactorContext *context, gpointer *state, GError **error)
{
    /* A database's now() or a site's certificate would disagree with the tests' clock. */
    if (!preload_check_services(context, "keeps the real time", error))
        return FALSE;
    GDate *earliest = *state = g_date_new();
    g_date_set_time_t(earliest, time(NULL) + 3 * DAY);
    return TRUE;
}

static void close_clock(gpointer state)
{
    g_date_free(state);
}

static char *pick_moment(gpointer state, guint index, guint32 seed)
{
    GDate date = *(GDate *)state;
    if (index < G_N_ELEMENTS(moments))
        return next_moment(date, &moments[index]);
    g_date_add_days(&date, seed % 365);
    g_autofree char *time = g_strdup_printf("%02u:%02u", seed / 365 % 24, seed / 8760 % 60);
    return format_moment(&date, time);
}

static char *present_moment(gpointer state)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    (void)state;
    return g_date_time_format(now, "%Y-%m-%dT%H:%M");
}

/* Returns the year, or 0 if the value is not of this form. */
static int parse_change(const char *value, gboolean *starts)
{
    if (!g_regex_match_simple("^[0-9]{4}-dst-(start|end)\\z", value, 0, 0))
        return 0;
    *starts = g_str_has_suffix(value, "start");
    return (int)g_ascii_strtoll(value, NULL, 10);
}

/* Takes "2028-02-29", which means noon, and "2028-02-29T23:59" with or without seconds. */
static GDateTime *parse_local_time(const char *value, GTimeZone *zone)
{
    if (!g_regex_match_simple("^\\d{4}-\\d\\d-\\d\\d([T ]\\d\\d:\\d\\d(:\\d\\d)?)?\\z", value, 0,
                              0))
        return NULL;
    char whole[] = "0000-00-00T12:00:00";
    memcpy(whole, value, strlen(value)); /* NOLINT(bugprone-not-null-terminated-result) */
    return g_date_time_new_from_iso8601(whole, zone);
}

static gint32 offset_at(GTimeZone *zone, gint64 time)
{
    return g_time_zone_get_offset(zone,
                                  g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, time));
}

/* A zone that has no such change gets the first of the month in which others have theirs. */
static GDateTime *before_change(int year, gboolean starts, GTimeZone *zone)
{
    const int step = HOUR / 2;
    g_autoptr(GDateTime) new_year = g_date_time_new(zone, year, 1, 1, 0, 0, 0);
    if (!new_year)
        return NULL;
    gint64 first = g_date_time_to_unix(new_year);
    for (gint64 time = first; time < first + 365 * DAY; time += step) {
        gint32 jump = offset_at(zone, time + step) - offset_at(zone, time);
        if (starts ? jump > 0 : jump < 0)
            return g_date_time_add_seconds(new_year, (double)(time - first));
    }
    return g_date_time_new(zone, year, starts ? G_DATE_MARCH : G_DATE_OCTOBER, 1, 1, 30, 0);
}

static GDateTime *resolve(const char *value, GTimeZone *zone)
{
    gboolean starts = FALSE;
    int year = parse_change(value, &starts);
    return year ? before_change(year, starts, zone) : parse_local_time(value, zone);
}

/* An ordinary day of the same month, then the same day at an ordinary hour. */
static GStrv plainer_moments(gpointer state, const char *value)
{
    g_autoptr(GStrvBuilder) plainer = g_strv_builder_new();
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) moment = resolve(value, utc);
    (void)state;
    if (!moment)
        return g_strv_builder_end(plainer);

    GDate date = {0};
    g_date_set_dmy(&date, 1, g_date_time_get_month(moment), g_date_time_get_year(moment));
    g_autofree char *ordinary = next_moment(date, &(Moment){0, MIDDLE_WEDNESDAY, "12:00"});
    g_autofree char *noon = g_date_time_format(moment, "%Y-%m-%dT12:00");
    if (!g_str_equal(value, ordinary))
        g_strv_builder_add(plainer, ordinary);
    if (!g_str_equal(value, noon) && !g_str_equal(noon, ordinary) && !strstr(value, "dst"))
        g_strv_builder_add(plainer, noon);
    return g_strv_builder_end(plainer);
}

static GTimeZone *zone_of(const Launch *launch)
{
    const char *name = g_environ_getenv(launch->env, "TZ");
    GTimeZone *zone = name ? g_time_zone_new_identifier(name + (*name == ':')) : NULL;
    return zone ? zone : name ? g_time_zone_new_utc() : g_time_zone_new_local();
}

static gboolean apply_clock(gpointer state, const char *value, guint32 seed, Launch *launch,
                            GError **error)
{
    g_autoptr(GTimeZone) zone = zone_of(launch);
    g_autoptr(GDateTime) moment = resolve(value, zone);
    (void)state, (void)seed;
    int year = moment ? g_date_time_get_year(moment) : 0;
    if (year < FIRST_YEAR || year > LAST_YEAR)
        return fail_usage(error,
                          "'%s' is not a moment from %d to %d; give a local time such as "
                          "2028-02-29T23:59, or 2028-dst-start or 2028-dst-end",
                          value, FIRST_YEAR, LAST_YEAR);
    gint64 now = g_get_real_time() / G_USEC_PER_SEC;
    /* The kernel stamps files from a clock that lags a little. */
    g_autofree char *setting = g_strdup_printf("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT,
                                               g_date_time_to_unix(moment) - now, now - 1);
    launch_setenv(launch, PRELOAD_CLOCK, setting);
    /* Node would otherwise read file times through io_uring, where no hook sees them. */
    launch_setenv(launch, "UV_USE_IO_URING", "0");
    return TRUE;
}

static char *describe_moment(gpointer state, const char *value)
{
    static const char *const weekdays[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                           "Friday", "Saturday", "Sunday"};
    gboolean starts = FALSE;
    int year = parse_change(value, &starts);
    (void)state;
    if (year)
        return g_strdup_printf("half an hour before the clocks go %s in %d",
                               starts ? "forward" : "back", year);
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) moment = parse_local_time(value, utc);
    if (!moment)
        return g_strdup_printf("at %s", value);
    g_autofree char *text = g_date_time_format(moment, "%Y-%m-%d at %H:%M");
    return g_strdup_printf("on %s %s", weekdays[g_date_time_get_day_of_week(moment) - 1], text);
}

const Factor clock_factor = {
    .name = "clock",
    .verdict = VERDICT_CLOCK,
    .needs_preload = TRUE,
    .open = open_clock,
    .close = close_clock,
    .pick = pick_moment,
    .current = present_moment,
    .gentler = plainer_moments,
    .apply = apply_clock,
    .describe = describe_moment,
};
