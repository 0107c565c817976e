#pragma once

#include <glib.h>

/* Changes to a user's own files, made so that they can always be undone.
 *
 * Each original is kept, as a hard link, in .jostle/journal/, and a list of them is written before
 * the first is touched. A file is swapped by one rename, and swapped back by another, so an
 * unedited file keeps its inode, and with that its links, owner and attributes, and restoring it
 * needs no disk space. From an edited file only the marks are removed. */
typedef struct Journal Journal;

typedef struct {
    guint files;        /* that had delays in them */
    GPtrArray *edited;  /* paths of those that were edited meanwhile; may be NULL */
    GPtrArray *missing; /* paths of those that were moved or deleted meanwhile; may be NULL */
} Restored;

/* Takes the project's lock and puts `replacements`, absolute path -> GBytes, in place. On failure,
 * and at Ctrl-C, it puts everything back. */
Journal *journal_begin(const char *project, GHashTable *replacements, GError **error);

/* Each of these frees the journal and the lock. The first restores the files. The second leaves
 * them changed until journal_restore(). */
gboolean journal_end(Journal *journal, GError **error);
gboolean journal_leave(Journal *journal, GError **error);

gboolean journal_exists(const char *project);
gboolean journal_restore(const char *project, Restored *restored, GError **error);

/* Undoes the work of a jostle that was killed, and counts the files in `files`. It passes over
 * delays that were left on purpose, and those of a jostle that is still running. */
gboolean journal_recover(const char *project, guint *files, GError **error);
