/* Unity itself, with each RUN_TEST passing through the judge. */

#include "channel.h"

static char judge_said[JUDGE_LONGEST_FIELD];
static size_t judge_said_length;

static void judge_hear(int letter) {
    if (judge_said_length + 1 < sizeof judge_said) judge_said[judge_said_length++] = (char)letter;
}

#undef UNITY_OUTPUT_COLOR
#include "framework.h"
#undef UNITY_OUTPUT_CHAR
#define UNITY_OUTPUT_CHAR(letter) judge_hear(letter)
#define UnityDefaultTestRun judge_run_in_unity
#include "implementation.h"
#undef UnityDefaultTestRun

/* Older versions have these themselves. */
#if !defined(UNITY_WEAK_ATTRIBUTE) && !defined(UNITY_WEAK_PRAGMA)
__attribute__((weak)) void setUp(void) {}
__attribute__((weak)) void tearDown(void) {}
#endif

void UnityDefaultTestRun(UnityTestFunction test, const char *title, const int line) {
    const char *name = judge_name(title, 0);
    if (judge_is_listing()) judge_list(name, 0, 0);
    if (!judge_wants(name)) return;

    UNITY_COUNTER_TYPE failures = Unity.TestFailures, ignores = Unity.TestIgnores;
    judge_said_length = 0;
    judge_say("start", name);
    judge_run_in_unity(test, title, line);
    judge_said[judge_said_length] = '\0';
    const char *unfailed = Unity.TestIgnores == ignores ? "passed" : "skipped";
    judge_end(name, Unity.TestFailures == failures ? unfailed : "failed", judge_said);
}

void judge_enter(void) { judge_say("loaded", NULL); }

void judge_leave(int status) {
    (void)status;
    judge_finish();
}
