#pragma once

#include "cli/command.h"

char *help_overview(void);
char *help_for(const Command *command);
