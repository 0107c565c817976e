#pragma once

#include <glib.h>

/* A repository's CODEOWNERS, as GitHub and GitLab read it. Without one, nobody owns anything. */
typedef struct Owners Owners;

Owners *owners_load(const char *root);
void owners_free(Owners *owners);

/* The owners of a path from the root, separated by spaces, or NULL. */
char *owners_of(const Owners *owners, const char *path);
