#include "arguments.hpp"

#include "common_blocks.hpp"

#include <algorithm>
#include <atomic>
#include <span>
#include <string_view>

namespace cohort::fortran {
namespace {

using enum SpecialConstant;

/// What the program last passed for MPI_BUFFER_AUTOMATIC, and expects back when it detaches that. It orders nothing.
std::atomic<void*> automatic_buffer = [] {
    const auto* found = std::ranges::find(sentinels, buffer_automatic, &Sentinel::constant);
    return found == sentinels.end() ? nullptr : const_cast<void*>(found->block);
}();

} // namespace

void* c_buffer(void* buffer) {
    switch (constant_at<bottom, in_place, buffer_automatic>(buffer)) {
    case bottom: return MPI_BOTTOM;
    case in_place: return MPI_IN_PLACE;
    case buffer_automatic: automatic_buffer.store(buffer, std::memory_order_relaxed); return MPI_BUFFER_AUTOMATIC;
    default: return buffer;
    }
}

int* c_weights(int* weights) {
    const SpecialConstant constant = constant_at<unweighted, weights_empty>(weights);
    return constant == unweighted ? MPI_UNWEIGHTED : constant == weights_empty ? MPI_WEIGHTS_EMPTY : weights;
}

int* c_errcodes(int* errcodes) {
    return constant_at<errcodes_ignore>(errcodes) == errcodes_ignore ? MPI_ERRCODES_IGNORE : errcodes;
}

MPI_Status* c_status(MPI_Status* status) {
    return constant_at<status_ignore>(status) == status_ignore ? MPI_STATUS_IGNORE : status;
}

std::string input_string(const char* text, std::size_t length) {
    const std::string_view padded(text, length);
    return std::string(padded.substr(0, padded.find_last_not_of(' ') + 1));
}

std::string stripped_string(const char* text, std::size_t length) {
    std::string trimmed = input_string(text, length);
    trimmed.erase(0, trimmed.find_first_not_of(' '));
    return trimmed;
}

OutputString::OutputString(char* variable, std::size_t length, int* reported)
    : variable_(variable), length_(length), reported_(reported),
      buffer_(std::max<std::size_t>(length + 1, MPI_MAX_LIBRARY_VERSION_STRING), ' ') {}

OutputString::~OutputString() {
    const std::size_t terminator = buffer_.find('\0');
    if (terminator == std::string::npos)
        return;
    const std::size_t copied = buffer_.copy(variable_, std::min(terminator, length_));
    std::fill(variable_ + copied, variable_ + length_, ' ');
    if (reported_)
        *reported_ = static_cast<int>(copied);
}

OutputLogicals::~OutputLogicals() {
    for (int& value : std::span(values_, std::max(count_, 0)))
        value = value != 0;
}

DetachedBuffer::~DetachedBuffer() {
    if (variable_)
        *variable_ = address_ == MPI_BUFFER_AUTOMATIC ? automatic_buffer.load(std::memory_order_relaxed) : address_;
}

} // namespace cohort::fortran

// MPI_F_sync_reg works by being a call that the compiler cannot see into.
extern "C" {
void pmpi_f_sync_reg_(void* /*buffer*/) {}
void pmpi_f_sync_reg_f08ts_(void* /*buffer*/) {}
[[gnu::weak]] void mpi_f_sync_reg_(void* /*buffer*/) {}
[[gnu::weak]] void mpi_f_sync_reg_f08ts_(void* /*buffer*/) {}
}
