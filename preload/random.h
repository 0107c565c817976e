#pragma once

#include "hook.h"

/* If randomness is seeded, overwrites `buffer` with this process's next bytes. */
void reseed_bytes(void *buffer, ssize_t length);

/* The same, if the bytes were read from one of the kernel's random devices. */
void reseed_bytes_from(int fd, void *buffer, ssize_t length);
