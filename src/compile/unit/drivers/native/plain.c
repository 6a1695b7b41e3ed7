/* For a test program with no framework. What the teacher's file prints comes here, and each line such
   as `file:12:name:PASS` is a test. A program that prints none is the one test `main`. */

#include <stdarg.h>

#include "channel.h"

static char judge_printed[JUDGE_LONGEST_FIELD];
static size_t judge_printed_length;
/* A test is named only once it is over, so the plan's next one is taken to be running. */
static const char *judge_running;

static void judge_start_next(void) {
    static size_t next;
    while (next < judge_plan_length && !judge_same(judge_plan[next].key, "test")) next++;
    judge_running = next < judge_plan_length ? judge_plan[next++].value : NULL;
    if (judge_running) judge_say("start", judge_running);
}

static void judge_read_line(const char *line) {
    char title[256], verdict[8];
    if (sscanf(line, "%*[^:]:%*d:%255[^:]:%7[A-Z]", title, verdict) != 2) return;
    int has_passed = judge_same(verdict, "PASS"), is_ignored = judge_same(verdict, "IGNORE");
    if (!has_passed && !is_ignored && !judge_same(verdict, "FAIL")) return;
    const char *name = judge_name(title, 0);
    if (judge_is_listing()) judge_list(name, is_ignored, 0);
    while (judge_running && judge_wants(name)) {
        int is_running = judge_same(name, judge_running);
        const char *outcome = has_passed ? "passed" : is_ignored ? "skipped" : "failed";
        judge_find("test", judge_running)->key = "ended";
        judge_end(judge_running, is_running ? outcome : "failed",
                  is_running ? line : "the test program did not report this test");
        judge_start_next();
    }
}

static int judge_print(FILE *stream, const char *format, va_list values) {
    char *text;
    int length = vasprintf(&text, format, values);
    if (length < 0) return length;
    fwrite(text, 1, length, stream);
    for (int at = 0; at < length && (stream == stdout || stream == stderr); at++) {
        if (text[at] == '\n') {
            judge_printed[judge_printed_length] = '\0';
            judge_printed_length = 0;
            judge_read_line(judge_printed);
        } else if (judge_printed_length + 1 < sizeof judge_printed) {
            judge_printed[judge_printed_length++] = text[at];
        }
    }
    free(text);
    return length;
}

int judge_fprintf(FILE *stream, const char *format, ...) {
    va_list values;
    va_start(values, format);
    int length = judge_print(stream, format, values);
    va_end(values);
    return length;
}

int judge_printf(const char *format, ...) {
    va_list values;
    va_start(values, format);
    int length = judge_print(stdout, format, values);
    va_end(values);
    return length;
}

int judge_puts(const char *text) { return judge_printf("%s\n", text); }
int judge_fputs(const char *text, FILE *stream) { return judge_fprintf(stream, "%s", text); }
int judge_putchar(int letter) { return judge_printf("%c", letter), letter; }

void judge_enter(void) {
    judge_say("loaded", NULL);
    judge_start_next();
}

void judge_leave(int status) {
    int is_one_test = judge_find("whole", NULL) != NULL;
    if (is_one_test && judge_is_listing()) judge_list("main", 0, 0);
    for (; judge_running; judge_start_next()) {
        const char *why = is_one_test ? "the test program reported a failure"
                                      : "the test program did not report this test";
        judge_end(judge_running, is_one_test && status == 0 ? "passed" : "failed", why);
    }
    judge_finish();
}
