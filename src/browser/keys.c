#include "browser/keys.h"

enum {
    ALT = 1,
    CONTROL = 2,
    META = 4,
    SHIFT = 8
};

static const struct {
    const char *code;
    const char *alias;
    int number;
    const char *text;
} named[] = {
    {"Enter", "return", 13, "\r"},
    {"Tab", NULL, 9},
    {"Escape", "esc", 27},
    {"Space", "spacebar", 32, " "},
    {"Backspace", NULL, 8},
    {"Delete", "del", 46},
    {"ArrowLeft", "left", 37},
    {"ArrowUp", "up", 38},
    {"ArrowRight", "right", 39},
    {"ArrowDown", "down", 40},
    {"PageUp", NULL, 33},
    {"PageDown", NULL, 34},
    {"End", NULL, 35},
    {"Home", NULL, 36},
    {"Insert", NULL, 45},
};

static const struct {
    const char *prefix;
    int bit;
} modifiers[] = {{"alt+", ALT},   {"ctrl+", CONTROL}, {"control+", CONTROL},
                 {"meta+", META}, {"cmd+", META},     {"shift+", SHIFT}};

static json_t *key_new(const char *key, const char *code, int number, const char *text)
{
    return json_pack("{ss ss ss si ss*}", "type", text ? "keyDown" : "rawKeyDown", "key", key,
                     "code", code, "windowsVirtualKeyCode", number, "text", text);
}

json_t *key_typing(gunichar character)
{
    char text[8] = {0};
    g_unichar_to_utf8(character, text);
    char upper = g_ascii_toupper(*text);
    if (upper == ' ')
        return key_new(text, "Space", upper, text);
    if (!g_ascii_isalnum(upper))
        return key_new(text, "", 0, text);
    g_autofree char *code = g_strdup_printf(g_ascii_isdigit(upper) ? "Digit%c" : "Key%c", upper);
    return key_new(text, code, upper, text);
}

static json_t *plain_key(const char *name, gboolean shifted)
{
    if (g_utf8_strlen(name, -1) == 1)
        return key_typing(shifted ? g_unichar_toupper(g_utf8_get_char(name))
                                  : g_utf8_get_char(name));
    for (gsize i = 0; i < G_N_ELEMENTS(named); i++)
        if (g_ascii_strcasecmp(name, named[i].code) == 0 || g_strcmp0(name, named[i].alias) == 0)
            return key_new(named[i].number == ' ' ? " " : named[i].code, named[i].code,
                           named[i].number, named[i].text);
    guint64 number = 0;
    if (*name != 'f' || !g_ascii_string_to_unsigned(name + 1, 10, 1, 12, &number, NULL))
        return NULL;
    g_autofree char *code = g_ascii_strup(name, -1);
    return key_new(code, code, 111 + (int)number, NULL);
}

static int take_modifier(const char **name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(modifiers); i++) {
        if (g_str_has_prefix(*name, modifiers[i].prefix)) {
            *name += strlen(modifiers[i].prefix);
            return modifiers[i].bit;
        }
    }
    return 0;
}

json_t *key_named(const char *name)
{
    g_autoptr(GString) squashed = g_string_ascii_down(g_string_new(name));
    g_string_replace(squashed, " ", "", 0);
    const char *rest = squashed->str;
    int held = 0;
    for (int bit; (bit = take_modifier(&rest));)
        held |= bit;
    json_t *key = plain_key(rest, held & SHIFT);
    if (!key)
        return NULL;
    json_object_set_new(key, "modifiers", json_integer(held));
    if (held & ~SHIFT)
        json_object_del(key, "text");
    return key;
}
