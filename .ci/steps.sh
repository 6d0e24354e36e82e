# shellcheck shell=bash
# What .ci/run and .ci/full share: running steps by name, and counting their results.
#
# A step is a function named step_<name>. It counts as the Meson tests that it ran, or as one check if it ran none.
source tools/install.sh
source .ci/debian.sh

step_test_log=$(mktemp)
trap 'rm -f "$step_test_log"' EXIT

# Runs the command after the first argument, which runs Meson's tests in the build folder that the first names.
counting_tests() {
    local folder=$1 status=0
    shift
    rm -f "$folder"/meson-logs/testlog*.json
    "$@" || status=$?
    cat "$folder"/meson-logs/testlog*.json >>"$step_test_log" 2>/dev/null || true
    return "$status"
}

# Runs the tests on an emulated verbs device that pytest's arguments select. Needs the build of the tests step.
test_in_guest() {
    install_system_packages ibverbs-providers kmod qemu-system-x86
    unpack_packages amd64 busybox-static linux-image-amd64
    pytest-3 -q -rs mpi_tests/hosts/test_verbs.py "$@"
}

count_results() {
    grep -cE "\"result\": \"($1)\"" "$step_test_log" || true
}

# Runs the steps that the arguments name, or all of $steps. A failure does not stop the later ones.
run_steps() {
    local name status started passed=0 failed=0 tests_passed tests_failed summary=()
    (($#)) || set -- "${steps[@]:?}"
    for name; do
        if ! declare -F "step_$name" >/dev/null; then
            echo "There is no step '$name'. The steps are: ${steps[*]}" >&2
            return 2
        fi
    done

    for name; do
        printf '\n==== %s\n' "$name"
        started=$SECONDS
        : >"$step_test_log"
        # Not in a condition, where Bash would ignore the -e.
        (
            set -e
            "step_$name"
        )
        status=$?

        tests_passed=$(count_results 'OK|EXPECTEDFAIL')
        tests_failed=$(count_results 'FAIL|TIMEOUT|ERROR|INTERRUPT|UNEXPECTEDPASS')
        ((status == 0 && tests_passed == 0)) && tests_passed=1
        ((status != 0 && tests_failed == 0)) && tests_failed=1
        ((passed += tests_passed, failed += tests_failed))
        summary+=("$(printf '%-18s %4d ok %4d not ok %4d skipped %6d s' \
            "$name" "$tests_passed" "$tests_failed" "$(count_results SKIP)" $((SECONDS - started)))")
    done

    printf '%s\n' '' "${summary[@]}" '' "$passed passed, $failed failed"
    ((failed == 0))
}
