#include "arguments.hpp"

#include "common_blocks.hpp"

#include <algorithm>
#include <atomic>
#include <span>
#include <string_view>

extern "C" int cohort_bottom_[], cohort_in_place_[], cohort_buffer_automatic_[];
extern "C" int cohort_unweighted_[], cohort_weights_empty_[], cohort_errcodes_ignore_[];

namespace cohort::fortran {
namespace {

/// What the program last passed for MPI_BUFFER_AUTOMATIC, and expects back when it detaches that. It orders nothing.
std::atomic<void*> automatic_buffer = cohort_buffer_automatic_;

} // namespace

void* c_buffer(void* buffer) {
    const SpecialConstant copied = copied_constant(buffer);
    if (buffer == cohort_bottom_ || copied == SpecialConstant::bottom)
        return MPI_BOTTOM;
    if (buffer == cohort_in_place_ || copied == SpecialConstant::in_place)
        return MPI_IN_PLACE;
    if (buffer != cohort_buffer_automatic_ && copied != SpecialConstant::buffer_automatic)
        return buffer;
    automatic_buffer.store(buffer, std::memory_order_relaxed);
    return MPI_BUFFER_AUTOMATIC;
}

int* c_weights(int* weights) {
    const SpecialConstant copied = copied_constant(weights);
    if (weights == cohort_unweighted_ || copied == SpecialConstant::unweighted)
        return MPI_UNWEIGHTED;
    return weights == cohort_weights_empty_ || copied == SpecialConstant::weights_empty ? MPI_WEIGHTS_EMPTY : weights;
}

int* c_errcodes(int* errcodes) {
    const bool ignored =
        errcodes == cohort_errcodes_ignore_ || copied_constant(errcodes) == SpecialConstant::errcodes_ignore;
    return ignored ? MPI_ERRCODES_IGNORE : errcodes;
}

MPI_Status* c_status(MPI_Status* status) {
    const void* address = status;
    const bool ignored = address == MPI_F_STATUS_IGNORE || address == MPI_F_STATUSES_IGNORE ||
                         address == MPI_F08_STATUS_IGNORE || address == MPI_F08_STATUSES_IGNORE ||
                         copied_constant(address) == SpecialConstant::status_ignore;
    return ignored ? MPI_STATUS_IGNORE : status;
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
