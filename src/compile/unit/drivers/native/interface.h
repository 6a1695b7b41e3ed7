/* What the judge's copy of a test file calls in its driver. */

#include <assert.h>
#include <stdio.h>

#ifdef __cplusplus
int judge_run_all_tests();

namespace judge {
int run_catch();
/* In place of Catch::Session, which only the driver has. */
struct Session {
    int applyCommandLine(int, const char *const *) { return 0; }
    int run(int = 0, const char *const * = 0) { return run_catch(); }
};
}

extern "C" {
#endif

void judge_enter(void);
void judge_leave(int status) __attribute__((noreturn));
int judge_printf(const char *format, ...);
int judge_fprintf(FILE *stream, const char *format, ...);
int judge_puts(const char *text);
int judge_fputs(const char *text, FILE *stream);
int judge_putchar(int letter);

#ifdef __cplusplus
}
#endif
