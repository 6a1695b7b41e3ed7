// Catch2, in version 2 or 3, running one test case at a time.

#include "channel.h"

#define CATCH_CONFIG_RUNNER
#define CATCH_CONFIG_NO_POSIX_SIGNALS
#define CATCH_AMALGAMATED_CUSTOM_MAIN
#include "framework.h"
#include "implementation.h"

#include <sstream>

namespace judge {

static std::ostringstream failures;
static bool has_thrown;

static void note(const Catch::AssertionStats &stats) {
    const Catch::AssertionResult &result = stats.assertionResult;
    if (result.isOk()) return;
    bool is_exception = result.getResultType() == Catch::ResultWas::ThrewException;
    has_thrown = has_thrown || is_exception;
    failures << result.getSourceInfo() << ": " << result.getExpressionInMacro() << '\n';
    if (result.hasExpandedExpression()) failures << "  with " << result.getExpandedExpression() << '\n';
    if (is_exception) failures << "  threw an exception\n";
    if (result.hasMessage()) failures << "  " << result.getMessage() << '\n';
    for (const auto &info : stats.infoMessages) {
        if (info.message != std::string(result.getMessage())) failures << "  " << info.message << '\n';
    }
}

#if CATCH_VERSION_MAJOR >= 3
struct Reporter : Catch::EventListenerBase {
    using EventListenerBase::EventListenerBase;
    void assertionEnded(const Catch::AssertionStats &stats) override { note(stats); }
};
#else
struct Reporter : Catch::StreamingReporterBase<Reporter> {
    using StreamingReporterBase::StreamingReporterBase;
    void assertionStarting(const Catch::AssertionInfo &) override {}
    bool assertionEnded(const Catch::AssertionStats &stats) override { return note(stats), true; }
};
#endif

int run_catch() {
    for (const auto &error : Catch::getRegistryHub().getStartupExceptionRegistry().getExceptions()) {
        std::rethrow_exception(error);
    }
    Catch::ConfigData settings;
#if CATCH_VERSION_MAJOR >= 3
    settings.runOrder = Catch::TestRunOrder::Declared;
    settings.rngSeed = 1;
    auto config = new Catch::Config(settings);
    Catch::getCurrentMutableContext().setConfig(config);
    Catch::RunContext context(config, Catch::IEventListenerPtr(new Reporter(config)));
#else
    auto config = std::make_shared<Catch::Config>(settings);
    Catch::getCurrentMutableContext().setConfig(config);
    Catch::RunContext context(config, Catch::IStreamingReporterPtr(new Reporter(Catch::ReporterConfig(config))));
#endif
    const auto &tests = Catch::getAllTestCasesSorted(*config);
    judge_say("loaded", nullptr);
    for (const auto &test : tests) {
        const Catch::TestCaseInfo &info = test.getTestCaseInfo();
        if (!judge_is_teachers(info.lineInfo.file)) continue;
        const char *name = judge_name(Catch::trim(info.name).c_str(), false);
        if (judge_is_listing()) judge_list(name, info.isHidden(), info.okToFail());
        if (!judge_wants(name)) continue;

        failures.str("");
        has_thrown = false;
        judge_say("start", name);
        Catch::Counts counts = context.runTest(test).testCases;
        const char *failure = has_thrown ? "error" : "failed";
        const char *unfailed = counts.passed ? "passed" : "skipped";
        judge_end(name, counts.failed ? failure : unfailed, failures.str().c_str());
    }
    judge_finish();
    return 0;
}

}  // namespace judge

__attribute__((weak)) int main() { return judge::run_catch(); }
