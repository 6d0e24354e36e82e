/// Info objects. A key or a value is always short enough to fit, with its terminator, in a buffer of MPI_MAX_INFO_KEY
/// or MPI_MAX_INFO_VAL bytes.
#include "objects/info.hpp"

#include "api/entry.hpp"
#include "runtime/launcher.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <fstream>

namespace cohort::api {
namespace {

constexpr std::size_t longest_key = MPI_MAX_INFO_KEY - 1;
constexpr std::size_t longest_value = MPI_MAX_INFO_VAL - 1;

std::string_view checked_key(const char* text) {
    if (!text)
        fail(MPI_ERR_INFO_KEY, "key is a null pointer");
    const std::string_view key = text;
    if (key.empty() || key.size() > longest_key)
        fail(MPI_ERR_INFO_KEY, "the key has {} characters, but must have 1-{}", key.size(), longest_key);
    return key;
}

std::vector<std::string> own_command_line() {
    std::vector<std::string> words;
    std::ifstream file("/proc/self/cmdline");
    for (std::string word; std::getline(file, word, '\0');)
        words.push_back(word);
    return words;
}

/// How this process was started, under the keys that the standard gives MPI_INFO_ENV.
std::vector<Info::Entry> describe_start(const std::vector<std::string>& command_line) {
    std::vector<Info::Entry> entries;
    const auto add = [&](std::string_view key, std::string_view value) {
        entries.emplace_back(key, value.substr(0, longest_value));
    };

    if (!command_line.empty())
        add("command", command_line[0]);
    if (command_line.size() > 1) {
        std::string arguments = command_line[1];
        for (const std::string& argument : std::span(command_line).subspan(2))
            arguments += ' ' + argument;
        add("argv", arguments);
    }
    add("mpi_initial_errhandler", Launcher::get().job.initial_error_handler);
    add("maxprocs", std::to_string(Launcher::get().job.size));
    if (utsname system{}; uname(&system) == 0) {
        add("host", system.nodename);
        add("arch", system.machine);
    }
    if (std::array<char, PATH_MAX> directory{}; getcwd(directory.data(), directory.size()))
        add("wdir", directory.data());
    return entries;
}

/// Few programs ever look at MPI_INFO_ENV, so it is filled only when one does.
Info& filled(Info& info) {
    static bool environment_is_filled = false;
    if (info.handle == bits(MPI_INFO_ENV) && !environment_is_filled) {
        info.entries = describe_start(own_command_line());
        environment_is_filled = true;
    }
    return info;
}

/// Looks up a key for the calls that say with a flag whether it is there.
std::optional<std::string_view> look_up(Info& info, const char* key, int& flag) {
    const std::optional<std::string_view> value = filled(info).get(checked_key(key));
    flag = value.has_value();
    return value;
}

} // namespace

void Info_create(MPI_Info& result) {
    store_handle(result, make<Info>());
}

void Info_create_env(int argc, char** argv, MPI_Info& result) {
    std::vector<std::string> command_line;
    for (int index = 0; argv && index < argc && argv[index]; ++index)
        command_line.emplace_back(argv[index]);
    store_handle(result, make<Info>(describe_start(command_line.empty() ? own_command_line() : command_line)));
}

void Info_dup(Info& info, MPI_Info& result) {
    store_handle(result, make<Info>(filled(info).entries));
}

void Info_free(MPI_Info& info) {
    resolve(info, "info");
    if (is_predefined(info))
        fail(MPI_ERR_INFO, "MPI_INFO_ENV is predefined, and cannot be freed");
    release_handle(info);
}

void Info_set(Info& info, const char* key, const char* value) {
    const std::string_view name = checked_key(key);
    if (!value)
        fail(MPI_ERR_INFO_VALUE, "the value of \"{}\" is a null pointer", name);
    const std::string_view text = value;
    if (text.size() > longest_value)
        fail(MPI_ERR_INFO_VALUE, "the value of \"{}\" has {} characters, but must have at most {}", name, text.size(),
             longest_value);
    filled(info).set(name, text);
}

void Info_delete(Info& info, const char* key) {
    if (!filled(info).erase(checked_key(key)))
        fail(MPI_ERR_INFO_NOKEY, "the info object has no key \"{}\"", key);
}

void Info_get_string(Info& info, const char* key, int& buflen, char* value, int& flag) {
    not_negative(buflen, "buflen", MPI_ERR_ARG);
    if (const auto found = look_up(info, key, flag)) {
        copy_string(*found, value, buflen, "value");
        buflen = static_cast<int>(found->size()) + 1;
    }
}

void Info_get(Info& info, const char* key, int valuelen, char* value, int& flag) {
    const Count capacity = not_negative(valuelen, "valuelen", MPI_ERR_ARG) + 1;
    if (const auto found = look_up(info, key, flag))
        copy_string(*found, value, capacity, "value");
}

void Info_get_valuelen(Info& info, const char* key, int& valuelen, int& flag) {
    if (const auto found = look_up(info, key, flag))
        valuelen = static_cast<int>(found->size());
}

void Info_get_nkeys(Info& info, int& nkeys) {
    nkeys = static_cast<int>(filled(info).entries.size());
}

void Info_get_nthkey(Info& info, int n, char* key) {
    const std::vector<Info::Entry>& entries = filled(info).entries;
    if (entries.empty())
        fail(MPI_ERR_ARG, "n is {}, but the info object has no keys", n);
    if (n < 0 || n >= std::ssize(entries))
        fail(MPI_ERR_ARG, "n is {}, but the info object has keys 0-{}", n, entries.size() - 1);
    copy_string(entries[static_cast<std::size_t>(n)].first, key, MPI_MAX_INFO_KEY, "key");
}

} // namespace cohort::api

#include "info.inc"
