#pragma once

#include "model/run.h"

/* The port, file or database that the test found taken when it failed in this run, or NULL. */
char *resource_in_conflict(const Run *run, TestIndex test);
