#include "report/style.h"

#include <unistd.h>

const Style *style_for(int fd)
{
    static const Style plain = {"", "", "", "", "", "", ""};
    static const Style coloured = {"\033[1m",  "\033[2m",  "\033[31m", "\033[32m",
                                   "\033[33m", "\033[36m", "\033[0m"};
    const char *no_colour = g_getenv("NO_COLOR");
    gboolean refused = (no_colour && *no_colour) || g_strcmp0(g_getenv("TERM"), "dumb") == 0;
    return !refused && isatty(fd) ? &coloured : &plain;
}
