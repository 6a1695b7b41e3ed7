/* The driver's end of its socket to the judge. This is both C and C++.

   An exercise may define `read`, `write`, `open` or the functions of <string.h>, and the linker then
   prefers those. So none of them is called here. */

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

/* A message is kept well within the longest line that the judge reads. */
enum { JUDGE_LOWEST_DESCRIPTOR = 60, JUDGE_LONGEST_FIELD = 4000 };

struct judge_line {
    const char *key;
    const char *value;
    int is_listed;
};

static struct judge_line *judge_plan;
static size_t judge_plan_length;
static int judge_socket;
static pid_t judge_process;

static int judge_same(const char *one, const char *other) {
    while (*one && *one == *other) one++, other++;
    return *one == *other;
}

static ssize_t judge_transfer(ssize_t (*call)(int, const struct iovec *, int), int descriptor,
                              char *bytes, size_t length) {
    struct iovec piece = {bytes, length};
    ssize_t count;
    while ((count = call(descriptor, &piece, 1)) < 0 && errno == EINTR) continue;
    return count;
}

/* With no `value`, any line with that key. */
static struct judge_line *judge_find(const char *key, const char *value) {
    for (size_t at = 0; at < judge_plan_length; at++) {
        struct judge_line *line = &judge_plan[at];
        if (judge_same(line->key, key) && (!value || judge_same(line->value, value))) return line;
    }
    return NULL;
}

static int judge_is_listing(void) { return judge_find("action", "list") != NULL; }
static int judge_wants(const char *name) { return judge_find("test", name) != NULL; }

static const char *judge_file_name(const char *path) {
    const char *name = path;
    for (; *path; path++) name = *path == '/' ? path + 1 : name;
    return name;
}

/* A test in any other file must not take the name of one of the teacher's. */
static int judge_is_teachers(const char *path) {
    for (size_t at = 0; at < judge_plan_length; at++) {
        struct judge_line *line = &judge_plan[at];
        if (!judge_same(line->key, "teacher")) continue;
        if (judge_same(judge_file_name(line->value), judge_file_name(path))) return 1;
    }
    return 0;
}

static char *judge_add_field(char *end, const char *key, const char *value) {
    if (!value) return end;
    end += sprintf(end, "\t%s=", key);
    for (size_t at = 0; value[at] && at < JUDGE_LONGEST_FIELD; at++) {
        char letter = value[at];
        if (letter == '\\' || letter == '\t' || letter == '\n') *end++ = '\\';
        *end++ = letter == '\t' ? 't' : letter == '\n' ? 'n' : letter;
    }
    return end;
}

/* Returns once the judge has read its clocks. */
static void judge_send(const char *kind, const char *name, const char *key, const char *value,
                       const char *message) {
    static char line[5 * JUDGE_LONGEST_FIELD];
    if (getpid() != judge_process) _exit(0);
    fflush(stdout);
    char *end = line + sprintf(line, "%s\t%s", judge_find("secret", NULL)->value, kind);
    end = judge_add_field(end, "name", name);
    end = judge_add_field(end, key, value);
    end = judge_add_field(end, "message", message);
    *end++ = '\n';
    for (char *next = line; next < end;) {
        ssize_t count = judge_transfer(writev, judge_socket, next, end - next);
        if (count < 0) _exit(1);
        next += count;
    }
    judge_transfer(readv, judge_socket, line, 1);
}

static void judge_say(const char *kind, const char *name) { judge_send(kind, name, NULL, NULL, NULL); }

static void judge_end(const char *name, const char *outcome, const char *message) {
    judge_send("end", name, "outcome", outcome, message);
}

/* The plan names the tests that only their source shows to be skipped. */
static void judge_list(const char *name, int is_skipped, int is_expected_to_fail) {
    struct judge_line *marked = judge_find("skipped", name);
    if (marked) marked->is_listed = 1;
    is_skipped = (is_skipped || marked) && !judge_find("run_skipped", NULL);
    const char *why = is_skipped ? "skipped" : is_expected_to_fail ? "expected" : NULL;
    judge_send("listed", name, "left_out", why, NULL);
}

static void judge_finish(void) {
    for (size_t at = 0; at < judge_plan_length && judge_is_listing(); at++) {
        struct judge_line *line = &judge_plan[at];
        if (judge_same(line->key, "skipped") && !line->is_listed) judge_list(line->value, 1, 0);
    }
    judge_say("done", NULL);
    _exit(0);
}

/* Tests with one name are numbered from the second, and cases from the first. */
static const char *judge_name(const char *title, int is_case) {
    static struct judge_title { char *text; int uses; struct judge_title *next; } *titles;
    struct judge_title *known = titles;
    while (known && !judge_same(known->text, title)) known = known->next;
    if (!known) {
        known = (struct judge_title *)calloc(1, sizeof *known);
        if (asprintf(&known->text, "%s", title) < 0) abort();
        known->next = titles;
        titles = known;
    }
    if (++known->uses == 1 && !is_case) return known->text;
    char *name;
    if (asprintf(&name, "%s[%d]", title, known->uses) < 0) abort();
    return name;
}

static void judge_parse_plan(char *text) {
    size_t lines = 0;
    for (char *at = text; *at; at++) lines += *at == '\n';
    judge_plan = (struct judge_line *)calloc(lines, sizeof *judge_plan);
    for (char *from = text; *from != '\n'; from++) {
        struct judge_line *line = &judge_plan[judge_plan_length++];
        line->key = from;
        while (*from != '\t') from++;
        *from++ = '\0';
        char *to = from;
        line->value = from;
        for (; *from != '\n'; from++) {
            int is_escaped = *from == '\\';
            from += is_escaped;
            *to++ = is_escaped && *from == 't' ? '\t' : is_escaped && *from == 'n' ? '\n' : *from;
        }
        *to = '\0';
    }
}

/* It runs before the constructors of any other file. A copy of the program that a test starts, as a
   death test may, finds no plan. */
__attribute__((constructor(101))) static void judge_connect(void) {
    enum { CHUNK = 1 << 16 };
    char *text = NULL;
    size_t length = 0;
    while (length < 2 || text[length - 1] != '\n' || text[length - 2] != '\n') {
        text = (char *)realloc(text, length + CHUNK + 1);
        ssize_t count = judge_transfer(readv, 0, text + length, CHUNK);
        if (count <= 0) return;
        length += count;
    }
    text[length] = '\0';
    judge_parse_plan(text);
    judge_process = getpid();
    judge_socket = fcntl(0, F_DUPFD_CLOEXEC, JUDGE_LOWEST_DESCRIPTOR);
    if (!freopen("/dev/null", "r", stdin)) _exit(1);
    judge_say("ready", NULL);
}
