#pragma once

/* What each runner needs on the machine or in the project. */
typedef struct {
    const char *runner;
    const char *program;    /* looked for on PATH; may be NULL */
    const char *in_project; /* a file that does as well; may be NULL */
    const char *how_to_get;
} Toolchain;

/* Ends with a NULL runner. */
extern const Toolchain toolchains[];
