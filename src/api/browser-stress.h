#pragma once

#include "browser/check.h"
#include "browser/driver.h"

/* Hunts through the tests under varied conditions, and fills in the check's diagnoses. */
void browser_stress(Driver *driver, FlakyCheck *check, const CheckOptions *options);
