#include "profile/report.hpp"

#include "base/error.hpp"
#include "base/quotes.hpp"
#include "base/write_all.hpp"
#include "control/symbols.hpp"
#include "profile/atomic_file.hpp"
#include "profile/findings.hpp"
#include "profile/page.hpp"
#include "profile/screen.hpp"
#include "registry/settings.hpp"

#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

namespace cohort::profile {
namespace {

PlaceFinder place_finder() {
    try {
        return [symbols = std::make_shared<Symbols>()](const std::string& module, std::uint64_t address) {
            return symbols->place_of(module, address);
        };
    } catch (const Error&) { // There is no libdw, but addr2line can read these.
        return [](const std::string& module, std::uint64_t address) {
            return module.empty() ? "an unknown place"
                                  : fmt::format("{}+{:#x}", module.substr(module.rfind('/') + 1), address);
        };
    }
}

void write_files(const JobProfile& job, const std::string& directory, Report& report) {
    std::signal(SIGXFSZ, SIG_IGN); // So that a limit on the size of files is an error like a full disk.
    prepare_directory(directory);
    for (const auto& [name, write] : {std::pair("profile.json", &write_profile_json),
                                      std::pair("trace.json", &write_trace_json), std::pair("index.html", &write_page)})
        try {
            AtomicFile file(directory + "/" + name);
            write(job, [&](std::string_view bytes) { file.write(bytes); });
            file.commit();
        } catch (const Error& error) {
            report.lines.push_back(error.message);
            report.has_failed = true;
        }
    if (const std::string dropped = dropped_text(job); !dropped.empty())
        report.lines.push_back(dropped);
    if (!report.has_failed)
        report.lines.push_back("Wrote index.html, profile.json and trace.json in " + name_text(directory, 62));
}

/// Fewer at the end of the input. Memory grows with what comes, and not with what is announced.
std::string read_input(std::uint64_t count) {
    std::string bytes;
    for (std::array<char, 65536> block{}; bytes.size() < count;) {
        const std::size_t wanted = std::min<std::uint64_t>(block.size(), count - bytes.size());
        const std::size_t got = std::fread(block.data(), 1, wanted, stdin);
        bytes.append(block.data(), got);
        if (got < wanted)
            break;
    }
    return bytes;
}

} // namespace

void prepare_directory(const std::string& directory) {
    std::error_code problem;
    if (!std::filesystem::create_directories(directory, problem) && problem)
        fail(MPI_ERR_OTHER, "cannot create {}: {}", in_quotes(directory), problem.message());
    const AtomicFile trial(directory + "/profile.json");
}

Report report_on(std::vector<std::string> snapshots, int job_size, const std::string& directory) {
    Report report;
    try {
        const JobProfile job = JobProfile::merge(std::move(snapshots), job_size, place_finder());
        if (job.ranks.empty())
            return {{job.damaged == 0 ? "there is no profile, since no rank has used MPI"
                                      : "there is no profile, since the ranks' records are damaged"}};
        report.lines = screen_of(job);
        if (!directory.empty())
            write_files(job, directory, report);
    } catch (const std::exception& error) { // The job's own status and message must outlive this.
        report.lines.push_back(fmt::format("the profile is incomplete: {}", error.what()));
        report.has_failed = true;
    }
    return report;
}

int report_on_input() {
    std::vector<std::string> snapshots;
    std::uint64_t length = 0;
    for (std::string header; (header = read_input(sizeof length)).size() == sizeof length;) {
        std::memcpy(&length, header.data(), sizeof length);
        snapshots.push_back(read_input(length));
    }
    const Report report = report_on(std::move(snapshots), /*job_size=*/0, read_settings().profile_directory);
    std::string text;
    for (const std::string& line : report.lines)
        text += fmt::format("cohort: {}\n", line);
    write_all(STDERR_FILENO, text);
    return report.has_failed ? 1 : 0;
}

} // namespace cohort::profile
