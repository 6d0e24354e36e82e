#include "runtime/name_service.hpp"

#include "base/clock.hpp"
#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/lock.hpp"
#include "runtime/launcher.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <thread>
#include <vector>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>

namespace cohort {
namespace {

namespace fs = std::filesystem;

/// A name's memfd holds the service name and then the port name, each ended by a null character. Until it has the
/// second, it is only a claim, which lookups ignore.
struct Entry {
    fs::path descriptor; ///< As /proc/PID/fd/N.
    std::optional<std::string> port;
};

struct Publication {
    Descriptor file;
    std::string port;
};

/// Made on first use, so that start-up pays nothing, and never destroyed: a program may call MPI from an exit handler.
auto& publications() {
    static auto& by_service = *new std::map<std::string, Publication, std::less<>>;
    return by_service;
}

/// It names the publisher, since a forked child inherits the descriptor and may outlive it.
std::string memfd_name(const fs::path& process) {
    return "cohort-name-" + process.filename().string();
}

fs::path own_process() {
    std::error_code error;
    const fs::path number = fs::read_symlink("/proc/self", error);
    if (error)
        fail(MPI_ERR_SERVICE, "the name service needs /proc: {}", error.message());
    return "/proc" / number;
}

fs::path path_of(const Descriptor& own) {
    return own_process() / "fd" / std::to_string(own.get());
}

bool is_own_users(const fs::path& path) {
    struct stat status{};
    return stat(path.c_str(), &status) == 0 && status.st_uid == geteuid();
}

bool links_to(const fs::path& link, const std::string& target) {
    std::error_code gone;
    return fs::read_symlink(link, gone).native() == target;
}

/// A process may exit at any time, and then has no more entries.
std::vector<fs::path> entries_of(const fs::path& directory) {
    std::vector<fs::path> paths;
    std::error_code error;
    for (fs::directory_iterator entry(directory, error), end; !error && entry != end; entry.increment(error))
        paths.push_back(entry->path());
    if (error == std::errc::too_many_files_open || error == std::errc::too_many_files_open_in_system)
        fail(MPI_ERR_OTHER, "cannot search for published names: {}", error.message());
    return paths;
}

/// Nothing unless `descriptor` is the memfd `target`, and is for that service.
std::optional<Entry> read_entry(const fs::path& descriptor, const std::string& target, std::string_view service) {
    if (!links_to(descriptor, target))
        return std::nullopt;
    // Its owner may have reused the number since, for a pipe or a device that must not be opened.
    const Descriptor pinned(open(descriptor.c_str(), O_PATH | O_CLOEXEC));
    if (!pinned && (errno == EMFILE || errno == ENFILE))
        fail_system("read a published name");
    if (!pinned || !links_to(path_of(pinned), target) || !is_own_users(path_of(pinned)))
        return std::nullopt;
    std::ifstream file(path_of(pinned));
    if (!file)
        fail_system("read a published name");
    const auto next_field = [&]() -> std::optional<std::string> {
        std::string field;
        return std::getline(file, field, '\0').good() ? std::optional(field) : std::nullopt;
    };
    if (next_field() != service)
        return std::nullopt;
    return Entry{descriptor, next_field()};
}

std::vector<Entry> entries_for(std::string_view service) {
    std::vector<Entry> found;
    for (const fs::path& process : entries_of("/proc")) {
        if (!is_own_users(process / "fd"))
            continue;
        const std::string target = fmt::format("/memfd:{} (deleted)", memfd_name(process));
        for (const fs::path& descriptor : entries_of(process / "fd"))
            if (std::optional<Entry> entry = read_entry(descriptor, target, service))
                found.push_back(std::move(*entry));
    }
    return found;
}

void append_field(const Descriptor& file, std::string_view text) {
    const std::string field = std::string(text) + '\0';
    if (write(file.get(), field.data(), field.size()) != std::ssize(field))
        fail_system("store a published name");
}

Descriptor new_claim(std::string_view service) {
    Descriptor file(memfd_create(memfd_name(own_process()).c_str(), MFD_CLOEXEC));
    if (!file)
        fail_system("store a published name");
    append_field(file, service);
    return file;
}

/// The claims other than `own`, which may be none. Throws if the name has been published.
std::vector<Entry> rival_claims(std::string_view service, const Descriptor& own) {
    std::vector<Entry> rivals = entries_for(service);
    if (own && std::erase_if(rivals, [&](const Entry& entry) { return entry.descriptor == path_of(own); }) == 0)
        fail(MPI_ERR_SERVICE, "cannot publish a name, since /proc does not show this process's descriptors");
    for (const Entry& rival : rivals)
        if (rival.port)
            fail(MPI_ERR_SERVICE, "process {} has published the name '{}' already",
                 rival.descriptor.parent_path().parent_path().filename().native(), service);
    return rivals;
}

/// Returns a claim that has no rival. Each process claims and then looks, so of two at least one sees the other. The
/// claim whose path sorts first stays, and the others are withdrawn until it has been published or has gone.
Descriptor claim(std::string_view service) {
    constexpr Nanoseconds time_limit = 30 * second;
    const Unlocked unlocked;
    const Nanoseconds start = now();
    Descriptor own = new_claim(service);
    for (;;) {
        const std::vector<Entry> rivals = rival_claims(service, own);
        if (rivals.empty() && own)
            return own;
        if (rivals.empty())
            own = new_claim(service);
        else if (own && std::ranges::min(rivals, {}, &Entry::descriptor).descriptor < path_of(own))
            own = {};
        if (now() - start > time_limit)
            fail(MPI_ERR_SERVICE, "another process has been in the middle of publishing the name '{}' for {} s",
                 service, time_limit / second);
        std::this_thread::sleep_for(std::chrono::milliseconds(own ? 1 : 10));
    }
}

/// Null in a job on one host.
Launcher* launcher_of_other_hosts() {
    return Launcher::get().job.spans_hosts() ? &Launcher::get() : nullptr;
}

void withdraw_from_other_hosts(std::string_view service) {
    if (Launcher* launcher = launcher_of_other_hosts()) {
        const Unlocked unlocked;
        launcher->unpublish_name(service);
    }
}

} // namespace

void publish_name(std::string_view service, std::string_view port) {
    if (prctl(PR_GET_DUMPABLE) != 1)
        fail(MPI_ERR_SERVICE, "a process that is not dumpable, such as a set-user-ID program, cannot publish names");
    Descriptor file = claim(service);
    if (Launcher* launcher = launcher_of_other_hosts()) {
        const Unlocked unlocked;
        if (launcher->look_up_name(service))
            fail(MPI_ERR_SERVICE, "a rank on another host has published the name '{}' already", service);
        launcher->publish_name(service, port);
    }
    append_field(file, port);
    publications().emplace(service, Publication{std::move(file), std::string(port)});
}

void unpublish_name(std::string_view service, std::string_view port) {
    const auto found = publications().find(service);
    if (found == publications().end())
        fail(MPI_ERR_SERVICE, "this process has not published the name '{}'", service);
    if (found->second.port != port)
        fail(MPI_ERR_SERVICE, "the name '{}' was published with another port name", service);
    publications().erase(found);
    withdraw_from_other_hosts(service);
}

void unpublish_all_names() {
    for (const auto& [service, publication] : std::exchange(publications(), {}))
        withdraw_from_other_hosts(service);
}

std::optional<std::string> look_up_name(std::string_view service) {
    Launcher* const launcher = launcher_of_other_hosts();
    const Unlocked unlocked;
    for (Entry& entry : entries_for(service))
        if (entry.port)
            return std::move(entry.port);
    return launcher ? launcher->look_up_name(service) : std::nullopt;
}

} // namespace cohort
