#pragma once

#include "model/evidence.h"

/* Fills in the commit, branch and variant from CI's variables, or else from git. `code` is the
 * commit, unless the working tree has changes. What cannot be told stays NULL. */
void origin_detect(const char *project, Origin *origin);

/* Only the branch, which is quicker. May be NULL. */
char *origin_current_branch(const char *project);

/* When a commit was made, in seconds since 1970, or 0 if git does not know. */
gint64 origin_commit_time(const char *project, const char *commit);
