#include "profile/atomic_file.hpp"

#include "base/error.hpp"
#include "base/quotes.hpp"
#include "base/random.hpp"
#include "base/types.hpp"
#include "base/write_all.hpp"

#include <cstdio>
#include <cstring>

#include <fcntl.h>

namespace cohort::profile {

AtomicFile::AtomicFile(std::string path)
    : path_(std::move(path)), temporary_path_(fmt::format("{}.{:016x}.part", path_, random_bits())),
      file_(open(temporary_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
    if (!file_)
        fail_with(errno);
}

AtomicFile::~AtomicFile() {
    unlink(temporary_path_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
    buffer_ += bytes;
    if (std::ssize(buffer_) >= 256 * kibibyte)
        flush();
}

void AtomicFile::commit() {
    flush();
    // A network file system may report a full disk only on closing.
    if (close(file_.release()) != 0 || std::rename(temporary_path_.c_str(), path_.c_str()) != 0)
        fail_with(errno);
}

void AtomicFile::flush() {
    if (const int reason = write_all(file_.get(), buffer_); reason != 0)
        fail_with(reason);
    buffer_.clear();
}

void AtomicFile::fail_with(int reason) const {
    fail(MPI_ERR_OTHER, "cannot write {}: {}", in_quotes(path_), std::strerror(reason));
}

} // namespace cohort::profile
