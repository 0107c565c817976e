#pragma once

#include "source/language.h"

/* A tree takes some thirty times the memory of its text. */
#define SOURCE_SIZE_LIMIT ((gsize)2 << 20)
/* Of this thread's processor time, so that a busy machine refuses no more than an idle one. */
#define SOURCE_PARSE_SECONDS 3

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TSTree, ts_tree_delete)

/* The bytes of a regular file as they are, then a zero byte. Refuses one over the size limit. */
char *source_read(const char *path, gsize *length, GError **error);

/* Parses UTF-8, on any thread. Syntax errors are nodes in the tree: ask ts_node_has_error(). Fails
 * for binary data and past either limit, with a message that does not name the file. */
TSTree *source_parse(const Language *language, const char *text, gsize length, GError **error);
