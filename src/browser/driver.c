#include "browser/driver.h"

#include "system/error.h"
#include "system/interrupt.h"

struct Driver {
    const char *program;
    gboolean headless;
    GMutex lock;
    Chromium *chromium;
    /* Making a context is most of a short test's cost, so the next one is made during this one. */
    GThread *opener;
};

Driver *driver_new(const char *program, gboolean headless, GError **error)
{
    Chromium *chromium = chromium_start(program, headless, error);
    if (!chromium)
        return NULL;
    Driver *driver = g_new(Driver, 1);
    *driver = (Driver){.program = program, .headless = headless, .chromium = chromium};
    g_mutex_init(&driver->lock);
    return driver;
}

void driver_free(Driver *driver)
{
    Page *spare = driver->opener ? g_thread_join(driver->opener) : NULL;
    g_clear_pointer(&spare, page_close);
    g_clear_pointer(&driver->chromium, chromium_unref);
    g_mutex_clear(&driver->lock);
    g_free(driver);
}

static gpointer open_spare(gpointer data)
{
    g_autoptr(Chromium) chromium = data;
    return page_open(chromium, NULL);
}

static Page *open_in_new_browser(Driver *driver, GError **error)
{
    if (interrupt_signal()) {
        fail_unusable(error, "interrupted");
        return NULL;
    }
    g_clear_pointer(&driver->chromium, chromium_unref);
    driver->chromium = chromium_start(driver->program, driver->headless, error);
    g_autoptr(GError) why = NULL;
    Page *page = driver->chromium ? page_open(driver->chromium, &why) : NULL;
    if (why)
        fail_unusable(error, "cannot open a page: %s", why->message);
    return page;
}

static Page *take_page(Driver *driver, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&driver->lock);
    Page *page = driver->opener ? g_thread_join(g_steal_pointer(&driver->opener)) : NULL;
    if (page && !page_is_alive(page))
        g_clear_pointer(&page, page_close);
    if (!page && driver->chromium)
        page = page_open(driver->chromium, NULL);
    if (!page)
        page = open_in_new_browser(driver, error);
    /* A spare window would cover the one that the user wants to watch. */
    if (page && driver->headless)
        driver->opener = g_thread_new("opener", open_spare, chromium_ref(driver->chromium));
    return page;
}

Play *driver_play(Driver *driver, const BrowserTest *test, const PlayPlan *plan, GError **error)
{
    g_autoptr(Page) page = take_page(driver, error);
    return page ? play_test(page, test, plan) : NULL;
}
