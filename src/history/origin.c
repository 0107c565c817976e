#include "history/origin.h"

#include "source/language.h"
#include "system/git.h"

/* For GitHub, GitLab, CircleCI, Buildkite, Azure, Bitbucket, Travis, TeamCity and Jenkins. A pull
 * request's own branch comes before the name that CI gives to its merge. */
static const char *const commit_variables[] = {"JOSTLE_COMMIT",
                                               "GITHUB_SHA",
                                               "CI_COMMIT_SHA",
                                               "CIRCLE_SHA1",
                                               "BUILDKITE_COMMIT",
                                               "BUILD_SOURCEVERSION",
                                               "BITBUCKET_COMMIT",
                                               "TRAVIS_COMMIT",
                                               "BUILD_VCS_NUMBER",
                                               "GIT_COMMIT",
                                               NULL};
static const char *const branch_variables[] = {"JOSTLE_BRANCH",
                                               "GITHUB_HEAD_REF",
                                               "GITHUB_REF_NAME",
                                               "CI_COMMIT_REF_NAME",
                                               "CIRCLE_BRANCH",
                                               "BUILDKITE_BRANCH",
                                               "SYSTEM_PULLREQUEST_SOURCEBRANCH",
                                               "BUILD_SOURCEBRANCH",
                                               "BITBUCKET_BRANCH",
                                               "TRAVIS_PULL_REQUEST_BRANCH",
                                               "TRAVIS_BRANCH",
                                               "BRANCH_NAME",
                                               "GIT_BRANCH",
                                               NULL};
static const char *const variant_variables[] = {"JOSTLE_VARIANT", "RUNNER_OS", "AGENT_OS",
                                                "TRAVIS_OS_NAME", NULL};

static const char *first_set(const char *const *names)
{
    for (; *names; names++) {
        const char *value = g_getenv(*names);
        /* Buildkite says HEAD for a build that was started by hand. */
        if (value && *value && !g_str_equal(value, "HEAD"))
            return value;
    }
    return NULL;
}

/* NULL if there is no git, or no repository. */
static char *chomped(char *answer)
{
    return answer ? g_strchomp(answer) : NULL;
}

static char *branch_from_ci(void)
{
    static const char *const prefixes[] = {"refs/heads/", "origin/"};
    const char *branch = first_set(branch_variables);
    for (gsize i = 0; branch && i < G_N_ELEMENTS(prefixes); i++)
        branch += g_str_has_prefix(branch, prefixes[i]) ? strlen(prefixes[i]) : 0;
    return g_strdup(branch);
}

char *origin_current_branch(const char *project)
{
    char *branch = branch_from_ci();
    return branch ? branch
                  : chomped(git_output(project, NULL, "symbolic-ref", "--short", "HEAD", NULL));
}

static void detect_with_git(const char *project, Origin *origin)
{
    g_autofree char *status =
        chomped(git_output(project, NULL, "-c", "core.quotePath=false", "status", "--porcelain=v2",
                           "--branch", "--no-ahead-behind", "-uall", NULL));
    g_auto(GStrv) lines = g_strsplit(status ? status : "", "\n", -1);
    gboolean changed = FALSE;
    for (char **line = lines; *line; line++) {
        const char *value = strrchr(*line, ' ') ? strrchr(*line, ' ') + 1 : "(";
        if (g_str_has_prefix(*line, "# branch.oid ") && *value != '(')
            origin->commit = g_strdup(value);
        else if (g_str_has_prefix(*line, "# branch.head ") && *value != '(' && !origin->branch)
            origin->branch = g_strdup(value);
        /* Of untracked files only source counts: the results themselves are often untracked. */
        changed |= **line == '?' ? language_of(*line) != NULL : **line != '#';
    }
    origin->code = changed ? NULL : g_strdup(origin->commit);
}

void origin_detect(const char *project, Origin *origin)
{
    origin->variant = g_strdup(first_set(variant_variables));
    origin->branch = branch_from_ci();
    origin->commit = g_strdup(first_set(commit_variables));
    origin->code = g_strdup(origin->commit);
    if (!origin->commit)
        detect_with_git(project, origin);
}

gint64 origin_commit_time(const char *project, const char *commit)
{
    g_autofree char *time = chomped(git_output(project, NULL, "log", "-1", "--format=%ct",
                                               "--end-of-options", commit, "--", NULL));
    return time ? g_ascii_strtoll(time, NULL, 10) : 0;
}
