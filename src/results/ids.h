#pragma once

#include <glib.h>

/* A test has one id, whether it is seen live or read from a file:
 *
 *   pytest      tests/test_cart.py::TestCart::test_add[2]    its node id
 *   JavaScript  test/cart.test.js::cart > totals > adds
 *   Mocha       test/cart.test.js::cart totals > adds        its files join suites with spaces
 *   Playwright  e2e/cart.spec.js::cart > adds [chromium]     if the project has a name
 *   Go          example.com/shop/cart::TestAdd/two
 *   .NET        Shop.CartTests::Adds(count: 2)
 *   Java        shop.CartTest::adds
 *   RSpec       spec/cart_spec.rb::cart adds
 *
 * Where titles may repeat, the second test of a title gets " #2", and so on. */

/* A runner's path, with forward slashes and relative to the current folder. A path from another
 * machine loses as much of its front as it takes to name a file here. */
char *test_id_relative(const char *path);

/* Each of these appends to `id`. */

/* From JUnit's "tests.test_cart.TestCart". `file` may be NULL. */
void test_id_append_pytest_class(GString *id, const char *classname, const char *file);

/* `display` is the name that the runner shows. Either of the others may be NULL. */
void test_id_append_dotnet(GString *id, const char *class_name, const char *method,
                           const char *display);

/* A Playwright project or another variant, unless it is NULL or empty. */
void test_id_append_variant(GString *id, const char *variant);

/* For the `occurrence`th test of one title, counting from 1. */
void test_id_append_occurrence(GString *id, guint occurrence);
