#include "support/runner.hpp"

#define CATCH_CONFIG_RUNNER
#include "support/catch.hpp"

#include <vector>

int run_test_cases(int argc, char** argv) {
    // Every rank must meet the cases in the same order, and must stop at a failure rather than leave its peers waiting.
    std::vector<const char*> arguments(argv, argv + argc);
    arguments.insert(arguments.end(), {"--order", "decl", "--abort"});
#if CATCH_VERSION_MAJOR < 3
    arguments.insert(arguments.end(), {"--warn", "NoTests"}); // Fails if no case is selected, as version 3 does.
#endif
    return Catch::Session().run(static_cast<int>(arguments.size()), arguments.data());
}
