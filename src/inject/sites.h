#pragma once

#include "inject/plan.h"
#include "source/language.h"

typedef enum {
    SITE_AWAIT, /* the operand of an await */
    SITE_KEPT,  /* a call whose promise is kept in a constant, and awaited later */
    SITE_PAUSE, /* the gap before a statement */
} SiteKind;

/* A place where a delay can go. */
typedef struct {
    SiteKind kind;
    DelayMode mode; /* the mildest that has it */
    guint32 start;  /* bytes; a pause has no length */
    guint32 end;
    guint32 line; /* from 1 */
    guint32 id;   /* the same for as long as the file's name and the site's text are */
} DelaySite;

/* One source file, parsed once for all seeds. */
typedef struct {
    char *path; /* from the project's root */
    const Language *language;
    char *text;
    gsize length;
    gboolean is_module;   /* whether JavaScript may await at the top level */
    GArray *sites;        /* of DelaySite, in no order */
    guint32 first_import; /* where Python's first ordinary import ends, or 0 */
} SourceFile;

gboolean sites_exist_in(const Language *language);

/* Whether the text could hold a site of this mode. It is far quicker than parsing. */
gboolean sites_are_likely(const SourceFile *file, DelayMode mode);

/* Fills in `sites` and `first_import`. The error does not name the file. */
gboolean sites_find(SourceFile *file, DelayMode mode, GError **error);
