/// Catch2's own main, compiled once for all the test programs.
#pragma once

/// Runs the test cases that the command line selects, in the order of their declaration, and returns the exit status.
int run_test_cases(int argc, char** argv);
