#include "registry/settings.hpp"

#include "base/error.hpp"
#include "base/ip_address.hpp"
#include "base/quotes.hpp"
#include "registry/tables.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cctype>
#include <charconv>
#include <cstdlib>

namespace cohort {
namespace {

/// The first call of `settings` need not hold the lock, so this publishes what it has read.
std::atomic<Settings*> values_in_force = nullptr;

constexpr std::array<std::string_view, 2> switch_positions{"off", "on"};
constexpr std::array<std::string_view, 3> switch_positions_or_auto{"off", "on", "auto"};
constexpr std::array<std::string_view, 3> error_handlers{"mpi_errors_are_fatal", "mpi_errors_abort",
                                                         "mpi_errors_return"};
constexpr std::array<std::string_view, 4> orders{"shm,ofi", "ofi,shm", "shm", "ofi"}; // As in TransportOrder.

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower)
        letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return lower;
}

template <std::string Settings::* field>
bool parse_text(std::string_view text, Settings& settings) {
    settings.*field = text;
    return true;
}

constexpr std::string_view on_or_off = "on or off (also 1, 0, true, false, yes, no)";

template <auto field>
bool parse_switch(std::string_view text, Settings& settings) {
    const std::string word = lower_case(text);
    const bool is_on = word == "on" || word == "1" || word == "true" || word == "yes";
    settings.*field = is_on;
    return is_on || word == "off" || word == "0" || word == "false" || word == "no";
}

template <std::optional<bool> Settings::* field>
bool parse_switch_or_auto(std::string_view text, Settings& settings) {
    return lower_case(text) == "auto" || parse_switch<field>(text, settings);
}

constexpr std::string_view a_size = "a number of bytes, with K, M or G for powers of 1024";

template <Count Settings::* field>
bool parse_size(std::string_view text, Settings& settings) {
    return (settings.*field = parse_amount(text).value_or(-1)) >= 0;
}

bool parse_profile_events(std::string_view text, Settings& settings) {
    return parse_size<&Settings::profile_events>(text, settings) && settings.profile_events <= 1024 * mebibyte;
}

Count error_handler_in(const Settings& settings) {
    return std::ranges::find(error_handlers, settings.initial_error_handler) - error_handlers.begin();
}

bool parse_error_handler(std::string_view text, Settings& settings) {
    settings.initial_error_handler = lower_case(text);
    return error_handler_in(settings) < std::ssize(error_handlers);
}

bool parse_interface(std::string_view text, Settings& settings) {
    settings.interface = text;
    return text.find_first_of("/, ") == std::string_view::npos || Subnet::parse(text);
}

template <Nanoseconds Settings::* field>
bool parse_seconds(std::string_view text, Settings& settings) {
    std::uint32_t seconds = 0;
    const auto [rest, problem] = std::from_chars(text.begin(), text.end(), seconds);
    settings.*field = seconds * second;
    return problem == std::errc{} && rest == text.end();
}

bool parse_abort_delay(std::string_view text, Settings& settings) {
    settings.abort_delay = forever;
    return lower_case(text) == "forever" || parse_seconds<&Settings::abort_delay>(text, settings);
}

bool parse_transport(std::string_view text, Settings& settings) {
    std::string words = lower_case(text);
    std::erase(words, ' ');
    const auto index = std::ranges::find(orders, words) - orders.begin();
    settings.transport = static_cast<TransportOrder>(index);
    return index < std::ssize(orders);
}

template <auto field>
Count number_in(const Settings& settings) {
    return static_cast<Count>(settings.*field);
}

template <Nanoseconds Settings::* field>
Count seconds_in(const Settings& settings) {
    return settings.*field == forever ? -1 : settings.*field / second;
}

template <std::optional<bool> Settings::* field>
Count position_in(const Settings& settings) {
    return settings.*field ? Count{*(settings.*field)} : 2;
}

/// How a setting is parsed, and how tools see it.
struct Form {
    bool (*parse)(std::string_view text, Settings& settings);
    Count (*number_in)(const Settings& settings) = nullptr;
    std::span<const std::string_view> choices{};
    std::string Settings::* text_in = nullptr;
    Variable::Change change = Variable::Change::never;
};

template <bool Settings::* field>
constexpr Form as_switch{parse_switch<field>, number_in<field>, switch_positions};
template <std::optional<bool> Settings::* field>
constexpr Form as_switch_or_auto{parse_switch_or_auto<field>, position_in<field>, switch_positions_or_auto};
template <std::string Settings::* field>
constexpr Form as_text{.parse = parse_text<field>, .text_in = field};

Variable setting(std::string_view name, Category category, std::string default_value, std::string_view allowed,
                 std::string_view meaning, const Form& form) {
    return {.kind = Variable::Kind::setting,
            .name = name,
            .meaning = meaning,
            .category = category,
            .default_value = std::move(default_value),
            .allowed = std::string(allowed),
            .parse = form.parse,
            .number_in = form.number_in,
            .text_in = form.text_in,
            .choices = form.choices,
            .change = form.change};
}

} // namespace

std::vector<Variable> describe_settings() {
    using enum Category;
    return {
        setting(
            "COHORT_ABORT_DELAY", job, "0", "a whole number of seconds, or forever",
            "How long a rank that aborts or crashes waits for a debugger first. It prints the command to attach one.",
            {parse_abort_delay, seconds_in<&Settings::abort_delay>}),
        setting("COHORT_ASYNC_PROGRESS", progress, "on", on_or_off,
                "Whether a thread that otherwise sleeps carries communication on while the program is outside MPI.",
                as_switch<&Settings::async_progress>),
        setting("COHORT_BACKTRACE", job, "off", on_or_off,
                "Whether a rank that aborts or crashes prints its call stack.", as_switch<&Settings::backtrace>),
        setting("COHORT_CC", job, "", "a command",
                "The compiler that mpicc runs, in place of the one that built Cohort.", as_text<&Settings::cc>),
        setting("COHORT_CHECK", job, "off", on_or_off,
                "Whether the program's use of MPI is checked, as with mpirun --check. All ranks need the same value.",
                as_switch<&Settings::check>),
        setting("COHORT_CONNECT_TIMEOUT", transports, "180", "a whole number of seconds, or 0 for never",
                "How long MPI_Comm_connect waits to be accepted, and MPI_Comm_spawn for the children to call MPI_Init. "
                "The info key timeout overrides it.",
                {parse_seconds<&Settings::connect_timeout>, seconds_in<&Settings::connect_timeout>}),
        setting("COHORT_CXX", job, "", "a command",
                "The compiler that mpicxx runs, in place of the one that built Cohort.", as_text<&Settings::cxx>),
        setting("COHORT_DEADLOCK_DETECTION", job, "on", on_or_off,
                "Whether mpirun ends a job in which some ranks can never go on, and says what they wait for.",
                as_switch<&Settings::deadlock_detection>),
        setting("COHORT_FAULT_TOLERANCE", job, "off", on_or_off,
                "Whether the job goes on when a rank fails, as with mpirun --with-ft ulfm. All ranks need the same "
                "value.",
                as_switch<&Settings::fault_tolerance>),
        setting("COHORT_FC", job, "", "a command",
                "The compiler that mpifort runs, in place of the one that built Cohort.", as_text<&Settings::fc>),
        setting("COHORT_INITIAL_ERRHANDLER", job, "mpi_errors_are_fatal",
                "mpi_errors_are_fatal, mpi_errors_abort or mpi_errors_return",
                "The error handler that a program starts with. mpirun's -initial-errhandler sets this.",
                {parse_error_handler, error_handler_in, error_handlers}),
        setting("COHORT_INTERFACE", transports, "", "the name of one interface, or a subnet such as 10.1.0.0/16",
                "The network interface that libfabric uses. Without it, each pair of ranks finds one that joins them.",
                {.parse = parse_interface, .text_in = &Settings::interface}),
        setting(
            "COHORT_NETWORK_TIMEOUT", transports, "60", "a whole number of seconds, or 0 for never",
            "How long another rank's host may be unreachable before the job ends. A rank that only computes does not "
            "count as unreachable.",
            {parse_seconds<&Settings::network_timeout>, seconds_in<&Settings::network_timeout>}),
        setting("COHORT_OVERSUBSCRIBED", progress, "auto", "auto, on or off",
                "Whether ranks assume that they outnumber the processors. If so, they yield in place of spinning, and "
                "collectives take the fewest rounds. With auto, the launcher's processors are counted.",
                as_switch_or_auto<&Settings::oversubscribed>),
        setting("COHORT_PROFILE", job, "off", on_or_off,
                "Whether the job ends with a profile, as with mpirun --profile. All ranks need the same value.",
                as_switch<&Settings::profile>),
        setting("COHORT_PROFILE_DIR", job, "", "a directory",
                "Where the profile's files are written, as with mpirun --profile-dir. It turns the profile on.",
                as_text<&Settings::profile_directory>),
        setting("COHORT_PROFILE_EVENTS", job, "512K", "a number up to 1G, with K, M or G for powers of 1024",
                "How many calls the trace in that directory may have, in equal shares for the ranks. The longest are "
                "kept.",
                {parse_profile_events, number_in<&Settings::profile_events>}),
        setting("COHORT_RDMA", transports, "auto", "auto, on or off",
                "Whether windows use the reads, writes and atomics of libfabric's provider. With auto, they do on "
                "special hardware. With on, they also do where a provider emulates those over TCP.",
                as_switch_or_auto<&Settings::rdma>),
        setting("COHORT_SINGLE_COPY", transports, "on", on_or_off,
                "Whether a rank may read and write the memory of another on its host, for messages and windows. Where "
                "the system forbids that, Cohort copies through shared memory whatever this says.",
                as_switch<&Settings::single_copy>),
        setting(
            "COHORT_STARTUP_REPORT", job, "off", on_or_off,
            "Whether the job starts by printing its settings, and each rank's host, CPUs, transports and addresses.",
            as_switch<&Settings::startup_report>),
        setting(
            "COHORT_TRANSPORT", transports, "shm,ofi", "shm,ofi or ofi,shm or shm or ofi",
            "The transports in order of preference: shared memory, which reaches only the same host, and libfabric.",
            {parse_transport, number_in<&Settings::transport>, orders}),
        setting("COHORT_UNEXPECTED_LIMIT", messages, "64M", a_size,
                "How much memory a rank spends on messages that it has not asked for yet. Past it, a sender that has "
                "used its own share waits for the matching receive.",
                {.parse = parse_size<&Settings::unexpected_limit>,
                 .number_in = number_in<&Settings::unexpected_limit>,
                 .change = Variable::Change::at_any_time}),
    };
}

Settings read_settings() {
    Settings values;
    for (const Variable::Kind kind : {Variable::Kind::setting, Variable::Kind::tunable})
        for (const Variable& variable : variables(kind))
            if (const std::string_view text = variable.value(); !variable.parse(text, values))
                fail(MPI_ERR_ARG, "{} is {}, but must be {}", variable.name, in_quotes(text), variable.allowed);
    const char* preloaded = std::getenv("LD_PRELOAD");
    values.runs_under_valgrind = preloaded && std::string_view(preloaded).find("vgpreload_") != std::string_view::npos;
    return values;
}

const Settings& settings() {
    // Outlives the program's exit handlers.
    static const Settings* const values = values_in_force = new Settings(read_settings());
    return *values;
}

Settings* settings_if_read() {
    return values_in_force;
}

Settings peek_at_settings() {
    const Settings* values = settings_if_read();
    return values ? *values : read_settings();
}

} // namespace cohort
