// GoogleTest, with a filter for the plan's tests and a listener that reports on them.

#include "channel.h"

#include "framework.h"
#undef RUN_ALL_TESTS
#include "implementation.h"

#include <map>
#include <sstream>

namespace judge {

static std::map<const testing::TestInfo *, const char *> names;

struct Listener : testing::EmptyTestEventListener {
    void OnTestStart(const testing::TestInfo &test) override { judge_say("start", names[&test]); }

    void OnTestEnd(const testing::TestInfo &test) override {
        const testing::TestResult &result = *test.result();
        std::ostringstream message;
        bool has_thrown = false;
        for (int index = 0; index < result.total_part_count(); index++) {
            const testing::TestPartResult &part = result.GetTestPartResult(index);
            if (part.passed()) continue;
            // Only an exception has no place.
            has_thrown = has_thrown || !part.file_name();
            if (part.file_name()) message << part.file_name() << ':' << part.line_number() << ": ";
            message << part.message() << '\n';
        }
        if (test.value_param()) message << "with " << test.value_param() << '\n';
        const char *failure = has_thrown ? "error" : "failed";
        const char *unfailed = result.Passed() ? "passed" : "skipped";
        judge_end(names[&test], result.Failed() ? failure : unfailed, message.str().c_str());
    }
};

static bool is_disabled(const std::string &name) {
    return ("/" + name).find("/DISABLED_") != std::string::npos;
}

}  // namespace judge

int judge_run_all_tests() {
    if (!judge_plan) return RUN_ALL_TESTS();
    testing::UnitTest &all = *testing::UnitTest::GetInstance();
    std::string filter;
    judge_say("loaded", nullptr);
    for (int outer = 0; outer < all.total_test_case_count(); outer++) {
        const auto &suite = *all.GetTestCase(outer);
        for (int inner = 0; inner < suite.total_test_count(); inner++) {
            const testing::TestInfo *test = suite.GetTestInfo(inner);
            std::string own = test->name(), prefix = suite.name() + std::string(".");
            size_t label = own.find('/');
            const char *name = judge_name((prefix + own.substr(0, label)).c_str(), label != own.npos);
            bool is_disabled = judge::is_disabled(prefix) || judge::is_disabled(own);
            if (judge_is_listing()) judge_list(name, is_disabled, false);
            if (judge_wants(name)) filter += prefix + own + ":";
            judge::names[test] = name;
        }
    }
    if (!filter.empty()) {
        testing::GTEST_FLAG(filter) = filter;
        testing::GTEST_FLAG(also_run_disabled_tests) = true;
        delete all.listeners().Release(all.listeners().default_result_printer());
        all.listeners().Append(new judge::Listener);
        static_cast<void>(RUN_ALL_TESTS());
    }
    judge_finish();
    return 0;
}

__attribute__((weak)) int main(int count, char **words) {
#ifdef EXPECT_CALL
    testing::InitGoogleMock(&count, words);
#else
    testing::InitGoogleTest(&count, words);
#endif
    return judge_run_all_tests();
}
