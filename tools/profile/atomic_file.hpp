/// A file that appears whole or not at all. Every failure throws an Error that names it.
#pragma once

#include "base/descriptor.hpp"

#include <string>
#include <string_view>

namespace cohort::profile {

class AtomicFile {
public:
    explicit AtomicFile(std::string path);
    /// Without a commit, whatever had the name stays as it was.
    ~AtomicFile();
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;

    void write(std::string_view bytes);
    void commit();

private:
    void flush();
    [[noreturn]] void fail_with(int reason) const;

    std::string path_;
    std::string temporary_path_;
    Descriptor file_;
    std::string buffer_;
};

} // namespace cohort::profile
